"""What `combine` says."""

from fewlabel.core.errors import option
from fewlabel.labeling.combine import Combined
from fewlabel.labeling.votes import VoteTable
from fewlabel.report.formatting import counted, listed

# Enough gold labels to correct the probabilities, and to score a model within about ten points.
N_GOLD = 50


def describe_votes(table: VoteTable) -> list[str]:
    """How a table of votes was read."""
    votes = table.votes
    sentences = []
    if table.not_sources:
        sentences.append(f"Not read as sources: {listed(table.not_sources)}.")
    if table.minus_one_abstains:
        sentences.append(f"-1 is read as no vote. If it is a class, name all classes with {option('classes')}.")

    size = f"{counted(len(votes.items), 'item')}, {counted(len(votes.sources), 'source')}"
    return [*sentences, f"{table.path.name}: {size}, and the classes {listed(votes.classes)}."]


def describe_combined(combined: Combined) -> list[str]:
    """What a reader of the sources' accuracies should know."""
    sentences = []
    if combined.model.blocks_:
        sentences.append("Sources of one block agree more than the classes explain, so together they count as one.")
    if combined.model.cautious_:
        sentences.append("The sources overlap in ways that the model cannot explain, so these accuracies are rough.")

    if combined.n_gold == 1:
        sentences.append("1 gold label stays as given.")
    elif combined.n_gold:
        sentences.append(f"{combined.n_gold} gold labels stay as given, and correct the others' probabilities.")
    else:
        sentences.append(
            "Votes cannot show a mistake that the sources share, so the probabilities are rough. "
            f"Label about {N_GOLD} items drawn at random, and name that column with {option('gold')}."
        )

    if combined.n_without_vote:
        sentences.append(f"Left without a label: {counted(combined.n_without_vote, 'item')} with no vote.")
    return sentences
