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
    """Read the counties that every file describes. The margin is (Republican − Democratic) / all votes."""
    votes = _read_by_county(options.election)
    X = pd.concat([_read_by_county(part.file)[part.columns] for part in options.statistics], axis=1, join="inner")
    counties = X.index.intersection(votes.index).sort_values()
    X = X.loc[counties].astype(float)

    margin = (votes["gop_2016"] - votes["dem_2016"]) / votes["total_2016"]
    y = margin[counties].rename("margin_2016")

    graph = adjacency(_read_borders(options.borders, counties), len(counties))
    return Table(X.reset_index(drop=True), y.reset_index(drop=True), graph=graph)


def _read_borders(file: File, counties: pd.Index) -> np.ndarray:
    """Return the positions in `counties` of each two of them that share a border."""
    cells = pd.read_csv(open_numbers(file), sep="\t", header=None, encoding="latin1")
    # Columns 1 and 3 hold FIPS codes. A county is named on the first line of its neighbours only.
    codes = cells[[1, 3]].ffill().astype(int)
    pairs = np.column_stack([counties.get_indexer(codes[1]), counties.get_indexer(codes[3])])
    return pairs[(pairs >= 0).all(axis=1)]


def _read_by_county(file: File) -> pd.DataFrame:
    """Read a CSV file, indexed by its first column of FIPS codes."""
    return pd.read_csv(open_numbers(file), index_col=0, thousands=",", encoding="latin1")
