"""Rankings of the rows, which say more than the likeliest class where a class is rare or the only one labelled."""

import numpy as np
from scipy import optimize, stats

from fewlabel.automatic import defaults
from fewlabel.automatic.diagnostics.classes import likeliest, rare_classes
from fewlabel.automatic.diagnostics.sample import Sample
from fewlabel.automatic.out_of_fold import OutOfFold, class_names
from fewlabel.automatic.records import Ranking, Reason
from fewlabel.core.learning.targets import Targets
from fewlabel.core.protocol.metrics import auroc, average_precision


def sought_columns(sample: Sample, probabilities: np.ndarray, were_picked: bool) -> dict[str, np.ndarray]:
    """For each target with rare classes, their columns among the probabilities.

    Labels that a query picked say nothing of the classes' shares, as a search for a rare class evens them out. Then
    the `probabilities` of all rows decide too, and of two classes the less predicted one is always sought.
    """
    outputs = sample.rows.outputs
    if outputs.target_type != "classes":
        return {}
    is_sought = rare_classes(np.nansum(sample.gold.truth, axis=0), outputs)
    is_sought |= rare_classes(np.nansum(sample.rows.truth, axis=0), outputs)

    if were_picked:
        n_predicted = Targets(likeliest(probabilities, outputs)[0].astype(float), outputs).as_predictions().sum(axis=0)
        is_rarely_predicted = rare_classes(n_predicted, outputs)
        for block in outputs.blocks:
            if len(n_predicted[block]) == 2:
                is_sought[block] = np.arange(2) == n_predicted[block].argmin()
            elif is_rarely_predicted[block].any():
                is_sought[block] = is_rarely_predicted[block]

    blocks = zip(outputs.names, outputs.blocks, strict=True)
    return {name: block.start + np.flatnonzero(is_sought[block]) for name, block in blocks if is_sought[block].any()}


def score_ranking(scored: OutOfFold | Sample, columns: np.ndarray) -> Ranking:
    """Score the order of the labelled rows by the sum of these `columns` of their probabilities."""
    sample = scored if isinstance(scored, Sample) else Sample(scored, scored)
    rows = sample.rows
    names = class_names(rows.outputs)
    classes = [names[column] for column in columns]

    truth = rows.truth[:, columns].sum(axis=1)
    known = ~np.isnan(truth)
    truth = truth[known]
    relevance = rows.predictions[known][:, columns].sum(axis=1)
    n_positive = len(np.unique(rows.groups[known][truth == 1]))
    n_negative = len(np.unique(rows.groups[known][truth == 0]))

    why_none = sample.why_none or rows.why_unscorable
    if why_none is None and min(n_positive, n_negative) < defaults.MIN_POSITIVES:
        why_none = Reason("too_few_of_class", min(n_positive, n_negative), defaults.MIN_POSITIVES, tuple(classes))
    if why_none is not None:
        return Ranking(classes, why_none=why_none)

    value = _auroc_within_folds(truth, relevance, rows.folds[known])
    low, high = auroc_interval(value, n_positive, n_negative)
    precision = average_precision(truth, relevance)
    return Ranking(classes, value, low, high, precision, float(truth.mean()), why_limited=sample.why_limited)


def _auroc_within_folds(truth: np.ndarray, relevance: np.ndarray, folds: np.ndarray) -> float:
    """The mean AUROC of the folds, or the pooled one if some positives have no negative in their fold.

    A fold that hides a positive learns from one fewer, and scores all its rows lower. So pooling would err low.
    """
    in_folds = [folds == fold for fold in np.unique(folds)]
    mixed = [in_fold for in_fold in in_folds if np.ptp(truth[in_fold])]
    n_positives = [truth[in_fold].sum() for in_fold in mixed]
    if sum(n_positives) < truth.sum():
        return auroc(truth, relevance)
    return float(np.average([auroc(truth[in_fold], relevance[in_fold]) for in_fold in mixed], weights=n_positives))


def auroc_interval(observed: float, n_positive: int, n_negative: int) -> tuple[float, float]:
    """The confidence interval of an `observed` AUROC, by Hanley and McNeil's variance at each possible true value.

    Unlike an interval from the observed spread, it stays wide when a few positives all rank first.
    """
    z = stats.norm.ppf((1 + defaults.SCORE_LEVEL) / 2)

    def surprise(true: float) -> float:
        pairs = 1 + (n_positive - 1) * (1 - true) / (2 - true) + (n_negative - 1) * true / (1 + true)
        return float(abs(observed - true) - z * np.sqrt(true * (1 - true) * pairs / (n_positive * n_negative)))

    inside = np.clip(observed, 1e-9, 1 - 1e-9)
    low = 0.0 if observed == 0 else optimize.brentq(surprise, 0, inside)
    high = 1.0 if observed == 1 else optimize.brentq(surprise, inside, 1)
    return low, high
