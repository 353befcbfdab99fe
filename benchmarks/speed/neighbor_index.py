"""Our approximate search beside FAISS and usearch, at about equal recall. It needs `faiss-cpu` and `usearch`.

python -m benchmarks.speed.neighbor_index
"""

from functools import partial

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.common import timed
from fewlabel.methods.graph.inverted_file import InvertedFileIndex

K = 11  # Each row itself, and its ten neighbours.
N_CHECKED = 300  # Rows whose exact neighbours give the recall.


def ours(X):
    return InvertedFileIndex(X).kneighbors(X, K)


def faiss_inverted_file(description, X, **search):
    import faiss

    index = faiss.index_factory(X.shape[1], description)
    cells = faiss.extract_index_ivf(index)
    cells.cp.niter = 4
    cells.cp.min_points_per_centroid = 1
    cells.cp.max_points_per_centroid = 24
    cells.nprobe = 12
    for name, value in search.items():
        setattr(index, name, value)
    index.train(X)
    index.add(X)
    return index.search(X, K)[1]


def faiss_hnsw(X):
    import faiss

    index = faiss.IndexHNSWFlat(X.shape[1], 12)
    index.hnsw.efConstruction = 24
    index.hnsw.efSearch = 16
    index.add(X)
    return index.search(X, K)[1]


def usearch(X):
    from usearch.index import Index

    index = Index(ndim=X.shape[1], metric="l2sq", dtype="f32", connectivity=12, expansion_add=24, expansion_search=16)
    index.add(np.arange(len(X)), X, threads=1)
    return index.search(X, K, threads=1).keys


SEARCHES = {
    "ours": ours,
    "FAISS, inverted file": partial(faiss_inverted_file, "IVF781,Flat"),
    "FAISS, fast scan": partial(faiss_inverted_file, "IVF781,PQ25x4fs,RFlat", k_factor=6),
    "FAISS, HNSW": faiss_hnsw,
    "usearch": usearch,
}


def main():
    blobs, _ = make_blobs(100_000, 10, centers=10, cluster_std=4, random_state=0)
    X = np.tanh(blobs @ np.random.default_rng(0).normal(size=(10, 50)) / 20)
    exact = NearestNeighbors(algorithm="brute").fit(X).kneighbors(X[:N_CHECKED], K, return_distance=False)

    for name, search in SEARCHES.items():
        search(X[:3000])  # Loads the library, so that its threads can be limited, and any compiled code.
        with threadpool_limits(1):
            neighbors, seconds = timed(search, X)
        recall = np.mean(
            [np.isin(true, found).mean() for true, found in zip(exact, neighbors[:N_CHECKED], strict=True)]
        )
        print(f"{name:22}{seconds:5.1f} s, recall {recall:.3f}")


if __name__ == "__main__":
    main()
