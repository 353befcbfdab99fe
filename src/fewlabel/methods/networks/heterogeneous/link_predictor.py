"""Base class of the methods that rank the missing links of one type."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import check_params
from fewlabel.core.types.network import HeterogeneousNetwork, Links


class BaseLinkPredictor(BaseEstimator):
    """Base class of the link predictors, which implement `_score_pairs`.

    After `fit`, `scores_` is a DataFrame of source nodes × target nodes.
    """

    def fit(self, network: HeterogeneousNetwork, link: str | None = None) -> Self:
        """Score every pair that a link of one type could join.

        Parameters
        ----------
        network : HeterogeneousNetwork
            The network.
        link : str, default=None
            The type of link to predict. With only one, it may be left out.

        Returns
        -------
        Self
            The fitted model.
        """
        links = self._check_fit(network, link)
        check_memory(8 * np.prod(links.matrix.shape), "a score for every pair of nodes", "use a part of the network")

        self.scores_ = pd.DataFrame(
            self._score_pairs(network, links),
            index=network.nodes[links.source].ids,
            columns=network.nodes[links.target].ids,
        )
        return self

    def _check_fit(self, network: HeterogeneousNetwork, link: str | None) -> Links:
        """Check the parameters and the input of `fit`, and keep and return the known links."""
        check_params(self)
        if not isinstance(network, HeterogeneousNetwork):
            raise InputError(f"the network must be a HeterogeneousNetwork, not a {type(network).__name__}")
        if link is None and len(network.links) != 1:
            raise InputError(f"name the type of link to predict; the network has {list(network.links)}")

        self.link_ = next(iter(network.links)) if link is None else link
        links = network.links_of(self.link_)
        self.known_ = links
        if not network.steps():
            raise InputError(f"table {self.link_!r} has no links, and neither has any other")
        return links

    def _score_pairs(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        """Return source nodes × target nodes, with higher values for likelier links. `links` are the known ones."""
        raise NotImplementedError

    def new_links(self, n: int | None = 100) -> pd.DataFrame:
        """The `n` best pairs that are not linked yet, the best first: the ids of both ends, and the `score`."""
        check_is_fitted(self)
        rows, columns = self.known_.candidates().nonzero()
        best = np.argsort(-self.scores_.to_numpy()[rows, columns], kind="stable")[:n]
        rows = rows[best]
        columns = columns[best]

        ends = self._name_ends(self.scores_.index[rows], self.scores_.columns[columns])
        return pd.DataFrame(ends | self._describe_pairs(rows, columns))

    def _name_ends(self, source_ids: pd.Index, target_ids: pd.Index) -> dict[str, object]:
        """Return the first two columns of `new_links`, which are named after the node types."""
        source_name = self.known_.source
        target_name = self.known_.target
        if target_name == source_name:
            target_name = f"other {target_name}"
        return {source_name: source_ids, target_name: target_ids}

    def _describe_pairs(self, rows: np.ndarray, columns: np.ndarray) -> dict[str, object]:
        """Return the columns of `new_links` that follow the ids, for the pairs at these positions of `scores_`."""
        return {"score": self.scores_.to_numpy()[rows, columns]}
