"""Cluster all rows, and give each cluster the label of its labelled rows."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans

from fewlabel.columns.table_encoder import Scale
from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Count, Seed
from fewlabel.methods.base import Classifier
from fewlabel.methods.graph.neighbors import vote
from fewlabel.methods.graph.search import NeighborIndex, distinct_rows


class ClusterThenLabel(Classifier):
    """Clusters all rows, and gives each row the commonest label of its cluster.

    The vote of a row's nearest labelled rows counts as half a label. So it breaks ties, and decides for noise and for
    clusters without a label.

    Parameters
    ----------
    clusterer : estimator, default=None
        Any clusterer with `fit_predict`; k-means by default. If it cannot predict, a new row joins the cluster of its
        nearest training row.
    n_clusters : int, default=None
        The clusters of the default k-means: ⌈√(l·C)⌉ for l labels and C classes, unless given.
    scale : {"range", "standard"} or None, default="range"
        How numeric columns are scaled before distances are taken, as in `TableEncoder`.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    transduction_ : ndarray of shape (n_rows,)
        The class of each training row.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The class probabilities of each training row.
    clusters_ : ndarray of shape (n_rows,)
        Each training row's cluster.
    unreached_ : ndarray of shape (n_rows,)
        Marks the unlabelled rows that are noise, or in a cluster without a label.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], [None, None, "a", None, None, "b"]
    >>> ClusterThenLabel().fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    def __init__(
        self,
        clusterer: Any = None,
        *,
        n_clusters: Count | None = None,
        scale: Scale = "range",
        unlabeled: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.clusterer = clusterer
        self.n_clusters = n_clusters
        self.scale = scale
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Cluster the encoded and scaled rows, and count the labels of each cluster."""
        values, targets = self._check_fit(X, y)
        self.encoder_ = self._fit_encoder(values, self.scale)
        rows, labeled = self.encoder_.encode(values), targets.labeled
        self.labels_, self.labeled_search_ = targets.as_scores()[labeled], NeighborIndex(rows[labeled])
        self.clusterer_ = self._unfitted(rows)
        self.clusters_ = np.asarray(self.clusterer_.fit_predict(rows))
        self.search_ = None if hasattr(self.clusterer_, "predict") else NeighborIndex(rows)
        self.counts_ = np.zeros((self.clusters_.max() + 1, len(self.classes_)))
        clustered = self.clusters_[labeled] >= 0
        np.add.at(self.counts_, self.clusters_[labeled][clustered], self.labels_[clustered])
        counts = self._counts(self.clusters_)
        self.unreached_ = ~labeled & ~counts.any(axis=1)
        self.label_distributions_ = self._with_vote(counts, rows)
        self.label_distributions_[labeled] = self.labels_
        self.transduction_ = self.outputs_.decode(self.label_distributions_)
        return self

    def _unfitted(self, rows: Any) -> Any:
        if self.clusterer is None:
            wanted = self.n_clusters or math.ceil(math.sqrt(self.labels_.size))
            return KMeans(min(wanted, distinct_rows(rows).max() + 1), n_init=3, random_state=self.random_state)
        if self.n_clusters is not None:
            raise InputError("n_clusters is for the default k-means; set it on your own clusterer")
        return clone(self.clusterer)

    def _counts(self, clusters: np.ndarray) -> np.ndarray:
        """The labels in each row's cluster. Noise, and a cluster that no training row joined, have none."""
        counts, seen = np.zeros((len(clusters), len(self.classes_))), (clusters >= 0) & (clusters < len(self.counts_))
        counts[seen] = self.counts_[clusters[seen]]
        return counts

    def _with_vote(self, counts: np.ndarray, rows: Any) -> np.ndarray:
        counts = counts + vote(self.labeled_search_, self.labels_, rows) / 2
        return counts / counts.sum(axis=1, keepdims=True)

    def _scores(self, values: Any) -> np.ndarray:
        rows = self.encoder_.encode(values)
        if self.search_ is None:
            return self._with_vote(self._counts(self.clusterer_.predict(rows)), rows)
        return self._with_vote(self._counts(self.clusters_[self.search_.nearest(rows, 1)[1][:, 0]]), rows)
