"""A tree as text: its tests and predictions in the user's own names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import Outputs
from fewlabel.methods.trees.nodes import LARGEST_FLOAT, LEAF, Tree

# A leaf names at most this many targets or labels.
_MAX_NAMED_OUTPUTS = 6
# A label is not named as the likeliest below this probability, which would read as 0%.
_MIN_NAMED_PROBABILITY = 0.01


class Branch(NamedTuple):
    """A node of the tree, as a reader meets it."""

    node: int
    depth: int
    condition: str  # that leads to it from its parent
    is_end: bool  # whether it is a leaf, or at the deepest level that is shown


@dataclass(frozen=True)
class TreeFormatter:
    """Puts a tree's tests and predictions into words."""

    tree: Tree
    columns: Columns
    outputs: Outputs

    def branches(self, max_depth: int | None = None) -> Iterator[Branch]:
        """Yield the nodes down to `max_depth`, depth first, with the no child before the yes child."""
        stack = [(0, 0, "all rows")]
        while stack:
            index, depth, condition = stack.pop()
            node = self.tree.nodes[index]
            is_end = node["column"] == LEAF or depth == max_depth
            yield Branch(index, depth, condition, is_end)

            if not is_end:
                holds, fails = self.conditions(index)
                stack.append((node["yes"], depth + 1, holds))
                stack.append((node["yes"] + 1, depth + 1, fails))

    def rules(self, max_depth: int | None = None) -> str:
        """One line for each branch, indented by depth. Where `max_depth` cuts a branch short, its line ends in dots."""
        lines = []
        for index, depth, condition, is_end in self.branches(max_depth):
            line = "|   " * (depth - 1) + condition
            if is_end:
                dots = "" if self.tree.nodes["column"][index] == LEAF else " …"
                lines.append(f"{line} → {', '.join(self.prediction(index))}  ({self.support(index)}){dots}")
            elif depth > 0:
                lines.append(line)
        return "\n".join(lines)

    def conditions(self, index: int) -> tuple[str, str]:
        """A node's test and its opposite, in words."""
        node = self.tree.nodes[index]
        name = self.columns.names[node["column"]]
        categories = self.columns.categories.get(node["column"])
        if categories is None:
            if node["threshold"] == LARGEST_FLOAT:
                return f"{name} = ∞", f"{name} < ∞"
            if node["threshold"] == -LARGEST_FLOAT:
                return f"{name} > −∞", f"{name} = −∞"
            return f"{name} > {node['threshold']:.10g}", f"{name} ≤ {node['threshold']:.10g}"

        if len(categories) == 2:
            return f"{name} = {categories[1]}", f"{name} = {categories[0]}"
        codes = self.tree.subsets[node["subset_start"] : node["subset_stop"]]
        subset = ", ".join(str(categories[code]) for code in codes[::-1])
        if len(codes) == 1:
            return f"{name} = {subset}", f"{name} ≠ {subset}"
        return f"{name} in {{{subset}}}", f"{name} not in {{{subset}}}"

    def prediction(self, index: int) -> list[str]:
        """Phrases for what a node's rows are predicted, for the first few targets or the likeliest labels."""
        if self.outputs.target_type == "numbers":
            phrases = self._number_phrases(index)
        elif self.outputs.target_type == "label_sets":
            phrases = self._label_phrases(index)
        else:
            phrases = self._class_phrases(index)

        if len(phrases) > _MAX_NAMED_OUTPUTS:
            return [*phrases[:_MAX_NAMED_OUTPUTS], f"and {len(phrases) - _MAX_NAMED_OUTPUTS} more"]
        return phrases

    def _number_phrases(self, index: int) -> list[str]:
        """Each target's value, or its range over the leaves below."""
        lowest, highest = self._range_below(index)
        ranges = zip(self.outputs.names, lowest, highest, strict=True)
        return [f"{name} = {_range_text(low, high, '.4g')}" for name, low, high in ranges]

    def _label_phrases(self, index: int) -> list[str]:
        """The labels that some leaf below predicts, with their probabilities. If there is none, the likeliest."""
        lowest, highest = self._range_below(index)

        def phrase(label: int) -> str:
            return f"{self.outputs.names[label]} ({_range_text(lowest[label], highest[label], '.0%')})"

        by_probability = np.argsort(-highest, kind="stable")
        likeliest = by_probability[0]
        if highest[likeliest] > 0.5:
            return [phrase(label) for label in by_probability if highest[label] > 0.5]
        if highest[likeliest] >= _MIN_NAMED_PROBABILITY:
            return [f"no label; likeliest {phrase(likeliest)}"]
        return ["no label"]

    def _class_phrases(self, index: int) -> list[str]:
        """Each target's commonest class among the node's labelled rows, with its frequency."""
        prototype = self.tree.prototype(index)
        phrases = []
        for name, classes, block in zip(self.outputs.names, self.outputs.classes, self.outputs.blocks, strict=True):
            frequencies = prototype[block]
            phrases.append(f"{name} = {classes[frequencies.argmax()]} ({frequencies.max():.0%})")
        return phrases

    def _range_below(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and the highest prediction for each output, among the leaves at or below a node."""
        prototypes = np.array([self.tree.prototype(leaf) for leaf in self.tree.leaves_below(index)])
        predictions = self.outputs.enforce_hierarchy(prototypes)
        return predictions.min(axis=0), predictions.max(axis=0)

    def support(self, index: int) -> str:
        """A phrase for the weight of a node's training rows."""
        node = self.tree.nodes[index]
        return f"{round(node['weight'], 1):.10g} rows, {round(node['labeled'], 1):.10g} labelled"


def _range_text(low: float, high: float, spec: str) -> str:
    """Two numbers as a range in this format, or as one if they read the same."""
    low_text = format(low, spec)
    high_text = format(high, spec)
    return low_text if low_text == high_text else f"{low_text} to {high_text}"
