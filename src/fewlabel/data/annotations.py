"""From links between named nodes and their classes in a hierarchy, such as genes and their functions, to a `Table`."""

import warnings
from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError, InputWarning, nearest
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.keys import check_ids, distinct_ids, find_rows
from fewlabel.core.types.table import Table
from fewlabel.data.limits import check_size
from fewlabel.data.links import adjacency


def annotated_network(
    links: pd.DataFrame,
    annotations: pd.DataFrame,
    hierarchy: Hierarchy,
    features: pd.DataFrame | None = None,
    min_nodes: int = 1,
) -> Table:
    """A table with a row for each node, its classes as a label set, and the links as its graph.

    `links` has two columns of nodes and perhaps one of weights; `annotations` has a node and one of its classes.

    A node has all classes above its own, and one without any annotation is unlabelled. Kept are the classes that
    `min_nodes` or more nodes have, but not all. `features` is indexed by node; without it, `X` is the identity.
    """
    nodes = distinct_ids(pd.concat([links.iloc[:, 0], links.iloc[:, 1]], ignore_index=True)).reset_index(drop=True)
    pairs = np.column_stack([find_rows(links.iloc[:, end], "links", nodes, "links") for end in (0, 1)])
    weights = links.iloc[:, 2].to_numpy(float) if links.shape[1] > 2 else None
    graph = adjacency(pairs, len(nodes), weights)

    rows = _rows_of(annotations.iloc[:, 0], "annotations", nodes)
    members = _members(rows[rows >= 0], annotations.iloc[rows >= 0, 1], hierarchy)
    annotated = np.isin(np.arange(len(nodes)), list(set().union(*members.values())))
    kept = [name for name in hierarchy.classes if min_nodes <= len(members.get(name, ())) < annotated.sum()]
    if not kept:
        raise InputError(f"no class has {min_nodes} or more of the {annotated.sum():,} annotated nodes, and not all")

    check_size(len(nodes), len(kept))
    y = np.zeros((len(nodes), len(kept)), np.float32)
    for column, name in enumerate(kept):
        y[list(members[name]), column] = 1
    y[~annotated] = np.nan

    X = sparse.eye_array(len(nodes), format="csr") if features is None else _in_node_order(features, nodes)
    is_kept = set(kept)
    parents = {name: [parent for parent in hierarchy.parents[name] if parent in is_kept] for name in kept}
    return Table(X, pd.DataFrame(y, columns=kept), Hierarchy(parents), graph)


def _in_node_order(features: pd.DataFrame, nodes: pd.Series) -> pd.DataFrame:
    """The features with a row for each node, which is empty if they lack that node."""
    names = features.index.to_series()
    check_ids(names, "features")
    rows = _rows_of(names, "features", nodes)
    return features[rows >= 0].set_axis(rows[rows >= 0]).reindex(range(len(nodes)))


def _rows_of(names: pd.Series, table: str, nodes: pd.Series) -> np.ndarray:
    """The position of each name among the nodes, or -1.

    Lists of a whole genome name many genes that a network lacks, so only a list that names none is refused.
    """
    rows = find_rows(names, table, nodes, "links", allow_dangling=True)
    if (rows < 0).all():
        raise InputError(f"the first column of the {table} names no node of the links, such as {nodes.iloc[0]!r}")
    return rows


def _members(rows: np.ndarray, classes: pd.Series, hierarchy: Hierarchy) -> dict[Hashable, set[int]]:
    """The nodes of each class, including those of the classes below it.

    Annotations with an unknown class are dropped with a warning, and refused if all are unknown.
    """
    members: dict[Hashable, set[int]] = {}
    unknown = ~classes.isin(hierarchy.classes).to_numpy()
    if unknown.any():
        problem = nearest("class of the hierarchy", classes[unknown].iloc[0], hierarchy.classes)
        if unknown.all():
            raise InputError(problem)
        warnings.warn(f"{unknown.sum():,} annotations are left out: {problem}", InputWarning, stacklevel=3)

    for row, annotation in zip(rows[~unknown].tolist(), classes[~unknown], strict=True):
        pending = [annotation]
        while pending:
            name = pending.pop()
            if row not in members.setdefault(name, set()):
                members[name].add(row)
                pending += hierarchy.parents[name]
    return members
