"""The rows that deserve a look, each as a card that shows the row as what it is."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fewlabel.data.tables.schema import CONFIDENCE, PREDICTED, RANK
from fewlabel.labeling.findings import TargetFindings
from fewlabel.labeling.items import Item, draw_item
from fewlabel.labeling.table import LabelingTable
from fewlabel.labeling.wording.details import ListText, describe_lists
from fewlabel.labeling.wording.reading import name_rows


@dataclass(frozen=True)
class Card:
    """A row's `title`, its label and prediction as `facts` by their names, and the `item` itself."""

    title: str
    facts: dict[str, str]
    item: Item


@dataclass(frozen=True)
class CardList:
    """The `cards` of one list of rows. `key` is that list's name in `TargetFindings`."""

    key: str
    text: ListText
    cards: list[Card]

    @property
    def has_only_images(self) -> bool:
        """Whether the cards can be small."""
        items = [card.item for card in self.cards]
        are_images = [picture.is_photo for item in items for picture in item.pictures]
        return bool(are_images) and all(are_images) and not any(item.texts or item.cells for item in items)


def card_lists(table: LabelingTable, target: TargetFindings, n_cards: int) -> list[CardList]:
    """A target's lists of rows to look at, with at most `n_cards` each. One that has no row is left out."""
    lists = []
    for key, text in describe_lists(table, target, n_cards).items():
        rows = getattr(target, key)[:n_cards]
        if len(rows):
            lists.append(CardList(key, text, _cards(table, target, key, rows)))
    return lists


def unusual_first(known: pd.DataFrame, row: pd.Series) -> list[str]:
    """The numeric columns in which a `row` lies outside the range of the `known` rows, the farthest first.

    >>> known = pd.DataFrame({"a": [0, 1], "b": [0, 10], "c": [0, 1]})
    >>> unusual_first(known, pd.Series({"a": 0.5, "b": 15, "c": -2}))
    ['c', 'b']
    """
    numbers = known.select_dtypes("number")
    values = row[numbers.columns].astype(float)
    low = numbers.min()
    high = numbers.max()
    outside = np.maximum(low - values, values - high) / (high - low)
    return outside[outside > 0].sort_values(ascending=False, kind="stable").index.tolist()


def _cards(table: LabelingTable, target: TargetFindings, key: str, rows: np.ndarray) -> list[Card]:
    """Draw a card for each row of the list `key`: from the training table if doubtful, else from the one written."""
    is_new = table.new is not None and key != "doubtful"
    parser = table.new if table.new and is_new else table.parser
    X = table.new_X if is_new else table.X
    cells = target.cells if is_new else target.training_cells
    assert X is not None

    important = target.fit.importances.index.tolist()
    known = table.X[table.known[target.name]]
    cards = []
    for row, title in zip(rows, name_rows(table, rows, parser), strict=True):
        first = unusual_first(known, X.iloc[row]) + important if key == "novel" else important
        item = draw_item(parser, X, table.schema.features, row, first)
        # An image's path is often the title already.
        pictures = [replace(picture, caption="") if picture.caption == title else picture for picture in item.pictures]

        facts = _facts(target, cells.iloc[row], with_rank=key == "likeliest")
        if key == "doubtful":
            facts = {"Label": str(parser[target.name].cells.iloc[row]), **facts}
        cards.append(Card(title, facts, replace(item, pictures=pictures)))
    return cards


def _facts(target: TargetFindings, cells: pd.Series, with_rank: bool) -> dict[str, str]:
    facts = {"Rank": f"{cells[RANK]:.0f}"} if with_rank else {}
    if pd.notna(cells[PREDICTED]):
        facts["Predicted"] = str(cells[PREDICTED])
    if pd.notna(cells[CONFIDENCE]) and target.is_numeric:
        facts["Interval"] = cells[CONFIDENCE]
    elif pd.notna(cells[CONFIDENCE]):
        # Rounding must not make a prediction certain.
        facts["Confidence"] = f"{min(cells[CONFIDENCE], 0.99):.0%}"
    return facts
