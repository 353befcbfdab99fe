"""The automatic learners against the other methods, and their verdicts and estimates against the truth.

Gains are in points, which are hundredths of the score.
"""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from fewlabel.report.figures import BLUE, GREY, VERMILION, Figure, grid, legend_above
from fewlabel.report.formatting import counted, listed, metric_name, signed
from fewlabel.report.leaders import task_contests
from fewlabel.report.panel import SPLIT_COLUMNS
from fewlabel.report.results import Results
from fewlabel.report.view import View

# The colour and the marker of each verdict on the unlabelled rows.
VERDICT_MARKS = {"help": (BLUE, "o"), "cannot tell": (GREY, "s"), "do not help": (VERMILION, "v")}


def _fits_and_gains(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Join each automatic fit's own verdict and estimate with its true score, and with its gains over the others.

    The first frame has a row for each fit, with its `verdict`, its `estimate` of its score, and the true score in
    `value`. The second repeats that row for each other method (`label_other`), with the `gain` over it.
    """
    statements = results.plot_data("said").rename(columns={"metric": "estimated_metric"})
    scores = pd.concat(panel.scores.assign(sign=panel.sign) for panel in results.leading_panels())
    fits = statements.merge(scores, on=[*SPLIT_COLUMNS, "method"])

    others = scores.loc[~scores["method"].isin(statements["method"]), [*SPLIT_COLUMNS, "label", "value"]]
    pairs = fits.merge(others, on=SPLIT_COLUMNS, suffixes=("", "_other"))
    return fits, pairs.assign(gain=100 * pairs["sign"] * (pairs["value"] - pairs["value_other"]))


def _with_comparable_estimate(fits: pd.DataFrame) -> pd.DataFrame:
    """The fits whose estimate is of the study's metric. For skewed targets, it is of another."""
    return fits[fits["estimated_metric"] == fits["metric"]].dropna(subset="estimate")


def findings(results: Results) -> Iterator[str]:
    """Sentences on the mean gains, on what each verdict was worth, and on how often the estimate held the score."""
    fits, gains = _fits_and_gains(results)
    for (method, metric, simulated), rows in gains.groupby(["label", "metric", "simulated"], sort=False):
        by_dataset = rows.groupby(["label_other", "rows_of"], sort=False)["gain"].mean()
        clauses = [_gain_clause(other, gain) for other, gain in by_dataset.groupby("label_other", sort=False)]
        datasets = counted(rows["rows_of"].nunique(), "simulated dataset" if simulated else "dataset")
        yield f"In mean {metric_name(str(metric))} on {datasets} (untested), {method} gains {listed(clauses)}."

    over_twin = gains[gains["label_other"] == gains["twin"]]
    clauses = [
        f"{signed(gain.mean(), 1)} points after “{verdict}” ({counted(len(gain), 'fit')})"
        for verdict, gain in over_twin.groupby("verdict")["gain"]
    ]
    if clauses:
        yield f"By the verdict on the unlabelled rows, their mean gain was {listed(clauses)}."

    estimated = _with_comparable_estimate(fits)
    if len(estimated):
        n_held = estimated["value"].between(estimated["low"], estimated["high"]).sum()
        yield f"The 90% interval of its own estimate held the score in {n_held} of {counted(len(estimated), 'fit')}."


def _gain_clause(other: str, gains: pd.Series) -> str:
    """The mean of the datasets' gains over another method, and on how many the learner is clearly behind."""
    clause = f"{signed(gains.mean(), 1)} points over {other}"
    n_behind = (gains < -1).sum()
    if n_behind:
        clause += f" (it is more than 1 point behind on {n_behind})"
    return clause


def figures(results: Results) -> Iterator[Figure]:
    """One figure: a plot of each fit's gain over each other method, and one of its estimate against its score."""
    fits, gains = _fits_and_gains(results)
    datasets = list(fits["dataset"].unique())
    by_other = gains.groupby("label_other", sort=False)
    drawing, (*gain_axes, estimate_ax) = grid(len(by_other) + 1, height=max(1.8, 0.13 * len(datasets)), min_width=1.7)

    for ax, (other, rows) in zip(gain_axes, by_other, strict=True):
        ax.axvline(0, color="black", linewidth=0.6)
        _draw_by_verdict(ax, rows["gain"], rows["dataset"].map(datasets.index), rows["verdict"])
        ax.set_yticks(range(len(datasets)), [results.dataset_name(dataset) for dataset in datasets])
        ax.tick_params(labelleft=ax.get_position().x0 == gain_axes[0].get_position().x0)
        ax.set(xlabel=f"Gain in points over\n{other}", ylim=(len(datasets) - 0.5, -0.5))
        ax.grid(axis="y", linewidth=0.3)

    estimated = _with_comparable_estimate(fits)
    _draw_by_verdict(estimate_ax, estimated["estimate"], estimated["value"], estimated["verdict"])
    centre = estimated["value"].mean() if len(estimated) else 0  # The diagonal's anchor widens the axes' limits.
    estimate_ax.axline((centre, centre), slope=1, color="black", linewidth=0.6)
    estimate_ax.set(xlabel="Own estimate", ylabel="True score")

    legend_above(drawing)
    caption = (
        f"A mark for each fit of the automatic learner, by its verdict on the unlabelled rows ({results.main_setting} "
        "setting). A point is 0.01 of accuracy, average precision or RRMSE, and further right is better. The last "
        "panel leaves out the fits that estimated another score, for a rare class or a skewed target."
    )
    yield Figure("gains", caption, drawing)


def _draw_by_verdict(ax: Axes, x: pd.Series, y: pd.Series, verdicts: pd.Series) -> None:
    """Draw a point for each fit, with the mark of its verdict."""
    for verdict, (colour, marker) in VERDICT_MARKS.items():
        has_verdict = verdicts == verdict
        if has_verdict.any():
            ax.plot(x[has_verdict], y[has_verdict], marker, color=colour, alpha=0.8, label=f"Verdict: {verdict}")


VIEW = View(
    question="Can the automatic learner be trusted?", findings=findings, figures=figures, contests=task_contests
)
