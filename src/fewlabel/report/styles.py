"""How each method is drawn: alike in every figure of a study, and unlike the methods beside it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.report.figures import BLACK, LINE_COLOURS, MARKERS
from fewlabel.report.results import Results, labels_of

COLOURS = [*(colour for colour in LINE_COLOURS if colour != BLACK), "#8C510A", "#542788", "#999933", "#882255"]
TWIN = {"linestyle": "--", "markerfacecolor": "white"}


def line_styles(
    results: Results, labels: Sequence[str], twins: Mapping[str, str] | None = None
) -> dict[str, dict[str, Any]]:
    """A twin is dashed and hollow, in the colour of its first method, or black if all here share it."""
    twins, looks = twins or {}, _looks(results, labels)
    methods_of = {twin: [label for label in twins if twins[label] == twin] for twin in twins.values()}
    styles: dict[str, dict[str, Any]] = {}
    for label in labels:
        if label == CONSTANT:
            styles[label] = {"color": "#777777", "linestyle": ":", "marker": ""}
        elif label not in methods_of:
            styles[label] = dict(looks[label])
        elif label in twins or len(methods_of[label]) == len(twins) > 1:
            styles[label] = looks[label] | TWIN | {"color": BLACK}
        else:
            styles[label] = looks[methods_of[label][0]] | TWIN
    return styles


def _looks(results: Results, labels: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each method in turn takes the colour and the marker that those beside it use least, small experiments first."""
    study = (results.others or {results.name: results}).values()
    groups = [set(labels_of(own.scores[["method", "variant"]].drop_duplicates())) - {CONSTANT} for own in study]
    twins = {twin for own in study for twin in own.scores["twin"].unique()}
    known = dict.fromkeys(label for own in study for label in own.ok["label"].unique())
    groups.append(set(labels) if set(labels) - set(known) else set())  # A view may make labels of its own.
    looks: dict[str, dict[str, Any]] = {}
    for label in sorted(dict.fromkeys([*known, *labels]), key=twins.__contains__):
        use: Counter = Counter()
        for group in (group for group in groups if label in group):
            for other in sorted(group & looks.keys()):
                look = looks[other]
                use.update({look["color"]: 1 / len(group), look["marker"]: 1 / len(group), tuple(look.values()): 100})
        colour = min(COLOURS, key=use.__getitem__)
        looks[label] = {"color": colour, "marker": min(MARKERS, key=lambda marker: use[marker] + use[colour, marker])}
    return looks
