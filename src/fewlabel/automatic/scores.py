"""Arithmetic on scores that differs between classes, label sets and numbers."""

import numpy as np
from scipy.special import expit, softmax

from fewlabel.core.learning.targets import Outputs

# A candidate's probability is never taken to be below this share of the class's own frequency.
FLOOR = 0.1


def guess(truth: np.ndarray, outputs: Outputs) -> np.ndarray:
    """The best scores without features: the mean, or the frequencies with half a row added to each class."""
    sums, counts = np.nansum(truth, axis=0), (~np.isnan(truth)).sum(axis=0)
    if outputs.kind == "numbers":
        return sums / np.maximum(counts, 1)
    return (sums + 0.5) / (counts + 0.5 * n_classes(outputs))


def n_classes(outputs: Outputs) -> np.ndarray:
    """For each score column, the number of classes of its target."""
    sizes = [len(classes) for classes in outputs.classes]
    return np.repeat(sizes, sizes) if outputs.kind == "classes" else np.array(sizes)


def from_logits(logits: np.ndarray, outputs: Outputs) -> np.ndarray:
    """Probabilities. The last axis holds the score columns."""
    if outputs.kind == "label_sets":
        return expit(logits)
    return np.concatenate([softmax(logits[..., block], axis=-1) for block in outputs.blocks], axis=-1)


def to_logits(scores: np.ndarray, outputs: Outputs) -> np.ndarray:
    """The inverse of `from_logits`."""
    scores = np.clip(scores, 1e-12, 1 - 1e-12)
    return np.log(scores / (1 - scores) if outputs.kind == "label_sets" else scores)


def trusted(scores: np.ndarray, base: np.ndarray, trust: np.ndarray | float, outputs: Outputs) -> np.ndarray:
    """Move scores on the line from the guess `base` (trust 0) through themselves (trust 1), in logits for classes."""
    if outputs.kind == "numbers":
        return base + trust * (scores - base)
    evidence = np.log(np.maximum(scores, 0) / base + FLOOR)
    if outputs.kind == "label_sets":
        evidence -= np.log(np.maximum(1 - scores, 0) / (1 - base) + FLOOR)
    return from_logits(to_logits(base, outputs) + trust * evidence, outputs)


def errors(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Scores less the truth, and 0 where that is unknown."""
    return np.where(np.isnan(truth), 0, scores - truth)


def losses(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each row's squared error over its known targets. For classes this is the Brier score."""
    return np.square(errors(scores, truth)).sum(axis=-1)
