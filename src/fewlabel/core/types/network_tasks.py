"""A network with something to predict in it: the classes of one type of node, or the links of one type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.learning.inputs import indexable
from fewlabel.core.learning.labels import no_label
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.keys import check_ids
from fewlabel.core.types.network import HeterogeneousNetwork, Nodes, locate
from fewlabel.core.types.table import Table, WithTargets
from fewlabel.core.typing import ArrayLike


@dataclass(frozen=True)
class NodeTask(WithTargets):
    """A dataset for node classification.

    `y` holds the class of each node of type `target`, in their order. The network does not hold it.
    `groups` marks nodes that are also scored on their own, such as the hard cases of a simulation.
    """

    network: HeterogeneousNetwork
    target: str
    y: pd.Series
    splits: Sequence[Split] = ()
    groups: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_labels(
        cls, network: HeterogeneousNetwork, y: ArrayLike, target: str | None = None, unlabeled: object = None
    ) -> Self:
        """Read `y`: the name of an attribute, a Series or dict by id, or a list with one entry a node.

        The attribute of that name, and any other that repeats the labels, is taken out of the network.
        """
        if not isinstance(network, HeterogeneousNetwork):
            raise InputError(f"the network must be a HeterogeneousNetwork, not a {type(network).__name__}")
        target = target or _find_target(network, y)
        nodes = network.nodes_of(target)
        name = y if isinstance(y, str) else getattr(y, "name", None)
        if name != target and name in network.nodes:
            raise InputError(f"{name!r} is both the class and a node type, whose links would give the class away")

        if isinstance(y, str):
            if y not in nodes.attributes:
                raise InputError(f"table {target!r}: {nearest('column', y, nodes.attributes.columns)}")
            y = nodes.attributes[y].set_axis(nodes.ids)
        labels = _in_node_order(y, nodes, target)
        labels = labels.mask(no_label(labels.to_numpy(object), unlabeled))

        attributes = nodes.attributes.items()
        copies = [attribute for attribute, column in attributes if attribute == name or _repeats(column, labels)]
        return cls(network.without_attributes(target, copies), target, labels)

    @classmethod
    def from_table(cls, table: Table) -> Self:
        """A table with a graph, as a network with one type of node and one of link."""
        if table.graph is None:
            raise NotApplicable("the dataset has no links")
        is_frame = isinstance(table.X, pd.DataFrame)
        network = HeterogeneousNetwork(
            {"node": table.X.add_prefix("x ").reset_index(drop=True) if is_frame else range(len(table.y))},
            {"link": pd.DataFrame(np.column_stack(sparse.csr_array(table.graph).nonzero()))},
            ends={"link": ["node", "node"]},
            features={} if is_frame else {"node": table.X},
        )
        return cls(network, "node", table.y.reset_index(drop=True), table.splits)


def _find_target(network: HeterogeneousNetwork, y: ArrayLike) -> str:
    """Find the node type that `y` classifies: the only one, the name of its index, or the one with that attribute."""
    named = getattr(y.index, "name", None) if isinstance(y, pd.Series) else None
    fitting = [
        name
        for name, nodes in network.nodes.items()
        if len(network.nodes) == 1 or name == named or (isinstance(y, str) and y in nodes.attributes)
    ]
    if len(fitting) != 1:
        raise InputError(f"set `target` to the type of node that y classifies: one of {', '.join(network.nodes)}")
    return fitting[0]


def _in_node_order(y: ArrayLike, nodes: Nodes, target: str) -> pd.Series:
    """Index the labels by the nodes' ids, in their order. A Series that seems indexed by row numbers is refused."""
    ids = nodes.ids
    if isinstance(y, dict):
        y = pd.Series(y, dtype=object).rename_axis(target)
    y = y if isinstance(y, pd.Series) else np.asarray(indexable(y))
    if y.ndim != 1:
        raise InputError("y must hold one class a node")
    if not isinstance(y, pd.Series):
        if len(y) != len(ids):
            raise InputError(f"there are {len(ids)} nodes of type {target!r} but y has {len(y)}; mark gaps with NaN")
        return pd.Series(y, index=ids)

    keys = pd.Series(y.index, name="index")
    rows = nodes.attributes.index.get_indexer_for(y.index)
    if y.index.name is None and (rows >= 0).all() and not y.index.equals(ids[rows]):
        # Row numbers can pass for ids, and would hand each label to the wrong node.
        raise InputError(
            f"y seems to be indexed by row numbers, not by ids; pass y.to_numpy() if so, else y.rename_axis({target!r})"
        )
    check_ids(keys, "y")
    by_position = y.astype(object).set_axis(locate(keys, "y", ids, target))
    return by_position.reindex(range(len(ids))).set_axis(ids)


def _repeats(column: pd.Series, labels: pd.Series) -> bool:
    """Whether an attribute equals the label in every labelled node."""
    known = labels.notna().to_numpy()
    values = column.to_numpy(object)[known]
    classes = labels.to_numpy(object)[known]
    return all(np.isscalar(value) and value == label for value, label in zip(values, classes, strict=True))


@dataclass(frozen=True)
class LinkTask:
    """A dataset for link prediction. Its items are the links of type `link`, in the order of their `pairs()`."""

    network: HeterogeneousNetwork
    link: str
    strata: None = None
    splits: Sequence[Split] = ()

    @property
    def known(self) -> np.ndarray:
        """Every link is a known positive."""
        return np.ones(len(self.network.links_of(self.link).pairs()), bool)
