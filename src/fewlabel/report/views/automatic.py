"""The automatic learners against the other methods, and their verdicts and estimates against the truth."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from fewlabel.report.figures import BLUE, GREY, VERMILION, Figure, grid, legend_above
from fewlabel.report.formatting import counted, listed, metric_name, signed
from fewlabel.report.leaders import contests
from fewlabel.report.results import Results
from fewlabel.report.view import View

FIT = ["dataset", "n_labeled", "repeat"]
VERDICTS = {"help": (BLUE, "o"), "cannot tell": (GREY, "s"), "do not help": (VERMILION, "v")}


def _fits(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each automatic fit: what it said and scored; and its gain over each other method, in points."""
    said = results.plot_data("said").rename(columns={"metric": "estimated_metric"})
    scores = pd.concat(panel.scores.assign(sign=panel.sign) for panel in results.leading_panels())
    fits = said.merge(scores, on=[*FIT, "method"])
    others = scores.loc[~scores["method"].isin(said["method"]), [*FIT, "label", "value"]]
    pairs = fits.merge(others, on=FIT, suffixes=("", "_other"))
    return fits, pairs.assign(gain=100 * pairs["sign"] * (pairs["value"] - pairs["value_other"]))


def _comparable(fits: pd.DataFrame) -> pd.DataFrame:
    """The fits whose estimate is of the study's metric. Rare classes and skewed targets have their own."""
    return fits[fits["estimated_metric"] == fits["metric"]].dropna(subset="estimate")


def findings(results: Results) -> Iterator[str]:
    """The mean gains, what each verdict was worth, and how often the estimate's interval held the score."""
    fits, pairs = _fits(results)
    for (method, metric, simulated), own in pairs.groupby(["label", "metric", "simulated"], sort=False):
        gains = own.groupby(["label_other", "rows_of"], sort=False)["gain"].mean()
        parts = [
            f"{signed(gain.mean(), 1)} points over {other}"
            + (f" (it is more than 1 point behind on {(gain < -1).sum()})" if (gain < -1).any() else "")
            for other, gain in gains.groupby("label_other", sort=False)
        ]
        datasets = counted(own["rows_of"].nunique(), "simulated dataset" if simulated else "dataset")
        yield f"In mean {metric_name(str(metric))} on {datasets} (untested), {method} gains {listed(parts)}."
    by_verdict = pairs[pairs["label_other"] == pairs["twin"]].groupby("verdict")["gain"]
    if by_verdict.ngroups:
        parts = [
            f"{signed(own.mean(), 1)} points after “{said}” ({counted(len(own), 'fit')})" for said, own in by_verdict
        ]
        yield f"By the verdict on the unlabelled rows, their mean gain was {listed(parts)}."
    if len(estimated := _comparable(fits)):
        held = estimated["value"].between(estimated["low"], estimated["high"]).sum()
        yield f"The 90% interval of its own estimate held the score in {held} of {counted(len(estimated), 'fit')}."


def figures(results: Results) -> Iterator[Figure]:
    """Each fit's gain over each other method, and its estimate of its score."""
    fits, pairs = _fits(results)
    datasets, others = list(fits["dataset"].unique()), list(pairs.groupby("label_other", sort=False))
    drawing, axes = grid(len(others) + 1, height=max(1.8, 0.13 * len(datasets)))
    for ax, (other, own) in zip(axes, others, strict=False):
        ax.axvline(0, color="black", linewidth=0.6)
        _dots(ax, own, own["gain"], own["dataset"].map(datasets.index))
        ax.set_yticks(
            range(len(datasets)), [*map(results.dataset_name, datasets)] if ax is axes[0] else [""] * len(datasets)
        )
        ax.set(xlabel=f"Gain in points over\n{other}", ylim=(len(datasets) - 0.5, -0.5))
        ax.grid(axis="y", linewidth=0.3)
    estimated = _comparable(fits)
    _dots(axes[-1], estimated, estimated["estimate"], estimated["value"])
    axes[-1].axline((estimated["value"].mean(),) * 2 if len(estimated) else (0, 0), slope=1, color="black", lw=0.6)
    axes[-1].set(xlabel="Own estimate", ylabel="True score")
    legend_above(drawing)
    caption = (
        f"A mark for each fit of the automatic learner, by its verdict on the unlabelled rows ({results.main_setting} "
        "setting). A point is 0.01 of accuracy, average precision or RRMSE, and further right is better. The last "
        "panel leaves out the fits that estimated another score, for a rare class or a skewed target."
    )
    yield Figure("gains", caption, drawing)


def _dots(ax: Axes, fits: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    for verdict, (colour, marker) in VERDICTS.items():
        if (own := fits["verdict"] == verdict).any():
            ax.plot(x[own], y[own], marker, color=colour, alpha=0.8, label=f"Verdict: {verdict}")


VIEW = View(question="Can the automatic learner be trusted?", findings=findings, figures=figures, contests=contests)
