"""Estimates the score that the model will have on the rows to predict, with its interval."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import stats

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.diagnostics.classes import likeliest
from fewlabel.automatic.diagnostics.sample import Sample
from fewlabel.automatic.diagnostics.verdict import has_rare_classes
from fewlabel.automatic.losses import guess
from fewlabel.automatic.out_of_fold import OutOfFold, class_names
from fewlabel.automatic.records import Estimate, Metric, Reason
from fewlabel.automatic.target_scale import TargetScale
from fewlabel.core.protocol.metrics import accuracy, average_precision, balanced_accuracy, mean_absolute_error, rrmse
from fewlabel.core.protocol.significance import nadeau_bengio_factor

# The metric depends on the type of target alone, so that it is the same whichever rows have labels.
METRIC_OF_TARGET_TYPE: dict[str, Metric] = {
    "classes": "accuracy",
    "label_sets": "average_precision",
    "numbers": "rrmse",
}
METRICS: dict[Metric, Callable[[np.ndarray, np.ndarray], float]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "average_precision": average_precision,
    "rrmse": rrmse,
}
# A smaller variance is that of answers which are all right, or all wrong.
MIN_VARIANCE = 1e-12


def estimate_score(
    scored: OutOfFold | Sample, n_predicted: float = np.inf, scale: TargetScale | None = None
) -> Estimate:
    """Score out-of-fold predictions, for all targets together and for each.

    The interval is for the score on `n_predicted` independent rows, which has a spread of its own. With the `scale` on
    which numbers were learnt, their errors are also stated in their own units.
    """
    sample = scored if isinstance(scored, Sample) else Sample(scored, scored)
    outputs = sample.rows.outputs
    overall = _estimate(sample, n_predicted)

    by_target = {}
    has_intervals = outputs.target_type != "label_sets" or outputs.width <= limits.MAX_LABELS_WITH_INTERVALS
    for target, name in enumerate(outputs.names):
        estimate = overall
        if len(outputs.names) > 1:
            of_target = replace(sample, rows=sample.rows.of_target(target), gold=sample.gold.of_target(target))
            estimate = _estimate(of_target, n_predicted, has_intervals)
        by_target[name] = estimate if scale is None else _in_own_units(estimate, sample.rows, scale, target)

    if len(by_target) == 1:
        overall = by_target[outputs.names[0]]
    elif scale is not None and scale.is_log.any():
        overall = replace(overall, metric="log_rrmse")
    return replace(overall, by_target=by_target)


def without_figures(estimate: Estimate, why_none: Reason) -> Estimate:
    """The same estimate, with no figure for any target."""
    return Estimate(
        estimate.metric,
        why_none=why_none,
        by_target={name: without_figures(target, why_none) for name, target in estimate.by_target.items()},
        balanced=estimate.balanced and without_figures(estimate.balanced, why_none),
    )


def score_of(rows: OutOfFold, predictions: np.ndarray, metric: Metric | None = None) -> float:
    """The score of some predictions for these rows, by default by the metric of their type of target."""
    return METRICS[metric or METRIC_OF_TARGET_TYPE[rows.outputs.target_type]](
        rows.targets.values, _answers(rows, predictions)
    )


def _answers(rows: OutOfFold, predictions: np.ndarray) -> np.ndarray:
    """Predictions as the metrics take them, which for classes is the likeliest."""
    return likeliest(predictions, rows.outputs)[0] if rows.outputs.target_type == "classes" else predictions


def _estimate(sample: Sample, n_predicted: float, has_interval: bool = True) -> Estimate:
    """Estimate the score of all targets of a sample together. For classes, add the balanced accuracy."""
    target_type = sample.rows.outputs.target_type
    estimate = _by_metric(sample, METRIC_OF_TARGET_TYPE[target_type], n_predicted, has_interval)
    if target_type != "classes":
        return estimate

    # A class that no other fold has is never predicted out of fold, but the model learns it.
    learnable = replace(
        sample, rows=sample.rows.learnable_only(), gold=sample.gold.learnable_only(), why_none=estimate.why_none
    )
    balanced = _by_metric(learnable, "balanced_accuracy", n_predicted, has_interval)
    if balanced.why_none is None:
        balanced = _allow_for_unscored(balanced, learnable)
    are_rare = has_rare_classes(sample.gold) or has_rare_classes(sample.rows)
    return replace(estimate, balanced=balanced, has_rare_classes=are_rare)


def _by_metric(sample: Sample, metric: Metric, n_predicted: float, has_interval: bool) -> Estimate:
    """Score a sample's out-of-fold predictions by one metric, beside guessing and the supervised blend."""
    rows = sample.rows
    why_none = sample.why_none or rows.why_unscorable
    if why_none is not None:
        return Estimate(metric, why_none=why_none)

    value = score_of(rows, rows.predictions, metric)
    low, high = _interval(rows, metric, value, n_predicted) if has_interval else (np.nan, np.nan)
    guessed = np.broadcast_to(guess(rows.truth, rows.outputs), rows.predictions.shape)
    return Estimate(
        metric,
        value,
        low,
        high,
        baseline=score_of(rows, guessed, metric),
        supervised=np.nan if rows.supervised is None else score_of(rows, rows.supervised, metric),
        why_limited=sample.why_limited,
        n_scored=len(rows.groups),
        n_random=len(rows.groups) if sample.is_random else 0,
    )


def _interval(rows: OutOfFold, metric: Metric, value: float, n_predicted: float) -> tuple[float, float]:
    """The interval of a score, from a jackknife over blocks of groups.

    It is on a log scale for errors, and is Wilson's interval for shares.
    """
    n_blocks = min(rows.n_groups, defaults.JACKKNIFE_BLOCKS)
    block_of_row = rows.groups % n_blocks  # The groups are numbered in random order.
    answers = _answers(rows, rows.predictions)
    kept_rows = (block_of_row != block for block in range(n_blocks))
    without_each = [METRICS[metric](rows.targets.values[kept], answers[kept]) for kept in kept_rows]

    # The rows to predict add the variance of a sample of their size.
    size_ratio = rows.n_groups / n_predicted
    variance = (nadeau_bengio_factor(rows.n_folds) + size_ratio) * (n_blocks - 1) * np.nanvar(without_each)
    t = stats.t.ppf((1 + defaults.SCORE_LEVEL) / 2, n_blocks - 1)
    if metric == "rrmse":
        # Near 1, the errors and the labels' spread move together, and the jackknife sees nothing of the fit's own luck.
        of_normal_errors = (1 + size_ratio) / (2 * rows.n_groups)
        factor = np.exp(t * np.sqrt(max(variance / (value or 1) ** 2, of_normal_errors)))
        return float(value / factor), float(value * factor)

    # Wilson's interval takes the inverse of the number of rows that would give this variance. No spread, as when every
    # answer is right, does not mean certainty, and a few rows of a rare class may well show none.
    is_balanced = metric == "balanced_accuracy"
    binomial = (1 + size_ratio) / (_n_even_rows(rows) if is_balanced else rows.n_groups)
    inverse_size = variance / (value * (1 - value)) if variance > MIN_VARIANCE and 0 < value < 1 else binomial
    if is_balanced:
        inverse_size = max(inverse_size, binomial)
    return _wilson(value, t**2 * inverse_size)


def _wilson(share: float, weight: float) -> tuple[float, float]:
    """Wilson's interval, where `weight` is z²/n."""
    centre = share + weight / 2
    half_width = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low = np.clip((centre - half_width) / (1 + weight), 0, share)
    high = np.clip((centre + half_width) / (1 + weight), share, 1)
    return float(low), float(high)


def _n_even_rows(rows: OutOfFold) -> float:
    """The number of rows of even classes that would tell as much about the mean of the classes' recalls."""
    counts = np.nansum(rows.truth, axis=0) * rows.n_groups / len(rows.groups)
    return float(np.count_nonzero(counts) ** 2 / np.sum(1 / counts[counts > 0]))


def _allow_for_unscored(balanced: Estimate, sample: Sample) -> Estimate:
    """Extend a balanced accuracy to the classes that have labels, but none among the scored rows.

    The interval allows them any recall. The value takes the recall of their other gold rows, which a query picked, or
    else the middle.
    """
    gold = sample.gold
    is_unscored = np.nansum(sample.rows.truth, axis=0) == 0
    if not is_unscored.any():
        return balanced

    # A class's share of the score is that of its target, divided among the target's classes.
    outputs = gold.outputs
    shares = np.concatenate([np.full(len(classes), 1 / len(classes)) for classes in outputs.classes])
    unscored_shares = shares[is_unscored] / len(outputs.names)
    scored_share = 1 - unscored_shares.sum()

    def extend_score(score: float, gold_predictions: np.ndarray | None) -> float:
        if gold_predictions is None:
            return np.nan
        return float(scored_share * score + unscored_shares @ _recalls(gold, gold_predictions)[is_unscored])

    names = class_names(outputs)
    return replace(
        balanced,
        value=extend_score(balanced.value, gold.predictions),
        low=float(scored_share * balanced.low),
        high=float(scored_share * balanced.high + 1 - scored_share),
        baseline=float(scored_share * balanced.baseline),
        supervised=extend_score(balanced.supervised, gold.supervised),
        unscored_classes=tuple(names[column] for column in np.flatnonzero(is_unscored)),
    )


def _recalls(rows: OutOfFold, predictions: np.ndarray) -> np.ndarray:
    """The recall of each class, and ½ for one that no row has."""
    is_right = _answers(rows, predictions) == rows.targets.values
    widths = [len(classes) for classes in rows.outputs.classes]
    is_of_class = rows.truth == 1
    n_found = (is_of_class & is_right.repeat(widths, axis=1)).sum(axis=0)
    n_rows = is_of_class.sum(axis=0)
    return np.divide(n_found, n_rows, out=np.full(len(n_rows), 0.5), where=n_rows > 0)


def _in_own_units(estimate: Estimate, rows: OutOfFold, scale: TargetScale, target: int) -> Estimate:
    """Add a numeric target's mean absolute error, and name the scale of its RRMSE."""
    if scale.is_log[target]:
        estimate = replace(estimate, metric="log_rrmse")
    if estimate.why_none is not None:
        return estimate
    labels = scale.inverse(rows.truth)[:, target]
    predicted = scale.predictions(rows.predictions)[:, target]
    best_guess = np.full(len(labels), np.nanmedian(labels))
    return replace(
        estimate,
        typical_error=mean_absolute_error(labels, predicted),
        baseline_error=mean_absolute_error(labels, best_guess),
    )
