"""Each family's gain over its twins, as other experiments scored it, against the smoothness of the datasets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.protocol.significance import MIN_DATASETS, Interval, rank_correlation
from fewlabel.report.figures import BLUE, Figure, grid
from fewlabel.report.formatting import counted, fixed, listed, marked, metric_name, signed
from fewlabel.report.intervals import CAVEAT, interval_text, verdicts
from fewlabel.report.pairs import TOO_FEW, pooled_panels
from fewlabel.report.panel import TOGETHER, Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

METHOD = (
    f"Spearman's correlations across datasets, with 95% bootstrap intervals. {CAVEAT} "
    "A gain or a score counts as higher when it is better."
)


@dataclass(frozen=True)
class Relation:
    """One family in one metric. `points` has each dataset's `smoothness`, `gain` and `twin` score."""

    family: str
    methods: list[str]
    panel: Panel
    origin: str
    points: pd.DataFrame

    @property
    def name(self) -> str:
        """Such as `Forests (accuracy)`."""
        return marked(f"{self.family} ({metric_name(self.panel.metric)})", self.origin == "simulated")

    @property
    def where(self) -> dict[str, str]:
        """The columns that tell it from the others in a CSV file."""
        return {
            "family": self.family,
            "origin": self.origin,
            "setting": self.panel.setting,
            "metric": self.panel.metric,
        }

    @property
    def has_enough(self) -> bool:
        """Whether there are enough datasets for an interval."""
        return len(self.points) >= MIN_DATASETS

    @cached_property
    def correlations(self) -> dict[str, Interval]:
        """Of smoothness with the `gain`, with the `twin` score, and with the gain at equal twin score (`partial`)."""
        smoothness, gain, twin = (self.points[column] for column in ("smoothness", "gain", "twin"))
        return {
            "gain": rank_correlation(smoothness, gain),
            "twin": rank_correlation(smoothness, twin),
            "partial": rank_correlation(smoothness, gain, given=twin),
        }


def relations(results: Results) -> Iterator[Relation]:
    """Each family in each metric, on the measured datasets that its experiment scored."""
    measured = results.ok.groupby("dataset").agg(smoothness=("value", "mean"), rows_of=("rows_of", "first"))
    members = results.plot_data("families").drop(columns="dataset").drop_duplicates().astype(str)
    for (family, experiment), own in members.groupby(["family", "experiment"], sort=False):
        source, methods = _source(results, experiment), list(own["method"])
        known = dict(source.scores.loc[source.scores["twin"] != "", ["method", "twin"]].to_numpy())
        for method in methods:
            if method not in known:
                raise InputError(nearest(f"method with a twin in {experiment}", method, known))
        twins = [known[method] for method in methods]
        scores = source.ok[source.ok["label"].isin(methods + twins) & source.ok["dataset"].isin(measured.index)]
        for origin, panel in pooled_panels(scores):
            if panel.setting == source.main_setting and set(panel.labels) == {*methods, *twins}:
                # Each dataset has its own smoothness, so those that share rows are averaged only after the join.
                means = replace(panel, scores=panel.scores.assign(rows_of=panel.scores["dataset"])).means()
                twin = means[twins].mean(axis=1)
                each = pd.DataFrame({"gain": means[methods].mean(axis=1) - twin, "twin": twin}).join(measured)
                groups = each.assign(dataset=each.index).groupby("rows_of")
                points = groups[["smoothness", "gain", "twin"]].mean().set_axis(groups["dataset"].agg(TOGETHER.join))
                if len(points):
                    yield Relation(family, methods, panel, origin, points)


def _source(results: Results, experiment: str) -> Results:
    if experiment not in results.others:
        raise InputError(nearest("experiment", experiment, results.others))
    return results.others[experiment]


def _finding(tested: list[Relation], key: str, opening: str) -> str:
    intervals = {relation.name: relation.correlations[key] for relation in tested}
    verdict = verdicts(intervals, "the gain is larger for", "the gain is smaller for", "no relation is shown for")
    details = []
    for relation in tested:
        texts = {name: interval_text(interval, 2) for name, interval in relation.correlations.items()}
        twin = f" Smoothness and the twin's score: {texts['twin']}." if key == "partial" else ""
        details.append(f"{relation.name}, on {counted(len(relation.points), 'dataset')}: ρ = {texts[key]}.{twin}")
    return "\n".join([f"{opening} {verdict}.", *details, METHOD])


def findings(results: Results) -> Iterator[str]:
    """Whose gain goes with smoothness, before and after allowing for how well the twin does."""
    every = list(relations(results))
    if tested := [relation for relation in every if relation.has_enough]:
        yield _finding(tested, "gain", "As smoothness rises,")
        yield _finding(tested, "partial", "Allowing for the twin's own score, as smoothness rises,")
    if untested := [relation.name for relation in every if not relation.has_enough]:
        yield f"There are {TOO_FEW} to relate smoothness to the gain of {listed(untested)}: it takes {MIN_DATASETS}."
    if absent := set(results.plot_data("families")["family"].astype(str)) - {relation.family for relation in every}:
        yield f"No measured dataset has scores for all methods of {listed(sorted(absent))}."


def tables(results: Results) -> Iterator[Table]:
    """The correlations, and the points behind them."""
    if every := list(relations(results)):
        yield _correlations(every)
        yield _points(every)


def _correlations(every: list[Relation]) -> Table:
    data, rows = [], []
    for relation in every:
        found = relation.correlations if relation.has_enough else {}
        numbers = {**relation.where, "methods": ", ".join(relation.methods), "datasets": len(relation.points)}
        for key, interval in found.items():
            numbers |= interval.columns(f"rho_{key}")
        data.append(numbers)
        cells = [interval_text(interval, 2) for interval in found.values()] or [TOO_FEW, "", ""]
        rows.append([relation.name, str(len(relation.points)), *cells])
    header = ["Family", "Datasets", "With the gain", "With the twin's score", "With the gain, allowing for that score"]
    members = "; ".join(dict.fromkeys(f"{relation.family}: {listed(relation.methods)}" for relation in every))
    caption = f"What smoothness goes with. {METHOD} Bold intervals leave out zero. {members}."
    return Table("smoothness", caption, pd.DataFrame(data), header, [("", rows)])


def _points(every: list[Relation]) -> Table:
    data, sections = [], []
    for relation in every:
        points = relation.points.assign(twin=relation.panel.sign * relation.points["twin"])
        data.append(points.reset_index().assign(**relation.where))
        rows = [[name, signed(value, 2), signed(gain), fixed(twin)] for name, value, gain, twin in points.itertuples()]
        sections.append((relation.name, rows))
    caption = (
        "Each dataset's smoothness (0 by chance, 1 if neighbours always agree). A positive gain is an improvement."
    )
    header = ["Dataset", "Smoothness", "Gain", "Twin's score"]
    return Table("datasets", caption, pd.concat(data), header, sections, folded=True)


def figures(results: Results) -> Iterator[Figure]:
    """A scatter plot for each family."""
    every = list(relations(results))
    if not every:
        return
    drawing, axes = grid(len(every), columns=3, height=1.7, sharex=True)
    for ax, relation in zip(axes, every, strict=True):
        ax.axhline(0, color="black", linewidth=0.6)
        ax.plot(relation.points["smoothness"], relation.points["gain"], "o", color=BLUE)
        correlation = f"ρ = {interval_text(relation.correlations['gain'], 2)}" if relation.has_enough else TOO_FEW
        ax.set_title(f"{relation.name}\n{correlation}")
        ax.yaxis.set_major_locator(MaxNLocator(4))
        ax.tick_params(labelbottom=True)
    drawing.supxlabel("Smoothness: how far neighbours share their label (0 by chance, 1 always)")
    drawing.supylabel("Gain over the twin")
    caption = f"A point is a dataset; above zero, its unlabelled rows help. Each panel has its own scale. {METHOD}"
    yield Figure("smoothness", caption, drawing)


VIEW = View(
    question="Does the gain depend on how smooth the labels are?",
    subject="Tables",
    findings=findings,
    tables=tables,
    figures=figures,
)
