"""Texts with the votes of labelling functions, in the JSON format of the WRENCH benchmark."""

import json

from pydantic import PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.votes import VoteSet, check_votes
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.limits import check_cells

TASKS = ("votes",)


class Options(Settings):
    """A file that maps ids to `label`, `weak_labels` and `data.text`. `rows` limits the number of items."""

    path: File
    rows: PositiveInt | None = None


@fixed_layout
def load(options: Options, task: str | None) -> VoteSet:
    """Read the votes, the gold labels and the texts."""
    import pandas as pd

    content = options.path.read()
    check_cells(content.count(b","))
    items = list(json.loads(content).values())[: options.rows]

    votes = check_votes([item["weak_labels"] for item in items])
    gold = pd.Series([item["label"] for item in items])
    texts = pd.Series([item["data"]["text"] for item in items])
    return VoteSet(votes, gold, texts)
