"""A tree in words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import Outputs
from fewlabel.methods.trees.nodes import EDGE, LEAF, Tree

_MOST_NAMED = 6


@dataclass(frozen=True)
class TreeFormatter:
    """Puts a tree's tests and predictions in the user's own names."""

    tree: Tree
    columns: Columns
    outputs: Outputs

    def walk(self, max_depth: int | None = None) -> Iterator[tuple[int, int, str, bool]]:
        """Yield each node, depth first: its number, its depth, the condition that leads to it, and if it is an end."""
        waiting = [(0, 0, "all rows")]
        while waiting:
            index, depth, condition = waiting.pop()
            node = self.tree.nodes[index]
            is_end = node["column"] == LEAF or depth == max_depth
            yield index, depth, condition, is_end
            if not is_end:
                holds, fails = self.conditions(index)
                waiting += [(node["yes"], depth + 1, holds), (node["yes"] + 1, depth + 1, fails)]

    def rules(self, max_depth: int | None = None) -> str:
        """One line a branch, indented by depth. Where `max_depth` cuts a branch short, its line ends in dots."""
        lines = []
        for index, depth, condition, is_end in self.walk(max_depth):
            line = "|   " * (depth - 1) + condition
            if is_end:
                more = "" if self.tree.nodes["column"][index] == LEAF else " …"
                lines.append(f"{line} → {', '.join(self.prediction(index))}  ({self.support(index)}){more}")
            elif depth:
                lines.append(line)
        return "\n".join(lines)

    def conditions(self, index: int) -> tuple[str, str]:
        """A node's test and its opposite."""
        node = self.tree.nodes[index]
        name, categories = self.columns.names[node["column"]], self.columns.categories.get(node["column"])
        if categories is None:
            if abs(node["threshold"]) == EDGE:
                return (f"{name} = ∞", f"{name} < ∞") if node["threshold"] > 0 else (f"{name} > −∞", f"{name} = −∞")
            return f"{name} > {node['threshold']:.10g}", f"{name} ≤ {node['threshold']:.10g}"
        if len(categories) == 2:
            return f"{name} = {categories[1]}", f"{name} = {categories[0]}"
        subset = [str(categories[code]) for code in self.tree.subsets[node["subset_start"] : node["subset_stop"]][::-1]]
        if len(subset) == 1:
            return f"{name} = {subset[0]}", f"{name} ≠ {subset[0]}"
        return f"{name} in {{{', '.join(subset)}}}", f"{name} not in {{{', '.join(subset)}}}"

    def prediction(self, index: int) -> list[str]:
        """What a node predicts, for the first few targets or the likeliest labels."""
        scores, outputs = self.tree.prototype(index), self.outputs
        if outputs.kind == "numbers":
            parts = [f"{name} = {value:.4g}" for name, value in zip(outputs.names, scores, strict=True)]
        elif outputs.kind == "label_sets":
            likely = [label for label in np.argsort(-scores, kind="stable") if scores[label] > 0.5]
            parts = [f"{outputs.names[label]} ({scores[label]:.0%})" for label in likely] or ["no label"]
        else:
            targets = zip(outputs.names, outputs.classes, (scores[block] for block in outputs.blocks), strict=True)
            parts = [f"{name} = {classes[own.argmax()]} ({own.max():.0%})" for name, classes, own in targets]
        return parts if len(parts) <= _MOST_NAMED else [*parts[:_MOST_NAMED], f"and {len(parts) - _MOST_NAMED} more"]

    def support(self, index: int) -> str:
        """The weight of a node's training rows."""
        node = self.tree.nodes[index]
        return f"{round(node['weight'], 1):.10g} rows, {round(node['labeled'], 1):.10g} labelled"
