"""Gene network reconstruction: each round of GENERE beside Borda, TopK, one view and the best base method."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.core.protocol.significance import MIN_DATASETS, wilcoxon
from fewlabel.report.figures import Figure, grid, legend_above, line_styles
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.views import summary
from fewlabel.report.words import counted, listed, metric_name, p_value, signed

# Baselines that are reported by a summary of their variants.
_SUMMARIES = {"TopK": ("median", "TopK (median over k)"), "Base-method": ("max", "Best base method (hindsight)")}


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


def findings(results: Results) -> Iterator[str]:
    """The first method's mean gain in AUROC over each other. The tables also give AUPRC."""
    for panel in (panel for panel in _methods(results).panels() if panel.metric == "auroc"):
        for origin, part in panel.by_origin():
            system, *others = part.labels
            tests = {other: wilcoxon(part.gains(system, other).to_numpy()) for other in others}
            gains = [
                f"{signed(test.mean_gain)} against {other}"
                + (f" (p = {p_value(test.p)})" if test.n >= MIN_DATASETS else "")
                for other, test in tests.items()
            ]
            if gains:
                means = part.means()
                yield (
                    f"{panel.setting.capitalize()}, {counted(len(means), f'{origin} network')}: {system} has a mean "
                    f"{metric_name(panel.metric)} of {means[system].mean():.3f}; the difference is {listed(gains)}."
                ).replace("= <", "< ")


def figures(results: Results) -> Iterator[Figure]:
    """One plot for each share of known links and each metric; real networks get a figure of their own."""
    methods = _methods(results)
    styles = line_styles(list(methods.ok["method"].unique()))
    rounds = results.ok.assign(round=pd.to_numeric(results.ok["variant"].str.extract(r"^round (\d+)$")[0])).dropna()
    for simulated, scores in methods.ok.groupby("simulated"):
        panels = list(scores.groupby(["setting", "metric"], sort=False))
        drawing, axes = grid(len(panels), height=1.7)
        for ax, ((setting, metric), panel) in zip(axes, panels, strict=True):
            own = rounds[
                (rounds["simulated"] == simulated) & (rounds["setting"] == setting) & (rounds["metric"] == metric)
            ]
            for method, mean in panel.groupby("method", sort=False)["value"].mean().items():
                curve = own[own["method"] == method].groupby("round")["value"].mean()
                if len(curve) > 1:
                    ax.plot(curve, label=method, zorder=3, **styles[method])
                else:
                    ax.axhline(mean, label=method, linestyle="--", color=styles[method]["color"])
            ax.set(title=setting.capitalize(), ylabel=metric_name(metric))
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend_above(drawing, columns=3)
        origin = "simulated" if simulated else "real"
        networks = counted(scores["dataset"].nunique(), f"{origin} network")
        drawing.supxlabel(f"Round ({networks})")
        yield Figure(
            f"rounds_{origin}", f"The mean over {networks} after each round. Known links are not scored.", drawing
        )
