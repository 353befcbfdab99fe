"""The page of `fewlabel fill --report`."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fewlabel.report.figures import BLUE, GREY, ORANGE, STYLE, Figure, grid
from fewlabel.report.page import render
from fewlabel.report.words import listed

MAX_DOUBTS = 50


def advice_page(name: str, reading: Sequence[str], models: Sequence[Any], doubts: pd.DataFrame) -> str:
    """The findings of fitted automatic learners, how the table was read, and its doubtful labels."""
    with mpl.rc_context(STYLE):
        sections = [
            {
                "title": listed(model.outputs_.names),
                "paragraphs": model.explain(),
                "figures": [(figure.png(), figure.caption) for figure in _figures(model)],
            }
            for model in models
        ]
    shown = doubts.head(MAX_DOUBTS)
    return render("advice.html", name=name, reading=reading, sections=sections, doubts=shown, n_doubts=len(doubts))


def _figures(model: Any) -> list[Figure]:
    figures = []
    if np.isfinite(model.verdict_.gain):
        drawing, (ax,) = grid(1, height=0.4)
        _draw_gain(ax, model.verdict_)
        caption = f"The gain from the unlabelled rows, with its {model.verdict_.level:.0%} interval."
        figures.append(Figure("gain", caption, drawing))
    if model.candidates_["skill"].notna().any():
        drawing, (skills, weights) = grid(2, height=0.18 * len(model.candidates_), sharey=True)
        _draw_candidates(skills, weights, model.candidates_)
        caption = "Each candidate on labelled rows that it had not seen, and its share of the predictions."
        figures.append(Figure("candidates", caption, drawing))
    if len(model.calibration_):
        drawing, (ax,) = grid(1, height=2.2)
        _draw_calibration(ax, model.calibration_, has_intervals=model.outputs_.kind == "numbers")
        caption = "Stated against observed, on the labelled rows, with the number of cases behind each point."
        figures.append(Figure("calibration", caption, drawing))
    return figures


def _draw_gain(ax: Axes, verdict: Any) -> None:
    low, gain, high, worthwhile = 100 * np.array([verdict.low, verdict.gain, verdict.high, verdict.worthwhile])
    ax.errorbar(gain, 0, xerr=[[gain - low], [high - gain]], fmt="o", color=BLUE, markersize=5, capsize=3)
    ax.axvline(0, color="black", linewidth=0.8, label="No gain")
    ax.axvline(worthwhile, color=ORANGE, linestyle="--", label="A worthwhile gain")
    ax.set(yticks=[], xlabel="Points of skill")
    ax.spines["left"].set_visible(False)
    ax.figure.legend(loc="outside upper center", ncols=2)


def _draw_candidates(skills: Axes, weights: Axes, candidates: pd.DataFrame) -> None:
    candidates = candidates.sort_values("skill")
    for uses, colour, label in ((False, GREY, "Labelled rows only"), (True, BLUE, "Uses unlabelled rows")):
        own = (candidates["uses_unlabeled"] == uses).to_numpy()
        skills.barh(np.flatnonzero(own), 100 * candidates["skill"][own], color=colour, label=label)
        weights.barh(np.flatnonzero(own), 100 * candidates["weight"][own], color=colour)
    skills.axvline(0, color="black", linewidth=0.8)
    skills.set_yticks(range(len(candidates)), candidates.index)
    skills.set_xlabel("Skill (0 is guessing, 100 is perfect)")
    weights.set_xlabel("Weight in the blend (%)")
    skills.figure.legend(loc="outside upper center", ncols=2)


def _draw_calibration(ax: Axes, bins: pd.DataFrame, has_intervals: bool) -> None:
    ax.axline((0, 0), (1, 1), color=GREY, linewidth=0.8)
    ax.plot(bins["stated"], bins["observed"], "o", color=BLUE, markersize=4)
    for point in bins.itertuples():
        ax.annotate(
            f"{point.rows:.0f}",
            (point.stated, point.observed),
            (0, 4),
            textcoords="offset points",
            ha="center",
            fontsize=7,
        )
    stated, observed = (
        ("Interval's level", "Share of values inside") if has_intervals else ("Confidence", "Share right")
    )
    ax.set(xlim=(0, 1.05), ylim=(-0.03, 1.1), xlabel=stated, ylabel=observed)
