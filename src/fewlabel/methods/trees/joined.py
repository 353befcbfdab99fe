"""A model's list of trees, which can also take a few rows down all of them in one call."""

from functools import cached_property

import numpy as np

from fewlabel.core.typing import Matrix
from fewlabel.methods.trees.nodes import Tree, as_rows, descend, mean_prediction

# Up to this many rows, a call for each tree takes longer than the descent.
FEW_ROWS = 8
# The fields of a node that point into each of a tree's arrays.
_POINTERS = {"nodes": ["yes"], "subsets": ["subset_start", "subset_stop"], "slots": ["start", "stop"]}


class Trees(list[Tree]):
    """The trees of a fitted model. The list must not change once it has predicted."""

    def average(self, X: Matrix) -> np.ndarray:
        """The mean of the trees' predictions, as rows × outputs."""
        n_rows = X.shape[0]
        if n_rows > FEW_ROWS:
            return mean_prediction(self, X)

        # Each row starts once at the root of each tree.
        tree, roots = self._concatenated_trees
        rows = np.arange(n_rows).repeat(len(self))
        starts = np.tile(roots, n_rows)
        stack = np.empty(max(len(rows), len(tree.nodes)), np.int64)
        shares = np.empty(len(stack))
        predictions = np.zeros((n_rows, tree.n_outputs))
        descend(tree.nodes, tree.subsets, tree.slots, tree.values, as_rows(X), rows, predictions, starts, stack, shares)
        return predictions / len(self)

    @cached_property
    def _concatenated_trees(self) -> tuple[Tree, np.ndarray]:
        """One `Tree` with the arrays of all trees end to end, and the number of each tree's root in it."""
        arrays = {}
        offsets = {}
        for name in ("nodes", "subsets", "slots", "values"):
            pieces = [getattr(tree, name) for tree in self]
            arrays[name] = np.concatenate(pieces)
            offsets[name] = np.cumsum([0, *map(len, pieces[:-1])])

        tree_sizes = [len(tree.nodes) for tree in self]
        for name, fields in _POINTERS.items():
            for field in fields:
                arrays["nodes"][field] += offsets[name].repeat(tree_sizes)
        return Tree(**arrays, n_outputs=self[0].n_outputs), offsets["nodes"]

    def __getstate__(self) -> None:
        """Leave the joined copy out of a pickle."""
