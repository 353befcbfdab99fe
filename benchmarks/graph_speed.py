"""Time and memory of Poisson learning, graph included, on 100,000 × 50, beside GraphLearning if it is installed.

python benchmarks/graph_speed.py [ROWS]
"""

import resource
import sys
import time
from importlib.util import find_spec

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

from fewlabel import PoissonLearning

N_LABELS = 100


def blobs(n_rows):
    """Ten blobs in 10 dimensions, mapped into 50 by a random matrix and tanh."""
    hidden, blob = make_blobs(n_rows, 10, centers=10, cluster_std=4, random_state=0)
    return np.tanh(hidden @ np.random.default_rng(0).normal(size=(10, 50)) / 30), blob


def recall(graph):
    """The share of the 10 exact neighbours of 200 rows that the graph links."""
    points = graph.search_.points
    exact = NearestNeighbors(algorithm="brute").fit(points).kneighbors(points[:200], 11, return_distance=False)[:, 1:]
    return np.mean(graph.weights_[np.arange(200).repeat(10), exact.ravel()] > 0)


def main(n_rows):
    X, blob = blobs(n_rows)
    y = np.where(np.arange(n_rows) < N_LABELS, blob, np.nan)
    PoissonLearning().fit(X[:21_000], y[:21_000])  # Loads the compiled search.
    start = time.process_time()
    model = PoissonLearning().fit(X, y)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    accuracy = np.mean((model.transduction_ == blob)[N_LABELS:])
    print(f"fewlabel: {seconds:.1f} s, accuracy {accuracy:.3f}, peak {peak:.2f} GB, recall {recall(model.graph_):.3f}")
    if find_spec("graphlearning") and n_rows <= 100_000:
        import graphlearning as gl

        start = time.process_time()
        found = gl.ssl.poisson(gl.weightmatrix.knn(X, 10)).fit_predict(np.arange(N_LABELS), blob[:N_LABELS])
        theirs, accuracy = time.process_time() - start, np.mean((found == blob)[N_LABELS:])
        print(f"GraphLearning: {theirs:.1f} s, accuracy {accuracy:.3f}; {theirs / seconds:.1f} times our time")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
