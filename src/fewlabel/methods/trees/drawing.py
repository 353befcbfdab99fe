"""A tree as a figure, growing from left to right so that long names and many leaves stay legible."""

import textwrap

from matplotlib.figure import Figure

from fewlabel.methods.trees.nodes import LEAF
from fewlabel.methods.trees.rules import TreeFormatter

# Inches, for a font of 8 points.
_CHARACTER, _LINE, _GAP = 0.068, 0.14, 0.35
_TEST_WIDTH, _LEAF_WIDTH = 26, 48


def draw_tree(formatter: TreeFormatter, max_depth: int | None) -> Figure:
    """Draw each branch as a line under its condition. A branch that `max_depth` cuts short ends in a dashed box."""
    branches, nodes = list(formatter.walk(max_depth)), formatter.tree.nodes
    conditions = {index: textwrap.fill(condition, _TEST_WIDTH, max_lines=4) for index, _, condition, _ in branches}
    ends = {
        index: f"{textwrap.fill(', '.join(formatter.prediction(index)), _LEAF_WIDTH)}\n{formatter.support(index)}"
        for index, _, _, is_end in branches
        if is_end
    }
    lefts = [0.1]
    for level in range(1 + max(depth for _, depth, _, _ in branches)):
        lefts.append(lefts[-1] + _GAP + max(_width(conditions[i]) for i, depth, _, _ in branches if depth == level))
    spacing = _LINE * (2 + max(text.count("\n") for text in [*conditions.values(), *ends.values()])) + 0.05
    heights = {index: spacing * (order + 1) for order, index in enumerate(ends)}

    width, height = lefts[-1] + max(map(_width, ends.values())) + _GAP, spacing * (len(ends) + 0.7)
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for index, depth, _, is_end in reversed(branches):
        left, right = lefts[depth : depth + 2]
        if is_end:
            style = "solid" if nodes["column"][index] == LEAF else "dashed"
            box = {"boxstyle": "round", "facecolor": "#eaf2f8", "edgecolor": "#0072b2", "linestyle": style}
            axes.text(right, heights[index], ends[index], size=8, va="center", bbox=box, parse_math=False)
        else:
            children = [heights[nodes["yes"][index] + offset] for offset in (0, 1)]
            heights[index] = sum(children) / 2
            axes.plot([right, right], children, color="0.4", linewidth=1)
        axes.plot([left, right], [heights[index]] * 2, color="0.4", linewidth=1)
        axes.text(left + 0.07, heights[index] - 0.03, conditions[index], size=8, va="bottom", parse_math=False)
    return figure


def _width(text: str) -> float:
    return _CHARACTER * max(map(len, text.split("\n")))
