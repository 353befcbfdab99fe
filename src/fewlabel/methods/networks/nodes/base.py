"""The base of the methods that classify the nodes of one type within a network."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputWarning
from fewlabel.core.learning.params import check_params
from fewlabel.core.learning.targets import check_classes
from fewlabel.core.types.network import HeterogeneousNetwork, locate
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.methods.base import warn_of_one_class


class NodeClassifier(BaseEstimator):
    """Transductive: it classifies the nodes that `fit` saw. A subclass adds `_classify`."""

    def fit(self, network: HeterogeneousNetwork, y: Any, target: str | None = None) -> Self:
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
        self.target_, self.nodes_ = task.target, task.network.nodes[task.target].ids
        self.classes_ = targets.outputs.classes[0]
        Y = np.nan_to_num(targets.as_scores())
        self.unreached_ = np.zeros(len(Y), bool)
        self.label_distributions_ = np.where(targets.labeled[:, None], Y, self._classify(task.network, Y))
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
        """Each node's class probabilities, from `Y`: nodes × classes, one-hot, and all zero without a label.

        It marks in `unreached_` the nodes about which it knows nothing.
        """
        raise NotImplementedError

    def predict_proba(self, ids: Any = None) -> pd.DataFrame:
        """The class probabilities of these nodes, or of all. A labelled node keeps its label."""
        rows = self._rows(ids)
        return pd.DataFrame(self.label_distributions_[rows], index=self.nodes_[rows], columns=self.classes_)

    def predict(self, ids: Any = None) -> pd.Series:
        """The classes of these nodes, or of all, by id."""
        rows = self._rows(ids)
        return pd.Series(self.transduction_[rows], index=self.nodes_[rows], name="class")

    def _rows(self, ids: Any) -> np.ndarray:
        check_is_fitted(self)
        if ids is None:
            return np.arange(len(self.nodes_))
        return locate(pd.Series(list(ids) if np.ndim(ids) else [ids], name="id"), "ids", self.nodes_, self.target_)
