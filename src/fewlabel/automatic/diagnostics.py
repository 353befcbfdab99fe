"""What the labelled rows show when each is predicted with its label hidden."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from fewlabel.automatic.calibration import CalibratedPredictions
from fewlabel.automatic.verdict import RARE
from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.targets import Targets

SURE = 0.7
# Of the right labels of a rare class, at most this share have a probability so far below the class's share.
RARE_DOUBT = 0.15
# In half widths of the interval.
FAR = 2


def doubts_of_classes(targets: Targets, scores: np.ndarray) -> np.ndarray:
    """Rows × targets: the probability of another class than the label, where that is doubtful, and else NaN.

    A rare class is unlikely everywhere, so its label is doubted only where it is far less likely than usual.
    """
    doubts = np.full(targets.values.shape, np.nan)
    for t, block in enumerate(targets.outputs.blocks):
        rows = np.flatnonzero(~np.isnan(targets.values[:, t]))
        codes, p = targets.values[rows, t].astype(int), scores[rows, block]
        p = np.hstack([1 - p, p]) if targets.outputs.kind == "label_sets" else p
        own, share = p[np.arange(len(rows)), codes], np.bincount(codes)[codes] / len(rows)
        # From twice the share of a rare class down to it, the bar moves from the one rule to the other.
        bar = np.interp(share * p.shape[1], [RARE, 2 * RARE], [RARE_DOUBT, 1]) * share
        is_doubtful = (p.argmax(axis=1) != codes) & (p.max(axis=1) >= SURE) & (own < bar)
        doubts[rows[is_doubtful], t] = p.max(axis=1)[is_doubtful]
    return doubts


def doubts_of_numbers(labels: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Rows × targets: how many times as far from the prediction a label lies as the interval's end, if that is far."""
    with np.errstate(divide="ignore", invalid="ignore"):
        times = (labels - predicted) / (np.where(labels > predicted, high, low) - predicted)
    return np.where(times > FAR, times, np.nan)


def confusion_matrix(targets: Targets, answers: CalibratedPredictions, name: str) -> pd.DataFrame:
    """Counts of one target's labels (rows) by predicted class (columns)."""
    if name not in targets.outputs.names:
        raise InputError(nearest("target", name, targets.outputs.names))
    t = targets.outputs.names.index(name)
    classes, counts = pd.Index(targets.outputs.classes[t]), np.zeros((len(targets.outputs.classes[t]),) * 2, int)
    known = ~np.isnan(targets.values[:, t]) & answers.out_of_fold
    np.add.at(counts, (targets.values[known, t].astype(int), classes.get_indexer(answers.predicted[name][known])), 1)
    return pd.DataFrame(counts, classes.rename("label"), classes.rename("predicted"))


def class_scores(targets: Targets, scores: np.ndarray, new: np.ndarray | None = None) -> pd.DataFrame:
    """By target and class, from the `scores` of all rows. It counts the unlabelled rows, or else the `new` scores."""
    outputs, truth, lines = targets.outputs, targets.as_scores(), {}
    for name, classes, block in zip(outputs.names, outputs.classes, outputs.blocks, strict=True):
        p, known, is_set = scores[:, block], ~np.isnan(truth[:, block.start]), outputs.kind == "label_sets"
        others = p[~known] if new is None else new[:, block]
        picked, given = (
            own > 0.5 if is_set else own.argmax(axis=1)[:, None] == np.arange(len(classes)) for own in (p, others)
        )
        for j, own in enumerate(classes.tolist()[is_set:]):
            is_of, found = truth[known, block.start + j] == 1, picked[known, j]
            lines[name, own] = {
                "labels": is_of.sum(),
                "recall": found[is_of].mean() if is_of.any() else np.nan,
                "precision": is_of[found].mean() if found.any() else np.nan,
                "auroc": roc_auc_score(is_of, p[known, j]) if 1 < is_of.sum() < len(is_of) else np.nan,
                "predicted": given[:, j].sum(),
                "expected": others[:, j].sum(),
            }
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis(["target", "class"])
