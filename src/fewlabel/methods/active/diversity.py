"""Picks that spread over the rows. Each returns distinct positions, even where rows coincide."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from fewlabel.columns.encoder_choice import Slots
from fewlabel.columns.features import check_features
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.encoders.text import NGRAMS, TextEncoder


def embedded(X: Any, encoder: Any, both_views: bool) -> Any:
    """`X` through an `encoder`, or the default one. Embeddings come as rows of length 1, which later steps leave be."""
    table = TableEncoder()
    values = check_features(table, X, reset=True, slots=Slots.of(encoder, both_views))
    rows = table.fit_checked(values, table.columns_).encode(values)
    return normalize(rows - rows.mean(axis=0)) if table.columns_.blocks else rows


def as_points(X: Any) -> Any:
    """Rows as points between which distances make sense. A bare list of texts gets n-grams, which need no download."""
    points = TableEncoder(text=TextEncoder(NGRAMS) if X.ndim == 1 else None).fit_transform(X)
    if sparse.issparse(points):  # k-means takes 32-bit indices only.
        points.indices, points.indptr = sparse.safely_cast_index_arrays(points)
    return points


def farthest_first(points: Any, labeled: Any, n: int) -> np.ndarray:
    """Greedy k-centre: each pick is the point farthest from the `labeled` points and the earlier picks."""
    squares = row_norms(points, squared=True)
    gaps = pairwise_distances_argmin_min(points, labeled)[1] ** 2
    picks = np.empty(n, int)
    for k in range(n):
        pick = picks[k] = gaps.argmax()
        centre = points[[pick]].toarray()[0] if sparse.issparse(points) else points[pick]
        np.minimum(gaps, squares - 2 * (points @ centre) + squares[pick], out=gaps)
        gaps[pick] = -np.inf
    return picks


def representatives(points: Any, n: int, seed: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The point nearest the centre of each of `n` k-means clusters, the heaviest cluster first."""
    if weights is not None:
        weights = weights + 1e-12  # They may all be zero.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Fewer distinct points than n.
        k_means = KMeans(n, n_init=1, max_iter=20, random_state=seed).fit(points, sample_weight=weights)
    clusters, distances = pairwise_distances_argmin_min(points, k_means.cluster_centers_)
    nearest_first = np.argsort(distances, kind="stable")
    found, firsts = np.unique(clusters[nearest_first], return_index=True)
    picks = nearest_first[firsts][np.argsort(-np.bincount(clusters, weights)[found], kind="stable")]
    return np.concatenate([picks, np.setdiff1d(np.arange(points.shape[0]), picks)])[:n]
