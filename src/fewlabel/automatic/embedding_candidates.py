"""The candidates for embeddings."""

import numpy as np

from fewlabel.automatic.candidates import Candidate, Gaussian, GraphKernel, Ridge, TrainingFold
from fewlabel.automatic.views import ScaledRows
from fewlabel.methods.embedding.models import LinearProbe, fit_semi_supervised


def _by_model(fold: TrainingFold) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows and labels of each model: one for each target with classes, else one for all."""
    if fold.targets.outputs.kind != "classes":
        return [(np.arange(len(fold.known)), fold.labels)]
    knowing = (np.flatnonzero(~np.isnan(codes)) for codes in fold.targets.values.T)
    return [(rows, fold.labels[rows, block]) for rows, block in zip(knowing, fold.targets.outputs.blocks, strict=True)]


class Probe(Candidate):
    """The twin of `SelfTrained`."""

    name = "linear probe"

    def __init__(self, fold: TrainingFold) -> None:
        kind = fold.targets.outputs.kind
        self.models = [LinearProbe(fold.rows.ranged[rows], labels, kind) for rows, labels in _by_model(fold)]

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """Its probabilities, or its plane."""
        return np.hstack([model.predict(rows.ranged) for model in self.models])


class SelfTrained(Candidate):
    """The model of `EmbeddingClassifier` and `EmbeddingRegressor`."""

    name = "embedding learner"
    uses_unlabeled = uses_links = True

    def __init__(self, fold: TrainingFold) -> None:
        self.space, kind = fold.pool.space, fold.targets.outputs.kind
        self.models = [
            fit_semi_supervised(self.space, fold.known[rows], labels, kind) for rows, labels in _by_model(fold)
        ]

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """Its scores, at the rows' places among their neighbours."""
        placed = self.space.place(rows.ranged)
        return np.hstack([model.predict(*placed) for model in self.models])


# For the widest view and for the others, each with its relative weight before any label is seen.
OF_WIDEST_VIEW: dict[type[Candidate], float] = {Probe: 1, Ridge: 1, Gaussian: 1, SelfTrained: 3, GraphKernel: 1}
OF_OTHER_VIEWS: dict[type[Candidate], float] = {Probe: 1, Ridge: 1, SelfTrained: 1}
