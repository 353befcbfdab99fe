"""What `fill` says beyond its one screen, with `--verbose` and on its page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from fewlabel.automatic import wording
from fewlabel.core.errors import option
from fewlabel.data.tables.schema import CONFIDENCE, HIGH, LOW, NOVEL, PREDICTED, PROBABILITY, RANK
from fewlabel.labeling.findings import TargetFindings
from fewlabel.labeling.fits import TargetFit
from fewlabel.labeling.table import LabelingTable
from fewlabel.labeling.wording.reading import name_rows
from fewlabel.labeling.wording.screen import spell_error

# Topics of a model's findings that are told for each target, or with how the table was read.
TOLD_ELSEWHERE = ("score", "ranking", "models")


@dataclass(frozen=True)
class ListText:
    """The words around a list of rows. `rest` says where to find those that are not shown, if there are any."""

    heading: str
    explanation: str
    rest: str = ""


def describe_lists(table: LabelingTable, target: TargetFindings, n_shown: int) -> dict[str, ListText]:
    """The words for each list of rows, by its name in `TargetFindings`."""
    name = target.name
    texts = {}
    if target.ranking:
        explanation = f"Of the rows without a label, these are the likeliest to be {wording.sought(target.ranking)}."
        texts["likeliest"] = ListText("Top of the ranking", explanation)

    if target.is_numeric:
        least_certain = "These predictions have the widest intervals."
        doubtful = "Each of these labels lies far outside the interval that was predicted with it hidden."
    else:
        least_certain = "These predictions have the lowest confidence, so they are the likeliest to be wrong."
        doubtful = "With its label hidden, each of these rows was confidently given another. Either may be wrong."
    texts["least_certain"] = ListText("Least certain rows", least_certain)

    novel = "These rows are unlike any labelled one, so nothing has checked the model on such rows. Label a few."
    rest = f"All {len(target.novel):,} have yes in {name}{NOVEL}." if len(target.novel) > n_shown else ""
    texts["novel"] = ListText(f"Novel rows ({len(target.novel):,})", novel, rest)

    if table.new:
        doubtful += f" These rows are in {table.path.name}."
    rest = f"{option('verbose')} lists them all." if len(target.doubtful) > n_shown else ""
    texts["doubtful"] = ListText(f"Doubtful labels ({len(target.doubtful):,})", doubtful, rest)
    return texts


def describe_target(table: LabelingTable, target: TargetFindings) -> list[str]:
    """How good one target's predictions are, a paragraph a topic."""
    paragraphs = []
    if not target.has_positives_only:
        spell = partial(spell_error, table.schema.targets[target.name])
        paragraphs.append(wording.score_paragraph(target.estimate, spell_error=spell))
    if target.is_numeric and not target.estimate.why_none:
        paragraphs.append(
            "The typical error is the mean distance of a prediction from its label. RRMSE is the root mean squared "
            "error, divided by that of guessing."
        )
    if target.estimate.metric == "average_precision" and not target.estimate.why_none:
        paragraphs.append(
            "Average precision is 1 if the rows that have a label all get a higher probability of it than the others."
        )
    if target.ranking:
        paragraphs.append(wording.ranking_paragraph(target.ranking))
    return paragraphs


def describe_fit(fit: TargetFit) -> dict[str, str]:
    """What holds for all targets of one model, as a paragraph for each topic."""
    by_topic = wording.paragraphs(fit.model.findings_, fit.shift)
    by_topic["importance"] = wording.importance_paragraph(fit.importances)
    return {topic: text for topic, text in by_topic.items() if text and topic not in TOLD_ELSEWHERE}


def describe_columns(table: LabelingTable, target: TargetFindings, computed: Sequence[str]) -> dict[str, str]:
    """The meaning of each column that the output has for a target. `computed` are the names of all new columns."""
    meanings = {PREDICTED: _prediction_meaning(table, target), CONFIDENCE: _confidence_meaning(table, target)}
    if target.is_numeric:
        meanings[LOW] = "The interval's lower end."
        meanings[HIGH] = "The interval's upper end."
    if RANK in target.cells and target.ranking:
        meanings[RANK] = (
            f"1 for the row that is likeliest to be {wording.sought(target.ranking)}, 2 for the next, and so on."
        )
    if target.has_positives_only:
        meanings[NOVEL] = "Empty: with one class labelled, a row that is unlike the labelled ones simply ranks low."
    else:
        meanings[NOVEL] = (
            "yes if the row is unlike any labelled one. No labels could check the model on such rows, and the "
            f"{'interval' if target.is_numeric else 'confidence'} does not allow for that."
        )
    if any(name.startswith(target.name + PROBABILITY) for name in computed):
        meanings[PROBABILITY + "…"] = "The probability of the class or label that ends the column's name."
    return {target.name + suffix: meaning for suffix, meaning in meanings.items()}


def doubtful_labels(table: LabelingTable, target: TargetFindings) -> pd.DataFrame:
    """A target's doubtful labels beside their predictions, the most doubtful first."""
    rows = target.doubtful
    cells = target.training_cells.iloc[rows]
    columns = {
        "row": name_rows(table, rows),
        "label": table.parser[target.name].cells.iloc[rows].to_numpy(),
        "predicted": cells[PREDICTED].to_numpy(),
        "interval" if target.is_numeric else "confidence": cells[CONFIDENCE].to_numpy(),
    }
    return pd.DataFrame(columns)


def _prediction_meaning(table: LabelingTable, target: TargetFindings) -> str:
    if target.has_positives_only:
        return "Empty: all labels are of one class, so rows are only ranked."
    if target.name in table.listed:
        return "The likeliest labels, written as in your cells."
    return "The predicted value." if target.is_numeric else "The likeliest class, spelt as in your labels."


def _confidence_meaning(table: LabelingTable, target: TargetFindings) -> str:
    if target.has_positives_only:
        return "Empty, as the prediction is."
    if target.cells[CONFIDENCE].isna().all():
        return "Empty: there are too few labels to check it."
    if target.is_numeric:
        return f"An interval that is made to hold the true value in {target.fit.model.coverage:.0%} of rows."
    if target.vote_ceiling is not None:
        return (
            "The chance that the votes would give this class, but no more than their own mean probability of "
            f"{target.vote_ceiling:.0%}. No gold labels have checked it."
        )
    whole = "every label of the prediction" if target.name in table.listed else "the prediction"
    return f"The chance that {whole} is right, from 0 to 1."
