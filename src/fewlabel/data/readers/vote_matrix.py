"""A matrix of votes with the items' true classes, in a MATLAB file as An and Dasgupta (2024) publish them."""

from fewlabel.core.errors import InputError
from fewlabel.core.settings import Settings
from fewlabel.core.types.votes import VoteSet, check_votes
from fewlabel.data.files import File, fixed_layout

TASKS = ("votes",)


class Options(Settings):
    """The file of a matrix of votes.

    `path` holds `train_pred`, which is items × sources with −1 for no vote, and the classes in `train_labels`.
    """

    path: File


@fixed_layout
def load(options: Options, task: str | None) -> VoteSet:
    """Read the votes and the gold labels. The items have no features."""
    import pandas as pd

    from fewlabel.data.formats.matlab import read_variables

    matrix, labels = read_variables(options.path.read(), ["train_pred", "train_labels"])
    votes = check_votes(matrix)
    gold = pd.Series(labels.ravel())
    if len(gold) != len(votes.items):
        raise InputError(f"train_pred has {len(votes.items):,} items, but train_labels has {len(gold):,}")
    return VoteSet(votes, gold)
