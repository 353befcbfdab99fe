"""Gene network reconstruction: each round of GENERE beside Borda, TopK, one view and the best base method."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.report import pairs
from fewlabel.report.figures import Figure, curve_with_band, grid, legend_above
from fewlabel.report.formatting import counted, fixed, listed, metric_name, signed
from fewlabel.report.leaders import Contest
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import Table
from fewlabel.report.view import View
from fewlabel.report.views import summary

_HINDSIGHT = "Best base method (hindsight)"
# Baselines that are reported by a summary of their variants.
_SUMMARIES = {"TopK": ("median", "TopK (median over k)"), "Base-method": ("max", _HINDSIGHT)}


def _methods(results: Results) -> Results:
    """One score for each method."""
    scores, parts = results.scores.assign(n_labeled=0), []
    for method, own in scores.groupby("method", sort=False):
        if method in _SUMMARIES and (own["variant"] != "").any():
            how, name = _SUMMARIES[method]
            fits = own[own["variant"] != ""].groupby(["dataset", "setting", "metric", "repeat"], sort=False)
            parts.append(fits.head(1).assign(value=fits["value"].agg(how).to_numpy(), method=name, variant=""))
        else:
            parts.append(own[own["variant"] == ""])
    return replace(results, scores=pd.concat(parts))


def tables(results: Results) -> Iterator[Table]:
    """Datasets × methods, for each share of known links and each metric."""
    for table in summary.tables(_methods(results)):
        yield replace(table, name=table.name.replace("% ", "_percent_"))


def _auroc(results: Results) -> list[Panel]:
    return [panel for panel in _methods(results).panels() if panel.metric == "auroc"]


def contests(results: Results) -> Iterator[Contest]:
    """The methods that one can run without the true links, for each share of known links."""
    for panel in _auroc(results):
        usable = replace(panel, scores=panel.scores[panel.scores["method"] != _HINDSIGHT])
        yield Contest(f"Links, {panel.setting}", usable)


def findings(results: Results) -> Iterator[str]:
    """The first method's mean gain in AUROC over each other. The tables also give AUPRC."""
    for panel in _auroc(results):
        for origin, part in panel.by_origin():
            system, *others = part.labels
            gains = [
                f"{signed(test.mean_gain)} against {test.against}"
                + ("" if pd.isna(test.p) else f" ({pairs.evidence(test)})")
                for test in pairs.pair_tests(part, [(system, other) for other in others]).itertuples()
            ]
            if gains:
                means = part.means()
                yield (
                    f"{panel.setting.capitalize()}, {counted(len(means), f'{origin} network')}: {system} has a mean "
                    f"{metric_name(panel.metric)} of {fixed(means[system].mean())}; its gain is {listed(gains)}."
                )


def figures(results: Results) -> Iterator[Figure]:
    """One plot for each share of known links and each metric; real networks get a figure of their own."""
    methods = _methods(results)
    styles = line_styles(results, list(methods.ok["method"].unique()))
    rounds = results.ok.assign(round=pd.to_numeric(results.ok["variant"].str.extract(r"^round (\d+)$")[0])).dropna()
    for simulated, scores in methods.ok.groupby("simulated"):
        panels = list(scores.groupby(["setting", "metric"], sort=False))
        drawing, axes = grid(len(panels), height=1.7)
        for ax, ((setting, metric), panel) in zip(axes, panels, strict=True):
            own = rounds[
                (rounds["simulated"] == simulated) & (rounds["setting"] == setting) & (rounds["metric"] == metric)
            ]
            for method, mean in panel.groupby("method", sort=False)["value"].mean().items():
                curve = own[own["method"] == method].groupby(["round", "dataset"])["value"].mean().groupby("round")
                if len(curve) > 1:
                    curve_with_band(ax, curve.mean(), curve.sem(), label=method, zorder=3, **styles[method])
                else:
                    ax.axhline(mean, label=method, linestyle="--", color=styles[method]["color"])
            ax.set(title=setting.capitalize(), ylabel=metric_name(metric))
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend_above(drawing, columns=3)
        origin = "simulated" if simulated else "real"
        networks = counted(scores["dataset"].nunique(), f"{origin} network")
        drawing.supxlabel(f"Round ({networks})")
        yield Figure(
            f"rounds_{origin}",
            f"The mean over {networks} after each round, ± one standard error. Known links are not scored.",
            drawing,
        )


VIEW = View(
    question="Does combining methods find more links?",
    subject="Gene expression",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
