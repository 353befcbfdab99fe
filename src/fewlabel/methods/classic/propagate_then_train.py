"""Label the unlabelled rows by propagation, then train any classifier on all rows."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing as take

from fewlabel.core.learning.params import Seed
from fewlabel.methods.classic.wrapper import Wrapper
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.graph.propagation import LabelPropagation


class PropagateThenTrain(Wrapper):
    """`propagator` labels the training rows, and `estimator` learns from those labels and predicts new rows.

    The defaults are `LabelPropagation`, and logistic regression on standardised columns. Rows that no label reaches
    (`unreached_`) stay out of training. `transduction_` holds the propagated labels.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", None, None, None, None, "b"]
    >>> PropagateThenTrain(DecisionTreeClassifier()).fit(X, y).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, estimator: Any = None, *, propagator: Any = None, unlabeled: Any = None, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.propagator = propagator
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: Any, graph: Any = None) -> Self:
        """Propagate, and train. With a `graph` as a matrix, only `estimator` reads `X`."""
        X, targets = self._check_fit(X, y)
        propagator = LabelPropagation() if self.propagator is None else clone(self.propagator)
        needs_rows = graph is None or isinstance(graph, NeighborGraph)
        propagator.fit(X if needs_rows else None, targets.values[:, 0], graph=graph)
        self.label_distributions_, self.unreached_ = propagator.label_distributions_, propagator.unreached_
        reached = np.flatnonzero(~self.unreached_)
        self.estimator_ = self._train(take(X, reached), self.label_distributions_[reached].argmax(axis=1))
        if self.unreached_.any():
            self.label_distributions_[self.unreached_] = self._scores(take(X, np.flatnonzero(self.unreached_)))
        self.transduction_ = self.outputs_.decode(self.label_distributions_)
        return self
