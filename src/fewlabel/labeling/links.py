"""The links between the rows of a user's table, with notes on how their file was read."""

from pathlib import Path

import pandas as pd
from scipy import sparse

from fewlabel.core.errors import note, some_of
from fewlabel.core.types.keys import check_ids
from fewlabel.core.typing import Adjacency
from fewlabel.data.files import File
from fewlabel.data.link_files import LinkList, read_link_file
from fewlabel.data.tables.options import TableOptions


def read_links(path: Path, ids: pd.Series, table_name: str, options: TableOptions | None = None) -> Adjacency:
    """Read a file of links as rows × rows weights above the diagonal, with notes on how it was read.

    Links to unknown ids are left out. `options` are those of the table.
    """
    check_ids(ids, table_name)
    links = read_link_file(File(path=path), ids, table_name, options, lenient=True)

    note(f"{path.name}: {_describe_columns(links)}")
    if len(links.dangling):
        where = f"{len(links.dangling):,}, from row {links.dangling[0]}"
        note(f"{path.name}: links to ids that {table_name} lacks are left out ({where})")
    return sparse.triu(links.graph, format="csr")


def _describe_columns(links: LinkList) -> str:
    source, target = links.ends
    weights = f"with the weights in {links.weight!r}" if links.weight else "without weights"
    sentence = f"the links join {source!r} and {target!r}, {weights}"
    if not links.unused:
        return sentence
    sentence += f"; not used: {some_of(links.unused, repr)}"
    return sentence if links.weight else f"{sentence} (a column of weights is named weight)"
