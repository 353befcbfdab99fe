"""A network with several types of node and of link, built from tables."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.types.keys import check_ids, distinct_ids, find_rows
from fewlabel.core.types.meta_paths import MetaPath, Step, find_meta_paths

Ends = Mapping[Any, str] | Sequence[str]


@dataclass(frozen=True)
class Nodes:
    """The nodes of one type. `attributes` keeps its table's row labels, and `features` is a sparse matrix or None."""

    ids: pd.Index
    attributes: pd.DataFrame
    features: Any = None

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Links:
    """The links of one type, as a sparse 0/1 matrix of `source` nodes × `target` nodes."""

    source: str
    target: str
    matrix: sparse.csr_array

    def pairs(self) -> np.ndarray:
        """The positions of each link's two ends. Within one type, a link and its reverse are one pair."""
        return np.column_stack(
            (sparse.triu(self.undirected()) if self.source == self.target else self.matrix).nonzero()
        )

    def candidates(self) -> np.ndarray:
        """A mask of the pairs that have no link, each once."""
        free = ~self.undirected().astype(bool).toarray()
        return np.triu(free, 1) if self.source == self.target else free

    def undirected(self) -> sparse.csr_array:
        """The matrix, made symmetric if both ends are of one type."""
        return self.matrix.maximum(self.matrix.T).tocsr() if self.source == self.target else self.matrix


class HeterogeneousNetwork:
    """Typed nodes with attributes, and typed links.

    `read_network` makes one from files.

    Parameters
    ----------
    nodes : dict
        Maps each type to a DataFrame, to a list of ids, or to None for "those that the links name". A table's ids are
        its column `id`, `<type>` or `<type>_id`, or else its index. Its other columns are attributes, but one that is
        named after another type links to that type.
    links : dict of str to DataFrame, default=None
        Maps a name to a table with a column for each end, named `<type>` or `<type>_id`. Other columns of a table with
        two ends are not used. With three or more ends, each row becomes a node of a type of that name, and the other
        columns are its attributes. A link given twice counts once, and one from a node to itself not at all.
    ends : dict, default=None
        For any table, the type that each column refers to: `{"cites": {"from": "paper", "to": "paper"}}`, or `{"cites":
        ["paper", "paper"]}` for its first columns.
    features : dict, default=None
        Maps a type to a matrix of shape (n_nodes, n_features), such as word counts.

    Attributes
    ----------
    nodes : dict of str to Nodes
        Each type's `ids`, `attributes` and `features`.
    links : dict of str to Links
        Each link type's `source`, `target` and sparse `matrix` of shape (n_sources, n_targets).

    Examples
    --------
    >>> network = HeterogeneousNetwork(
    ...     nodes={"paper": pd.DataFrame({"id": [1, 2], "venue": ["KDD", "ECML"]}), "author": None},
    ...     links={"wrote": pd.DataFrame({"author": ["Ada", "Ada", "Bo"], "paper": [1, 2, 2]})},
    ... )
    >>> network
    HeterogeneousNetwork(nodes={'paper': 2, 'author': 2}, links={'wrote': 3})
    >>> [str(path) for path in network.meta_paths("paper", "paper")]
    ['paper -wrote- author -wrote- paper']
    """

    def __init__(
        self,
        nodes: Mapping[str, Any],
        links: Mapping[str, pd.DataFrame] | None = None,
        *,
        ends: Mapping[str, Ends] | None = None,
        features: Mapping[str, Any] | None = None,
    ) -> None:
        links, ends, features = links or {}, ends or {}, features or {}
        tables = {name: _as_table(given) for name, given in nodes.items() if given is not None}
        for name in links.keys() & nodes.keys():
            raise InputError(f"{name!r} names both a table of nodes and one of links")
        tables |= {name: pd.DataFrame(given) for name, given in links.items()}
        for name in ends.keys() - tables.keys():
            raise InputError(f"ends: {nearest('table', name, tables)}")
        refers = {name: referring_columns(name, table.columns, nodes, ends.get(name)) for name, table in tables.items()}
        self.nodes = {
            name: _read_nodes(name, tables[name], refers[name]) if name in tables else _named(name, tables, refers)
            for name in nodes
        }
        self.links: dict[str, Links] = {}
        for name, table in tables.items():
            positions = {
                column: locate(table[column], name, self.nodes[kind].ids, kind, required=name in links)
                for column, kind in refers[name].items()
            }
            if name in links and len(positions) == 2:
                (source, target), (rows, columns) = refers[name].values(), positions.values()
                self._add_links(name, source, target, rows, columns)
            elif len(table):
                if name in links:
                    self.nodes[name] = Nodes(pd.RangeIndex(len(table)), table.drop(columns=list(positions)))
                for column, kind in refers[name].items():
                    self._add_links(f"{name}-{kind}", name, kind, np.arange(len(table)), positions[column])
        for name, matrix in features.items():
            self.nodes[name] = _with_features(name, self.nodes_of(name), matrix)

    def _add_links(self, name: str, source: str, target: str, rows: np.ndarray, columns: np.ndarray) -> None:
        kept = (columns >= 0) & ((rows != columns) | (source != target))
        shape = len(self.nodes[source]), len(self.nodes[target])
        matrix = sparse.csr_array((np.ones(kept.sum(), np.float32), (rows[kept], columns[kept])), shape=shape)
        if name in self.links:  # Several columns of one table, such as a film's first and second actor.
            if (self.links[name].source, self.links[name].target) != (source, target):
                raise InputError(f"{name!r} names the links of a table's own column; call the other table otherwise")
            matrix += self.links[name].matrix
        self.links[name] = Links(source, target, matrix.sign())

    def __repr__(self) -> str:
        nodes = {name: len(own) for name, own in self.nodes.items()}
        links = {name: own.matrix.nnz for name, own in self.links.items()}
        return f"HeterogeneousNetwork({nodes=}, {links=})"

    def nodes_of(self, name: str) -> Nodes:
        """The nodes of one type."""
        if name not in self.nodes:
            raise InputError(nearest("node type", name, self.nodes))
        return self.nodes[name]

    def links_of(self, name: str) -> Links:
        """The links of one type."""
        if name not in self.links:
            raise InputError(nearest("link type", name, self.links))
        return self.links[name]

    def steps(self) -> list[Step]:
        """The ways from one type to another: each link type that has links, in both directions."""
        ends = [(name, own.source, own.target) for name, own in self.links.items() if own.matrix.nnz]
        return list(dict.fromkeys(Step(name, *way) for name, a, b in ends for way in ((a, b), (b, a))))

    def matrix(self, step: Step) -> sparse.csr_array:
        """The links of a step, as nodes of its start × nodes of its end."""
        links = self.links[step.link]
        return links.undirected() if links.source == step.start else links.matrix.T.tocsr()

    def meta_paths(self, start: str, end: str, n: int = 3, max_length: int = 4) -> list[MetaPath]:
        """The `n` shortest routes through the schema from one type to another, and any as short as the last."""
        self.nodes_of(start), self.nodes_of(end)
        return find_meta_paths(self.steps(), start, end, n, max_length)

    def without_links(self, name: str, pairs: np.ndarray) -> Self:
        """A copy that lacks the links of this type between the given positions (links × 2). All nodes stay."""
        links = self.links_of(name)
        gone = sparse.csr_array((np.ones(len(pairs), np.float32), tuple(np.transpose(pairs))), links.matrix.shape)
        left = (links.matrix > replace(links, matrix=gone).undirected()).astype(np.float32)
        network = copy.copy(self)
        network.links = self.links | {name: replace(links, matrix=left)}
        return network

    def without_attributes(self, name: str, columns: Iterable[Any]) -> Self:
        """A copy in which the nodes of this type lack these attributes."""
        nodes, network = self.nodes_of(name), copy.copy(self)
        network.nodes = self.nodes | {name: replace(nodes, attributes=nodes.attributes.drop(columns=list(columns)))}
        return network


def locate(keys: pd.Series, table: str, ids: pd.Index, kind: str, *, required: bool = True) -> np.ndarray:
    """The position among `ids` of the node that each key names; -1 for a blank, unless a key is `required`."""
    positions = find_rows(keys, table, ids.to_series(), kind)
    if required and (positions < 0).any():
        raise InputError(f"table {table!r}, row {keys.index[positions.argmin()]}: {keys.name!r} is blank")
    return positions


def id_column(kind: str, columns: Iterable[Any]) -> Any:
    """The column that holds the ids in a table of nodes of this type, or None."""
    plain = {_plain(column): column for column in columns}
    return next((plain[name] for name in ("id", _plain(f"{kind} id"), _plain(kind)) if name in plain), None)


def referring_columns(table: str, columns: pd.Index, types: Iterable[str], ends: Ends | None) -> dict[Any, str]:
    """The node type that each referring column of a table names. A table that is no node type needs two."""
    types = list(types)
    if columns.has_duplicates:
        raise InputError(f"table {table!r} has two columns named {columns[columns.duplicated()][0]!r}")
    by_name = {_plain(kind + suffix): kind for kind in types if kind != table for suffix in ("", " id")}
    found = {column: by_name[_plain(column)] for column in columns if _plain(column) in by_name}
    plain = {_plain(column): column for column in columns}
    for column, kind in ends.items() if isinstance(ends, Mapping) else zip(columns, ends or (), strict=False):
        if _plain(column) not in plain or kind not in types:
            problem = nearest("column", column, columns) if kind in types else nearest("node type", kind, types)
            raise InputError(f"ends of table {table!r}: {problem}")
        found[plain[_plain(column)]] = kind
    if table not in types and len(found) < 2:
        raise InputError(
            f"table {table!r} needs two columns that are named after node types ({', '.join(types)}), and has "
            f"{', '.join(map(repr, columns)) or 'none'}; rename them, or give their types under `ends`"
        )
    return {column: found[column] for column in columns if column in found}


def _plain(name: Any) -> str:
    return "".join(filter(str.isalnum, str(name).casefold()))


def _as_table(given: Any) -> pd.DataFrame:
    return given if isinstance(given, pd.DataFrame) else pd.DataFrame({"id": list(given)})


def _read_nodes(name: str, table: pd.DataFrame, referring: Iterable[Any]) -> Nodes:
    if not len(table):
        raise InputError(f"table {name!r} has no rows")
    attributes = table.drop(columns=list(referring))
    column = id_column(name, attributes.columns)
    ids = table.index.to_series(range(len(table))) if column is None else attributes.pop(column)
    check_ids(ids, name)
    return Nodes(pd.Index(ids.to_numpy(), name=name), attributes)


def _named(name: str, tables: Mapping[str, pd.DataFrame], refers: Mapping[str, Mapping[Any, str]]) -> Nodes:
    """The nodes of a type that has no table."""
    keys = [tables[table][column] for table, own in refers.items() for column, kind in own.items() if kind == name]
    ids = pd.Series([key for column in keys for key in column.dropna().unique()])
    if not len(ids):
        raise InputError(f"the node type {name!r} has no table, and no link names a node of it")
    ids = distinct_ids(ids)
    return Nodes(pd.Index(ids.to_numpy(), name=name), pd.DataFrame(index=ids.to_numpy()))


def _with_features(name: str, nodes: Nodes, matrix: Any) -> Nodes:
    if np.ndim(matrix) != 2 or np.shape(matrix)[0] != len(nodes):
        raise InputError(f"features of {name!r} need a row for each of its {len(nodes)} nodes, not {np.shape(matrix)}")
    features = sparse.csr_array(matrix, dtype=np.float32)
    if len(bad := features.tocoo().row[~np.isfinite(features.data)]):
        raise InputError(f"features of {name!r}, row {bad[0]}: a value is missing or infinite")
    return replace(nodes, features=features)
