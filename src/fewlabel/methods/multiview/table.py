"""The feature sets of a table: its plain columns, and those that its columns' encoders declare."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError, nearest
from fewlabel.core.typing import Matrix
from fewlabel.encoders.base import LINEAR_AND_GAUSSIAN
from fewlabel.methods.multiview.kernels import NamedFeatures

# Sets of plain columns by name. A column is given by its label, or in an array by its position.
ColumnSets = Mapping[str, Sequence[str | int]]


class TableFeatureSets:
    """Cuts checked rows into feature sets. Those whose features have units are standardised as on `values`.

    The plain columns are one feature set, but for those that `column_sets` name.
    """

    def __init__(self, values: Matrix, columns: Columns, column_sets: ColumnSets | None = None) -> None:
        self.n_plain = columns.n_plain
        self.plain_sets: dict[str, np.ndarray | slice] = {}
        features_by_set = {name: _positions(labels, columns) for name, labels in (column_sets or {}).items()}
        if self.n_plain:
            plain = replace(columns, names=columns.names[: self.n_plain], embedders=(), blocks=())
            self.encoder = TableEncoder("standard").fit_checked(values[:, : self.n_plain], plain)
            self.plain_sets = _encoded_sets(features_by_set, self.encoder.origins_)

        self.declared = columns.feature_sets
        self.scalers = {}
        for name, (features, declared) in self.declared.items():
            if declared.has_units:
                numbers = Columns([name] * declared.width, {})
                self.scalers[name] = TableEncoder("standard").fit_checked(values[:, features], numbers)

        for name in self.plain_sets:
            if name in self.declared:
                raise InputError(f"an encoder gives a feature set called {name!r} already; choose another name")

    def __call__(self, values: Matrix) -> list[NamedFeatures]:
        """The feature sets of any checked rows."""
        feature_sets = []
        if self.n_plain:
            plain = self.encoder.encode(values[:, : self.n_plain])
            for name, encoded in self.plain_sets.items():
                feature_sets.append(NamedFeatures(name, plain[:, encoded], LINEAR_AND_GAUSSIAN))

        for name, (features, declared) in self.declared.items():
            rows = values[:, features]
            if declared.has_units:
                rows = self.scalers[name].encode(rows)
            feature_sets.append(NamedFeatures(name, rows, declared.kernels))
        return feature_sets


def _positions(labels: Sequence[str | int], columns: Columns) -> list[int]:
    """The positions of some plain columns among the checked features."""
    plain_names = columns.names[: columns.n_plain]
    positions = []
    for label in labels:
        name = str(label) if columns.labels else f"x{label}"
        if name in columns.names[columns.n_plain :]:
            raise InputError(f"the column {label!r} gives feature sets of its own, so leave it out of feature_sets")
        if name not in plain_names:
            raise InputError(nearest("column", label, columns.labels or range(columns.n_plain)))
        positions.append(plain_names.index(name))
    return positions


def _encoded_sets(features_by_set: dict[str, list[int]], origins: np.ndarray) -> dict[str, np.ndarray | slice]:
    """The encoded columns of each set, and the rest as one more. `origins` has the feature that each comes from."""
    if not features_by_set:
        return {"columns": slice(None)}

    is_member = {name: np.isin(origins, features) for name, features in features_by_set.items()}
    is_other = ~np.any(list(is_member.values()), axis=0)
    is_member["other columns"] = is_member.get("other columns", is_other) | is_other
    return {name: np.flatnonzero(mask) for name, mask in is_member.items() if mask.any()}
