"""Tables of the classes and labels: which are rare, how each is predicted, and which labels are doubtful."""

import numpy as np
import pandas as pd
from scipy import stats

from fewlabel.automatic import defaults
from fewlabel.core.errors import check_known
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.core.protocol.metrics import auroc


def rare_classes(counts: np.ndarray, outputs: Outputs) -> np.ndarray:
    """Mark the columns of rare classes, where the `counts` are more uneven than a draw from even classes would be."""
    is_rare = np.zeros(outputs.width, bool)
    if outputs.target_type != "classes":
        return is_rare
    for block in outputs.blocks:
        is_small = counts[block] < defaults.RARE_SHARE * counts[block].mean()
        if is_small.any() and stats.chisquare(counts[block]).pvalue < defaults.RARE_ALPHA:
            is_rare[block] = is_small
    return is_rare


def likeliest(probabilities: np.ndarray, outputs: Outputs) -> tuple[np.ndarray, np.ndarray]:
    """Rows × targets: the code of the likeliest class, and its probability."""
    if outputs.target_type == "label_sets":
        return (probabilities > 0.5).astype(int), np.maximum(probabilities, 1 - probabilities)
    parts = [probabilities[:, block] for block in outputs.blocks]
    codes = np.column_stack([part.argmax(axis=1) for part in parts])
    return codes, np.column_stack([part.max(axis=1) for part in parts])


def calibration_table(targets: Targets, probabilities: np.ndarray) -> pd.DataFrame:
    """For bins of the known labels' confidences: their mean, the share of right answers, and their number."""
    codes, confidence = likeliest(probabilities, targets.outputs)
    known = ~np.isnan(targets.values)
    stated = confidence[known]
    bins = np.unique(np.digitize(stated, defaults.CONFIDENCE_BINS), return_inverse=True)[1]

    n_rows = np.bincount(bins)
    n_right = np.bincount(bins, (codes == targets.values)[known])
    return pd.DataFrame({"stated": np.bincount(bins, stated) / n_rows, "observed": n_right / n_rows, "rows": n_rows})


def confusion_matrix(targets: Targets, probabilities: np.ndarray, name: str) -> pd.DataFrame:
    """Count one target's known labels (rows) by their likeliest class (columns)."""
    outputs = targets.outputs
    check_known("target", name, outputs.names)
    target = outputs.names.index(name)
    classes = pd.Index(outputs.classes[target])

    known = ~np.isnan(targets.values[:, target])
    predicted = likeliest(probabilities[known], outputs)[0][:, target]
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (targets.values[known, target].astype(int), predicted), 1)
    return pd.DataFrame(counts, classes.rename("label"), classes.rename("predicted"))


def class_scores(targets: Targets, probabilities: np.ndarray, others: np.ndarray, is_other: np.ndarray) -> pd.DataFrame:
    """By target and class: the scores of the known labels, and what is predicted for other rows.

    `others` are the probabilities of those rows, of which `is_other` marks the ones to count for each target.
    """
    outputs = targets.outputs
    truth = targets.as_predictions()
    codes = likeliest(probabilities, outputs)[0]
    other_codes = likeliest(others, outputs)[0]
    first_code = 1 if outputs.target_type == "label_sets" else 0  # A label of a set has one column, for being on.

    lines = {}
    for target, (name, block) in enumerate(zip(outputs.names, outputs.blocks, strict=True)):
        known = ~np.isnan(targets.values[:, target])
        counted = is_other[:, target]
        for code, column in enumerate(range(block.start, block.stop), first_code):
            is_true = truth[known, column] == 1
            is_predicted = codes[known, target] == code
            lines[name, outputs.classes[target].tolist()[code]] = {
                "labels": is_true.sum(),
                "recall": is_predicted[is_true].mean() if is_true.any() else np.nan,
                "precision": is_true[is_predicted].mean() if is_predicted.any() else np.nan,
                "auroc": auroc(is_true, probabilities[known, column]) if is_true.sum() > 1 else np.nan,
                "predicted": np.sum(other_codes[counted, target] == code),
                "expected": others[counted, column].sum(),
            }
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis(["target", "class"])


def doubts_of_classes(targets: Targets, probabilities: np.ndarray) -> np.ndarray:
    """Rows × targets: the probability of another class than the label, where that is doubtful, and else NaN.

    A rare class is unlikely everywhere, so its label is doubted only where it is far less likely than usual.
    """
    doubts = np.full(targets.values.shape, np.nan)
    for target, block in enumerate(targets.outputs.blocks):
        rows = np.flatnonzero(~np.isnan(targets.values[:, target]))
        codes = targets.values[rows, target].astype(int)
        by_class = probabilities[rows, block]
        if targets.outputs.target_type == "label_sets":
            by_class = np.hstack([1 - by_class, by_class])

        # From twice the share of a rare class down to it, the bar moves from the one rule to the other.
        frequency = np.bincount(codes)[codes] / len(rows)
        shares = [defaults.RARE_SHARE, 2 * defaults.RARE_SHARE]
        bar = frequency * np.interp(frequency * by_class.shape[1], shares, [defaults.RARE_DOUBT_SHARE, 1])

        highest = by_class.max(axis=1)
        is_other_likely = (by_class.argmax(axis=1) != codes) & (highest >= defaults.DOUBT_PROBABILITY)
        is_doubtful = is_other_likely & (by_class[np.arange(len(rows)), codes] < bar)
        doubts[rows[is_doubtful], target] = highest[is_doubtful]
    return doubts


def doubts_of_numbers(labels: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Rows × targets: how many times as far from the prediction a label lies as the interval's end, if that is far."""
    with np.errstate(divide="ignore", invalid="ignore"):
        times = (labels - predicted) / (np.where(labels > predicted, high, low) - predicted)
    return np.where(times > defaults.DOUBT_DISTANCE, times, np.nan)
