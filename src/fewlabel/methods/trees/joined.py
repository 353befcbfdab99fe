"""A model's trees, which can also take a few rows down all of them in one call."""

from functools import cached_property
from typing import Any

import numpy as np

from fewlabel.methods.trees.nodes import Tree, as_rows, average, descend

# Up to so many rows, a call for each tree takes longer than the descent.
FEW_ROWS = 8


class Trees(list[Tree]):
    """A list that must not change once it has predicted."""

    def average(self, X: Any) -> np.ndarray:
        """The mean of the trees' predictions for a float array or CSR matrix."""
        if X.shape[0] > FEW_ROWS:
            return average(self, X)
        tree, roots = self._joined
        rows, starts = np.arange(X.shape[0]).repeat(len(self)), np.tile(roots, X.shape[0])
        scores, room = np.zeros((X.shape[0], tree.n_outputs)), max(len(rows), len(tree.nodes))
        arrays = tree.nodes, tree.subsets, tree.slots, tree.values
        descend(*arrays, as_rows(X), rows, scores, starts, np.empty(room, np.int64), np.empty(room))
        return scores / len(self)

    @cached_property
    def _joined(self) -> tuple[Tree, np.ndarray]:
        """All arrays end to end, and the node at which each tree starts."""
        parts = {name: [getattr(tree, name) for tree in self] for name in ("nodes", "subsets", "slots", "values")}
        starts = {name: np.cumsum([0, *map(len, own[:-1])]) for name, own in parts.items()}
        joined = {name: np.concatenate(own) for name, own in parts.items()}
        pointers = {"nodes": ["yes"], "subsets": ["subset_start", "subset_stop"], "slots": ["start", "stop"]}
        for name, fields in pointers.items():
            for field in fields:
                joined["nodes"][field] += starts[name].repeat([len(tree.nodes) for tree in self])
        return Tree(**joined, n_outputs=self[0].n_outputs), starts["nodes"]

    def __getstate__(self) -> None:
        """The joined copy is not saved."""
