"""Our approximate search beside FAISS and usearch, at about equal recall. It needs `faiss-cpu` and `usearch`."""

import time
from functools import partial

import faiss
import numpy as np
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
from usearch.index import Index

from fewlabel.methods.graph.inverted_file import InvertedFileIndex

K = 11


def ours(X):
    return InvertedFileIndex(X).kneighbors(X, K)


def faiss_inverted_file(description, X, **search):
    index = faiss.index_factory(X.shape[1], description)
    cells = faiss.extract_index_ivf(index)
    cells.cp.niter, cells.cp.min_points_per_centroid, cells.cp.max_points_per_centroid, cells.nprobe = 4, 1, 24, 12
    for name, value in search.items():
        setattr(index, name, value)
    index.train(X)
    index.add(X)
    return index.search(X, K)[1]


def faiss_hnsw(X):
    index = faiss.IndexHNSWFlat(X.shape[1], 12)
    index.hnsw.efConstruction, index.hnsw.efSearch = 24, 16
    index.add(X)
    return index.search(X, K)[1]


def usearch(X):
    index = Index(ndim=X.shape[1], metric="l2sq", dtype="f32", connectivity=12, expansion_add=24, expansion_search=16)
    index.add(np.arange(len(X)), X, threads=1)
    return index.search(X, K, threads=1).keys


if __name__ == "__main__":
    blobs, _ = make_blobs(100_000, 10, centers=10, cluster_std=4, random_state=0)
    X = np.tanh(blobs @ np.random.default_rng(0).normal(size=(10, 50)) / 20)
    exact = NearestNeighbors(algorithm="brute").fit(X).kneighbors(X[:300], K, return_distance=False)
    ours(X[:3000])  # Loads the compiled code.
    for name, search in {
        "ours": ours,
        "FAISS, inverted file": partial(faiss_inverted_file, "IVF781,Flat"),
        "FAISS, fast scan": partial(faiss_inverted_file, "IVF781,PQ25x4fs,RFlat", k_factor=6),
        "FAISS, HNSW": faiss_hnsw,
        "usearch": usearch,
    }.items():
        with threadpool_limits(1):
            start, found = time.process_time(), search(X)
        recall = np.mean([np.isin(true, own).mean() for true, own in zip(exact, found, strict=False)])
        print(f"{name:22}{time.process_time() - start:5.1f} s, recall {recall:.3f}")
