"""How unsure the multi-view process is of numbers. Where a column has several feature sets, this guides a query."""

import numpy as np

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.features import check_features
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.learning.targets import Targets
from fewlabel.core.typing import MatrixLike, Transformer
from fewlabel.methods.active.diversity import embedding_of
from fewlabel.methods.adapter import labels_vary
from fewlabel.methods.graph.neighbors import by_known_rows
from fewlabel.methods.multiview.process import MultiViewProcess
from fewlabel.methods.multiview.table import TableFeatureSets

# A row's variance takes time in the square of the labels. Up to here, that of 100,000 rows takes seconds.
MAX_LABELS = 1000


def suits_process(X: MatrixLike, targets: Targets, encoder: Transformer | None) -> bool:
    """Whether the multi-view process can guide a query.

    It can if the targets are numbers that vary, with at most `MAX_LABELS` labels, and a column has feature sets beyond
    its embedding.
    """
    if targets.outputs.target_type != "numbers" or targets.labeled.sum() > MAX_LABELS:
        return False
    if not labels_vary(targets.values):
        return False
    encoders = ColumnEncoders.of(encoder, all_feature_sets=True).chosen_for(X)
    return any(getattr(chosen, "all_feature_sets", False) for chosen in encoders)


class ProcessVariance:
    """Encodes `X` once, as the `points` of its embedding and as the feature sets of a process for the `targets`."""

    def __init__(self, X: MatrixLike, targets: Targets, encoder: Transformer | None) -> None:
        reader = TableEncoder()
        values = check_features(reader, X, reset=True, encoders=ColumnEncoders.of(encoder, all_feature_sets=True))
        self.points = embedding_of(values, reader.columns_)
        self.feature_sets = TableFeatureSets(values, reader.columns_)(values)
        self.processes = [
            MultiViewProcess(self.feature_sets, np.flatnonzero(known), labels)
            for _, known, labels in by_known_rows(targets)
        ]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The variance of the `rows` at these positions, summed over the standardised targets.

        The noise is left out, since no label can lessen it.
        """
        features = [feature_set.rows[rows] for feature_set in self.feature_sets]
        return np.sum([len(process.spreads) * process.signal_variance(features) for process in self.processes], axis=0)
