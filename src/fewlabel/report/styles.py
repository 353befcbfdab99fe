"""How each method is drawn: alike in every figure of a study, and unlike the methods beside it.

A method's twin is the same method without unlabelled rows.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.report.figures import BLACK, LINE_COLOURS, MARKERS, LineStyle
from fewlabel.report.results import Results, labels_of

# Black is kept for a twin that several methods share. Four darker colours extend the palette.
METHOD_COLOURS = [*(colour for colour in LINE_COLOURS if colour != BLACK), "#8C510A", "#542788", "#999933", "#882255"]
TWIN_STYLE: LineStyle = {"linestyle": "--", "markerfacecolor": "white"}
CONSTANT_STYLE: LineStyle = {"color": "#777777", "linestyle": ":", "marker": ""}
# The cost of having both the colour and the marker of a method in the same experiment. Sharing one of the two costs
# at most 1, so this is the last resort.
_COST_OF_SAME_LOOK = 100


def line_styles(
    results: Results, labels: Sequence[str], twins: Mapping[str, str] | None = None
) -> dict[str, LineStyle]:
    """The line style of each of the `labels` in one figure. `twins` gives the twin of each method that has one.

    A twin is dashed and hollow, in the colour of its first method. It is black if all methods share it, or if it has
    a twin itself.
    """
    twins = twins or {}
    looks = _colours_and_markers(results, labels)

    styles = {}
    for label in labels:
        its_methods = [method for method, twin in twins.items() if twin == label]
        is_shared_by_all = len(twins) > 1 and len(its_methods) == len(twins)
        if label == CONSTANT:
            styles[label] = dict(CONSTANT_STYLE)
        elif not its_methods:
            styles[label] = dict(looks[label])
        elif is_shared_by_all or label in twins:
            styles[label] = looks[label] | TWIN_STYLE | {"color": BLACK}
        else:
            styles[label] = looks[its_methods[0]] | TWIN_STYLE
    return styles


def _colours_and_markers(results: Results, labels: Sequence[str]) -> dict[str, LineStyle]:
    """A colour and a marker for every method of the study, and for the `labels`. Twins choose last."""
    experiments = list(results.others.values()) if results.others else [results]
    groups = []  # The methods that may be drawn together.
    twins: set[str] = set()
    scored_labels: list[str] = []
    for experiment in experiments:
        methods = experiment.scores[["method", "variant"]].drop_duplicates()
        groups.append(set(labels_of(methods)) - {CONSTANT})
        twins.update(experiment.scores["twin"].unique())
        scored_labels.extend(experiment.ok["label"].unique())
    if not set(labels) <= set(scored_labels):  # A view may make labels of its own.
        groups.append(set(labels))

    all_labels = dict.fromkeys([*scored_labels, *labels])
    looks: dict[str, LineStyle] = {}
    for label in sorted(all_labels, key=lambda label: label in twins):
        looks[label] = _least_used_look([group for group in groups if label in group], looks)
    return looks


def _least_used_look(groups: list[set[str]], taken: Mapping[str, LineStyle]) -> LineStyle:
    """The colour and the marker that the methods of these groups have `taken` least. Small groups weigh most."""
    cost: Counter = Counter()
    for group in groups:
        for label in sorted(group & taken.keys()):
            colour = taken[label]["color"]
            marker = taken[label]["marker"]
            cost.update({colour: 1 / len(group), marker: 1 / len(group), (colour, marker): _COST_OF_SAME_LOOK})

    best_colour = min(METHOD_COLOURS, key=lambda colour: cost[colour])
    best_marker = min(MARKERS, key=lambda marker: cost[marker] + cost[best_colour, marker])
    return {"color": best_colour, "marker": best_marker}
