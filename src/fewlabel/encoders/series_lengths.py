"""Pools the convolutions of series of unequal lengths, so that an arbitrary length does no harm.

A feature can be the share of steps above its threshold, their number, or the number of the other steps. If series are
cropped or stretched at random, the share stays the same. If they have idle ends of random length, a number does. So
each feature takes the form that is least correlated with the logarithm of the length. This rule is our own, and sees
no label.
"""

import numpy as np

SHARE, STEPS_ABOVE, STEPS_BELOW = FORMS = range(3)


class LengthPooling:
    """Chooses each feature's form from the cases × features `shares` of series with these positive `lengths`."""

    def __init__(self, shares: np.ndarray, lengths: np.ndarray) -> None:
        self.median_length = np.median(lengths)
        self.forms = np.full(shares.shape[1], SHARE)
        if np.ptp(lengths) == 0:
            return

        log_lengths = np.log(lengths) - np.log(lengths).mean()
        correlations = []
        for form in FORMS:
            features = self._in_form(shares, lengths, form)
            spreads = features.std(axis=0)
            covariances = np.abs(log_lengths @ (features - features.mean(axis=0)))
            correlations.append(np.divide(covariances, spreads, out=np.zeros(len(spreads)), where=spreads > 0))
        self.forms = np.argmin(correlations, axis=0)

    def __call__(self, shares: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Give each feature its form, in place. Numbers of steps are in units of the median length."""
        for form in (STEPS_ABOVE, STEPS_BELOW):
            chosen = self.forms == form
            shares[:, chosen] = self._in_form(shares[:, chosen], lengths, form)
        return shares

    def _in_form(self, shares: np.ndarray, lengths: np.ndarray, form: int) -> np.ndarray:
        if form == SHARE:
            return shares
        relative_lengths = (lengths / self.median_length).astype(shares.dtype)[:, None]
        return relative_lengths * (shares if form == STEPS_ABOVE else 1 - shares)
