"""The page of `fewlabel fill --report`."""

from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fewlabel.report.figures import BLUE, GREY, ORANGE, STYLE, Figure, grid
from fewlabel.report.templating import render

MAX_DOUBTS = 50
MAX_CLASSES = 100
MAX_CONFUSED = 30
MAX_COLUMNS = 15


def advice_page(
    name: str,
    answer: Sequence[str],
    fits: Sequence[tuple[Any, list[str]]],
    doubts: pd.DataFrame,
    conflicts: pd.DataFrame,
    reading: Sequence[str],
) -> str:
    """The `answer`, each fit of `fill` with its findings, the labels to look at again, and how the table was read."""
    with mpl.rc_context(STYLE):
        sections = [
            {
                "title": fit.title,
                "paragraphs": paragraphs,
                "tables": list(_tables(fit)),
                "figures": [(figure.png(), figure.caption) for figure in _figures(fit)],
            }
            for fit, paragraphs in fits
        ]
    lists = {"doubts": doubts.head(MAX_DOUBTS), "n_doubts": len(doubts), "conflicts": conflicts}
    return render("advice.html", name=name, answer=answer, sections=sections, reading=reading, **lists)


def _tables(fit: Any) -> Iterator[tuple[str, pd.DataFrame]]:
    """Captions, and tables of text."""
    model, outputs = fit.model, fit.model.outputs_
    if outputs.kind == "numbers" or fit.has_positives_only:
        return
    scores = model.class_scores(fit.answers if fit.shift else None)
    shown = scores.nlargest(MAX_CLASSES, "labels") if len(scores) > MAX_CLASSES else scores
    shares = {name: shown[name].map("{:.0%}".format, "ignore") for name in ("recall", "precision", "auroc")}
    shown = shown.assign(**shares, expected=shown["expected"].round().astype(int)).fillna("").reset_index()
    shown = shown.drop(columns="class" if outputs.kind == "label_sets" else ["target"] * outputs.is_vector)
    caption = (
        "Recall is the share of a class's labels that are found, and precision the share of its predictions that are "
        "right, each with the row's label hidden. AUROC is the chance that a row of the class ranks above another. "
        f"The last two columns count the {'new' if fit.shift else 'unlabelled'} rows that got the class, and sum their "
        "probabilities of it, which is the better guess at its size."
    )
    yield caption, shown.rename(columns={"auroc": "AUROC"})


def _figures(fit: Any) -> list[Figure]:
    model, figures = fit.model, []
    if len(importances := fit.importances[:MAX_COLUMNS]):
        drawing, (ax,) = grid(1, height=0.3 + 0.18 * len(importances))
        _draw_importances(ax, importances)
        caption = (
            "Which columns matter: the skill lost on hidden labels when one is shuffled, with its 90% interval. "
            "It is grey if that reaches 0. Columns that can stand in for each other all look small."
        )
        figures.append(Figure("importances", caption, drawing))
    for name, classes in zip(model.outputs_.names, model.outputs_.classes, strict=False):
        if model.outputs_.kind == "classes" and 1 < len(classes) <= MAX_CONFUSED and not model.estimate_.why_none:
            drawing, (ax,) = grid(1, height=1 + 0.2 * len(classes))
            _draw_confusion(ax, model.confusion_matrix(name))
            caption = f"The confusion matrix of {name}: the labelled rows, each predicted with its label hidden."
            figures.append(Figure("confusion", caption, drawing))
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


def _as_text(names: pd.Index) -> list[str]:
    """A user's names as tick labels, in which a dollar sign would start a formula."""
    texts = (text if len(text) <= 70 else text[:69] + "…" for text in map(str, names))
    return [text.replace("$", r"\$") for text in texts]


def _draw_importances(ax: Axes, importances: pd.DataFrame) -> None:
    points, rows = 100 * importances, np.arange(len(importances))
    colours = [BLUE if low > 0 else GREY for low in points["low"]]
    ax.barh(rows, points["importance"], xerr=points["high"] - points["importance"], color=colours, error_kw={"lw": 0.8})
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_yticks(rows, _as_text(importances.index))
    ax.set(xlabel="Points of skill", ylim=(len(rows) - 0.4, -0.6))


def _draw_confusion(ax: Axes, counts: pd.DataFrame) -> None:
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts.to_numpy()):
        colour = "white" if shares[row, column] > 0.55 else "black"
        ax.text(column, row, str(count or ""), ha="center", va="center", color=colour, fontsize=7)
    names, slanted = _as_text(counts.index), dict[str, Any](rotation=45, ha="right", rotation_mode="anchor")
    ax.set_xticks(range(len(counts)), names, **(slanted if max(map(len, names)) > 3 else {}))
    ax.set_yticks(range(len(counts)), names)
    ax.set(xlabel="Predicted", ylabel="Label")
    ax.grid(visible=False)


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
