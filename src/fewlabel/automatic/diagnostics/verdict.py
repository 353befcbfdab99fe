"""Whether the unlabelled rows help: the gain in skill of the blend of all candidates over the supervised one."""

import numpy as np

from fewlabel.automatic import defaults
from fewlabel.automatic.diagnostics.classes import rare_classes
from fewlabel.automatic.losses import errors, guess, n_classes
from fewlabel.automatic.out_of_fold import OutOfFold
from fewlabel.automatic.records import Reason, Verdict
from fewlabel.automatic.temperature import normalise_odds
from fewlabel.core.protocol.significance import gain_interval


def judge(out_of_fold: OutOfFold, worthwhile: float = defaults.WORTHWHILE, why_none: Reason | None = None) -> Verdict:
    """Estimate the gain in skill of the blend of all candidates over the supervised blend, with its interval.

    The verdict has no figures if the caller gives a reason as `why_none`, or if the rows do not allow any.
    """
    balanced = has_rare_classes(out_of_fold)
    why_none = why_none or _why_no_verdict(out_of_fold)
    if why_none is not None:
        return Verdict(np.nan, np.nan, np.nan, worthwhile, balanced, why_none)

    both = np.array([out_of_fold.supervised, out_of_fold.ungated])
    (before, after), guessed = skill_losses(out_of_fold, both)
    gain = gain_interval(
        before, after, guessed, out_of_fold.groups, n_folds=out_of_fold.n_folds, level=defaults.VERDICT_LEVEL
    )
    # A blend that is worse than guessing has no skill to lose, and none can gain more than all.
    value, low, high = np.clip([gain.value, gain.low, gain.high], -1, 1).tolist()
    return Verdict(value, low, high, worthwhile, balanced)


def has_rare_classes(out_of_fold: OutOfFold) -> bool:
    """Whether some target has a class that is rare among these rows' labels."""
    return bool(rare_classes(np.nansum(out_of_fold.truth, axis=0), out_of_fold.outputs).any())


def skill_losses(out_of_fold: OutOfFold, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's squared error for these predictions, and for guessing. Skill is 1 minus the ratio of their sums.

    If a class is rare, each class counts the same.
    """
    truth = out_of_fold.truth
    outputs = out_of_fold.outputs
    base = guess(truth, outputs)
    weights = np.ones(truth.shape)
    if has_rare_classes(out_of_fold):
        # Weighting alone would reward a candidate for overrating rare classes, so the odds are evened out too.
        predictions = normalise_odds(predictions / base, outputs)
        base = 1 / n_classes(outputs)

        is_of_class = (truth == 1) & out_of_fold.learnable
        shares = is_of_class / np.maximum(is_of_class.sum(axis=0), 1)
        for block in outputs.blocks:
            n_present = max(is_of_class[:, block].any(axis=0).sum(), 1)
            weights[:, block] = shares[:, block].sum(axis=1, keepdims=True) / n_present

    losses = (weights * errors(predictions, truth) ** 2).sum(axis=-1)
    return losses, (weights * errors(base, truth) ** 2).sum(axis=-1)


def _why_no_verdict(out_of_fold: OutOfFold) -> Reason | None:
    """The reason why these rows allow no verdict, or None if they allow one."""
    if out_of_fold.supervised is None:
        return Reason("encoder_needs_unlabeled")
    if out_of_fold.n_groups < defaults.MIN_FOR_VERDICT:
        return Reason("too_few_labels", out_of_fold.n_groups, defaults.MIN_FOR_VERDICT)
    return out_of_fold.why_unscorable
