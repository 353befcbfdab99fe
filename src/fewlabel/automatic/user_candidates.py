"""A user's estimator as a candidate."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from fewlabel.automatic.candidates import Candidate, TrainingFold
from fewlabel.automatic.views import ScaledRows
from fewlabel.core.errors import InputError
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.methods.active.learner import FittedLearner

N_UNLABELED = 2000


class UserCandidate(Candidate):
    """It gets z-scores, or the embedding, and up to 2,000 unlabelled rows if the fold has a pool."""

    def __init__(self, estimator: Any, fold: TrainingFold) -> None:
        rows, values = fold.with_unlabeled(N_UNLABELED) if fold.pool else (fold.rows, fold.targets.values)
        self.guess, self.learner = fold.labels.mean(axis=0), None
        if np.ptp(fold.labels, axis=0).any():  # Most classifiers refuse one class.
            self.learner = FittedLearner(estimator, rows.standard, Targets(values, fold.targets.outputs), fold.seed)

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """Its probabilities or numbers."""
        return np.tile(self.guess, (len(rows), 1)) if self.learner is None else self.learner.predictions(rows.standard)


def named(candidates: Mapping[str, Any] | Sequence[Any] | None, outputs: Outputs) -> dict[str, Any]:
    """The estimators by name. Those of a list are named after their class."""
    found = dict(candidates) if isinstance(candidates, Mapping) else {}
    for estimator in [] if isinstance(candidates, Mapping) else candidates or []:
        name = type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__
        found[f"{name} {len(found) + 1}" if name in found else name] = estimator
    suits, wanted = (is_regressor, "regressor") if outputs.kind == "numbers" else (is_classifier, "classifier")
    for name, estimator in found.items():
        if not hasattr(estimator, "__sklearn_tags__") or isinstance(estimator, type) or not suits(estimator):
            raise InputError(f"the candidate {name!r} must be a scikit-learn {wanted}, not {estimator!r}")
    return found
