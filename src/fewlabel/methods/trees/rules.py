"""A tree as text: its tests and predictions in the user's own names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import Outputs
from fewlabel.methods.trees.nodes import LARGEST_FLOAT, LEAF, Tree

# A leaf names at most so many targets or labels.
_MAX_NAMED_OUTPUTS = 6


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
        """Phrases for what a node predicts, for the first few targets or the likeliest labels."""
        prototype = self.tree.prototype(index)
        outputs = self.outputs
        if outputs.target_type == "numbers":
            phrases = [f"{name} = {value:.4g}" for name, value in zip(outputs.names, prototype, strict=True)]
        elif outputs.target_type == "label_sets":
            likely = [label for label in np.argsort(-prototype, kind="stable") if prototype[label] > 0.5]
            phrases = [f"{outputs.names[label]} ({prototype[label]:.0%})" for label in likely]
            if not phrases:
                return ["no label"]
        else:
            phrases = []
            for name, classes, block in zip(outputs.names, outputs.classes, outputs.blocks, strict=True):
                frequencies = prototype[block]
                phrases.append(f"{name} = {classes[frequencies.argmax()]} ({frequencies.max():.0%})")

        if len(phrases) > _MAX_NAMED_OUTPUTS:
            return [*phrases[:_MAX_NAMED_OUTPUTS], f"and {len(phrases) - _MAX_NAMED_OUTPUTS} more"]
        return phrases

    def support(self, index: int) -> str:
        """A phrase for the weight of a node's training rows."""
        node = self.tree.nodes[index]
        return f"{round(node['weight'], 1):.10g} rows, {round(node['labeled'], 1):.10g} labelled"
