"""A tree as a figure, growing from left to right so that long names and many leaves stay legible."""

import textwrap

from matplotlib.figure import Figure

from fewlabel.methods.trees.nodes import LEAF
from fewlabel.methods.trees.rules import Branch, TreeFormatter

_FONT_SIZE = 8
# In inches, for that font.
_CHARACTER_WIDTH = 0.068
_LINE_HEIGHT = 0.14
_LEVEL_GAP = 0.35
# In characters.
_CONDITION_WIDTH = 26
_LEAF_WIDTH = 48


def draw_tree(formatter: TreeFormatter, max_depth: int | None) -> Figure:
    """Draw each branch as a line under its condition. A branch that `max_depth` cuts short ends in a dashed box."""
    branches = list(formatter.branches(max_depth))
    nodes = formatter.tree.nodes
    conditions = {branch.node: textwrap.fill(branch.condition, _CONDITION_WIDTH, max_lines=4) for branch in branches}
    end_texts = {branch.node: _end_text(formatter, branch.node) for branch in branches if branch.is_end}

    # The ends are evenly spaced, and every other node lies midway between its children.
    level_edges = _level_edges(branches, conditions)
    most_breaks = max(text.count("\n") for text in [*conditions.values(), *end_texts.values()])
    spacing = _LINE_HEIGHT * (2 + most_breaks) + 0.05
    heights = {index: spacing * (order + 1) for order, index in enumerate(end_texts)}

    width = level_edges[-1] + max(map(_text_width, end_texts.values())) + _LEVEL_GAP
    height = spacing * (len(end_texts) + 0.7)
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()

    for index, depth, _, is_end in reversed(branches):
        left, right = level_edges[depth : depth + 2]
        if is_end:
            style = "solid" if nodes["column"][index] == LEAF else "dashed"
            box = {"boxstyle": "round", "facecolor": "#eaf2f8", "edgecolor": "#0072b2", "linestyle": style}
            axes.text(right, heights[index], end_texts[index], size=_FONT_SIZE, va="center", bbox=box, parse_math=False)
        else:
            child_heights = [heights[nodes["yes"][index] + side] for side in (0, 1)]
            heights[index] = sum(child_heights) / 2
            axes.plot([right, right], child_heights, color="0.4", linewidth=1)
        axes.plot([left, right], [heights[index]] * 2, color="0.4", linewidth=1)
        axes.text(left + 0.07, heights[index] - 0.03, conditions[index], size=_FONT_SIZE, va="bottom", parse_math=False)
    return figure


def _end_text(formatter: TreeFormatter, index: int) -> str:
    """The text in the box at the end of a branch."""
    prediction = textwrap.fill(", ".join(formatter.prediction(index)), _LEAF_WIDTH)
    return f"{prediction}\n{formatter.support(index)}"


def _level_edges(branches: list[Branch], conditions: dict[int, str]) -> list[float]:
    """The left edge of each level of the tree, and the right edge of the last. A level fits its widest condition."""
    edges = [0.1]
    for depth in range(1 + max(branch.depth for branch in branches)):
        widest = max(_text_width(conditions[branch.node]) for branch in branches if branch.depth == depth)
        edges.append(edges[-1] + _LEVEL_GAP + widest)
    return edges


def _text_width(text: str) -> float:
    return _CHARACTER_WIDTH * max(map(len, text.split("\n")))
