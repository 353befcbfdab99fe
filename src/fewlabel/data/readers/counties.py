"""US counties, linked where they share a border. The target is the margin of the 2016 presidential election."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import open_numbers
from fewlabel.data.links import adjacency

TASKS = ("regression",)


class Statistics(Settings):
    """A CSV file with a row for each FIPS code, and the `columns` of it that are features."""

    file: File
    columns: list[str]


class Options(Settings):
    """The Census Bureau's list of `borders`, the `election` returns, and the features."""

    borders: File
    election: File
    statistics: list[Statistics]


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """The counties that every file describes. The margin is (Republican − Democratic) / all votes."""
    votes = _by_county(options.election)
    X = pd.concat([_by_county(part.file)[part.columns] for part in options.statistics], axis=1, join="inner")
    X = X.loc[X.index.intersection(votes.index).sort_values()].astype(float)
    y = ((votes["gop_2016"] - votes["dem_2016"]) / votes["total_2016"])[X.index].rename("margin_2016")
    # A county is named on the first line of its neighbours only.
    borders = pd.read_csv(open_numbers(options.borders), sep="\t", header=None, encoding="latin1")[[1, 3]].ffill()
    pairs = np.column_stack([X.index.get_indexer(codes.astype(int)) for _, codes in borders.items()])
    graph = adjacency(pairs[(pairs >= 0).all(axis=1)], len(X))
    return Table(X.reset_index(drop=True), y.reset_index(drop=True), graph=graph)


def _by_county(file: File) -> pd.DataFrame:
    return pd.read_csv(open_numbers(file), index_col=0, thousands=",", encoding="latin1")
