"""What `fill` found, in words: the answer in three lines, and then the details."""

from pathlib import Path

import numpy as np

from fewlabel.automatic import wording
from fewlabel.automatic.records import Estimate
from fewlabel.core.errors import option
from fewlabel.data.tables.schema import NOVEL, RANK
from fewlabel.labeling.fill import Filled, TargetFit
from fewlabel.labeling.table import LabelingTable
from fewlabel.report.formatting import counted, listed

MAX_NAMED = 5
N_RANDOM = 50


def headline(table: LabelingTable, filled: Filled, out: Path, report: Path | None) -> list[str]:
    """What was written, how good it is, and what to do next."""
    fits = filled.fits
    rows = (
        counted(len(filled.table), "new row")
        if table.new
        else counted((~table.known).any(axis=1).sum(), "unlabelled row")
    )
    done = []
    for verb, is_ranked in (("predicted", False), ("ranked", True)):
        if names := [name for fit in fits if fit.has_positives_only == is_ranked for name in fit.targets]:
            done.append(f"{listed(names)} {verb}")
    written = f"Wrote {listed(filter(None, [out, report]))}, with {', and '.join(done)} for {rows}."
    if n_novel := np.any([fit.answers.novel for fit in fits], axis=0).sum():
        written += f" {n_novel:,} of them {'is' if n_novel == 1 else 'are'} marked as unlike any labelled row."
    quality = " ".join(f"For {fit.title}: " * (len(fits) > 1) + _quality(fit) for fit in fits)
    return [written, quality, f"Next: {_next_step(table, filled)}."]


def _estimate(fit: TargetFit) -> Estimate:
    return fit.shift.estimate if fit.shift else fit.model.estimate_


def _quality(fit: TargetFit) -> str:
    estimate, rankings = _estimate(fit), list(getattr(fit.model, "rankings_", {}).values())
    if fit.has_positives_only:
        return wording.ranking_sentence(rankings[0]) + (
            f" But {fit.shift.cause}." if fit.shift and fit.shift.differs else ""
        )
    if not estimate.holds_for_all_rows:
        return f"No score can be stated: {estimate.reason or estimate.caveat}."
    if len(rankings) == 1 and fit.model.outputs_.width == 2:  # The likeliest class is nearly always the common one.
        return wording.ranking_sentence(rankings[0])
    verdict = fit.model.verdict_
    return wording.score_paragraph(estimate) + f" {wording.verdict_sentence(verdict)}" * (not verdict.reason)


def _next_step(table: LabelingTable, filled: Filled) -> str:
    if len(table.conflicts):
        return f"settle the {counted(len(table.conflicts), 'conflicting label')} below"
    for fit in filled.fits:
        if fit.has_positives_only:
            return f"check the rows with the lowest {fit.title}{RANK}, and label some that are of another class"
        if fit.shift and fit.shift.differs:
            check = f"check the units of {listed(fit.shift.columns[:MAX_NAMED])}, or " if fit.shift.columns else ""
            return f"{check}add the new rows to {table.path.name} and label some of them"
        if _estimate(fit).reason:
            return "label more rows; `fewlabel ask` picks them"
        if _estimate(fit).caveat:
            return (
                f"for a score that holds, label the rows of `fewlabel ask {option('strategy', 'random')} -n {N_RANDOM}`"
            )
    for name, ranking in (own for fit in filled.fits for own in getattr(fit.model, "rankings_", {}).items()):
        hunt = f"`fewlabel ask {option('find', ranking.classes[0])}`"
        return f"sort by {name}{RANK} to see the likeliest {wording.sought(ranking)} first, or label more with {hunt}"
    if len(filled.doubts):
        return f"check the {counted(len(filled.doubts), 'doubtful label')} below; `fewlabel ask` picks more to label"
    return "use the predictions, or improve them with the rows that `fewlabel ask` picks"


def details(fit: TargetFit, answer: list[str]) -> list[str]:
    """A model's findings, a paragraph each, less the score that the `answer` has stated."""
    return [paragraph for paragraph in _findings(fit) if paragraph not in answer[1]]


def _findings(fit: TargetFit) -> list[str]:
    model, said = fit.model, list(wording.paragraphs(fit.model.findings_, fit.shift).values())
    if len(clear := fit.importances.query("low > 0 and importance >= 0.005")[:MAX_NAMED]):
        named = listed([f"{name} ({100 * lost:.0f})" for name, lost in clear["importance"].items()])
        said.append(f"The columns that matter most, with the points of skill lost by shuffling each: {named}.")
    elif len(fit.importances):
        said.append("No single column can be shown to matter.")
    if fit.answers.novel.any():
        said.append(f"A row with yes in {fit.targets[0]}{NOVEL} is unlike any labelled one.")
    if fit.has_positives_only:
        return said
    bounds = fit.answers.high if fit.answers.confidence is None else fit.answers.confidence
    if not np.isfinite(np.asarray(bounds)).all():
        said.append("A confidence is left empty where there are too few labels to check it.")
    elif fit.answers.confidence is None:
        said.append(f"Each interval is made to hold the true value in {model.coverage:.0%} of rows.")
    return said
