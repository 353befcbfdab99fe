"""What `combine` says."""

from pathlib import Path

import pandas as pd

from fewlabel.core.errors import option
from fewlabel.labeling.combine import Combined
from fewlabel.labeling.unvoted import Classified
from fewlabel.labeling.votes import VoteTable
from fewlabel.methods.weak.base import MIN_CHECKED_VOTES, MIN_VOTES_PER_ITEM
from fewlabel.report.formatting import counted, listed

# More names of columns would fill the screen.
MAX_NAMED = 8


def describe_votes(table: VoteTable) -> list[str]:
    """How a table of votes was read."""
    votes = table.votes
    sentences = []
    if table.not_sources:
        sentences.append(f"Not read as sources: {_some(table.not_sources)}.")
    if table.vote_details:
        sentences.append(f"Not read as features, since an item's rows differ in them: {_some(table.vote_details)}.")
    if table.minus_one_abstains:
        sentences.append(f"-1 is read as no vote. If it is a class, name all classes with {option('classes')}.")

    size = f"{counted(len(votes.items), 'item')}, {counted(len(votes.sources), 'source')}"
    return [*sentences, f"{table.path.name}: {size}, and the classes {listed(votes.classes)}."]


def describe_combined(table: VoteTable, combined: Combined) -> list[str]:
    """What a reader of the table of sources and of the labels should know."""
    sentences = [*_describe_sources(combined), *_describe_gold(table, combined)]
    if combined.classified:
        sentences += _describe_classifier(combined.classified)
    if combined.n_unlabeled:
        sentences.append(f"Left without a label: {counted(combined.n_unlabeled, 'item')} with no vote.")
    return sentences


def describe_offer(table: VoteTable, path: Path, n_items: int) -> str:
    """How to use the labels file of random items that was just written."""
    return (
        f"To check the labels, fill in the column {table.answer_column} for the {counted(n_items, 'random item')} in "
        f"{path}, and run this command again with {option('labels', str(path))}."
    )


def describe_kept_offer(path: Path) -> str:
    """Why no labels file was written, where one of that name holds the user's work or is being read."""
    return (
        f"{path} stays as it is. Once it holds checked labels, give it as {option('labels')}; or write other items to "
        f"check with {option('ask', 'FILE')}."
    )


def _describe_sources(combined: Combined) -> list[str]:
    model = combined.model
    sentences = []
    if model.blocks_:
        sentences.append("Sources of one block agree more than the classes explain, so together they count as one.")
    if model.accuracies_.notna().all():
        return sentences

    needs = f"{MIN_CHECKED_VOTES} votes on items with a gold label"
    if model.cautious_:
        needs = f"The sources overlap in ways that the model cannot explain, so an accuracy needs {needs}."
    else:
        needs = f"An accuracy needs {needs}, or on items with {MIN_VOTES_PER_ITEM} or more independent votes."
    return [*sentences, f"Agreement is not accuracy: sources may agree and be wrong. {needs}"]


def _describe_gold(table: VoteTable, combined: Combined) -> list[str]:
    if not combined.n_gold:
        return ["Votes cannot show a mistake that the sources share, so the probabilities are rough."]

    kept = "1 gold label stays" if combined.n_gold == 1 else f"{combined.n_gold} gold labels stay"
    sentences = [f"{kept} as given."]
    if combined.n_fair < combined.n_gold:
        n_queried = combined.n_gold - combined.n_fair
        sentences.append(f"The model does not learn from the {n_queried} that a query picked: they are no fair sample.")
    elif combined.n_gold > 1:
        sentences = [f"{kept} as given, and correct the others' probabilities."]

    unvoted = set(table.gold[pd.notna(table.gold)]).difference(table.votes.classes.tolist())
    if unvoted:
        sentences.append(f"Check the spelling of {_some(sorted(map(str, unvoted)))}: no source votes for such a class.")
    return sentences


def _describe_classifier(classified: Classified) -> list[str]:
    features = _some(classified.features) if classified.features else ""
    match classified.why_none:
        case None:
            return [
                f"A classifier of {features} labels {counted(len(classified.rows), 'item')} with no vote. In "
                f"cross-validation it gives the votes' label {classified.agreement:.0%} of the time, and it may do "
                "worse on items that no source covers."
            ]
        case "no_skill":
            return [f"A classifier of {features} does not clearly predict the votes' labels, so it labels no item."]
        case "too_few_items":
            return [f"Too few items have a vote to train a classifier of {features}."]
        case "unreadable":
            return [f"No classifier was trained: {classified.error}."]
    return []


def _some(names: list[str]) -> str:
    """The first of many names, and the number of the others."""
    if len(names) > MAX_NAMED:
        names = [*names[: MAX_NAMED - 1], f"{len(names) - MAX_NAMED + 1:,} more"]
    return listed(names)
