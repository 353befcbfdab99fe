"""Base class of the methods that classify the nodes of one type within a network."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputWarning
from fewlabel.core.learning.params import check_params
from fewlabel.core.learning.targets import check_classes
from fewlabel.core.types.network import HeterogeneousNetwork, locate
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.core.typing import ArrayLike
from fewlabel.methods.base import warn_of_one_class


class BaseNodeClassifier(BaseEstimator):
    """Base class of the node classifiers, which implement `_classify`.

    They are transductive: they classify the nodes that `fit` saw.
    """

    def fit(self, network: HeterogeneousNetwork, y: ArrayLike, target: str | None = None) -> Self:
        """Classify all nodes of one type.

        Parameters
        ----------
        network : HeterogeneousNetwork
            The network.
        y : str, Series, dict or list
            The name of one of the nodes' attributes, labels by id, or one entry a node. A missing value marks an
            unlabelled node. The labels are never used as an attribute.
        target : str, default=None
            The node type. It may be left out where `y` or the network tells it.

        Returns
        -------
        Self
            The fitted model.
        """
        check_params(self)
        unlabeled = getattr(self, "unlabeled", None)
        task = NodeTask.from_labels(network, y, target, unlabeled)
        targets = check_classes(task.y, unlabeled)
        warn_of_one_class(targets)

        self.target_ = task.target
        self.nodes_ = task.network.nodes[task.target].ids
        self.classes_ = targets.outputs.classes[0]

        Y = np.nan_to_num(targets.as_predictions())
        self.unreached_ = np.zeros(len(Y), bool)
        probabilities = self._classify(task.network, Y)
        self.label_distributions_ = np.where(targets.labeled[:, None], Y, probabilities)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]

        if self.unreached_.any():
            warnings.warn(
                f"{self.unreached_.sum():,} of {len(Y):,} nodes have nothing that relates them to a labelled one, so "
                "their classes are guesses; unreached_ marks them",
                InputWarning,
                stacklevel=2,
            )
        return self

    def _classify(self, network: HeterogeneousNetwork, Y: np.ndarray) -> np.ndarray:
        """Return each node's class probabilities, and mark in `unreached_` the nodes about which nothing is known.

        `Y` is nodes × classes: one-hot for a labelled node, and all zero for the others.
        """
        raise NotImplementedError

    def predict_proba(self, ids: ArrayLike = None) -> pd.DataFrame:
        """The class probabilities of these nodes, or of all. A labelled node keeps its label."""
        rows = self._positions_of(ids)
        return pd.DataFrame(self.label_distributions_[rows], index=self.nodes_[rows], columns=self.classes_)

    def predict(self, ids: ArrayLike = None) -> pd.Series:
        """The classes of these nodes, or of all, by id."""
        rows = self._positions_of(ids)
        return pd.Series(self.transduction_[rows], index=self.nodes_[rows], name="class")

    def _positions_of(self, ids: ArrayLike) -> np.ndarray:
        """Return the positions in `nodes_` of one id, of several, or for None of all nodes."""
        check_is_fitted(self)
        if ids is None:
            return np.arange(len(self.nodes_))
        listed = list(ids) if np.ndim(ids) else [ids]
        return locate(pd.Series(listed, name="id"), "ids", self.nodes_, self.target_)
