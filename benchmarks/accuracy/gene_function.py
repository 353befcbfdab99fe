"""Pooled average precision on six gene networks, with 500 labelled genes, over three draws.

python -m benchmarks.accuracy.gene_function [N_LABELED]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.common import timed
from fewlabel import GCN, DiffusionVote, HarmonicFunction, NetworkForestClassifier, PCTForestClassifier
from fewlabel.data.catalogue import load_dataset

DEVELOPMENT = ["yeast_string_funcat", "yeast_biogrid_funcat", "human_bioplex_go_cc"]
HELD_OUT = ["yeast_krogan_mips", "human_bioplex_go_mf", "human_bioplex_go_bp"]
N_DRAWS = 3


def frequencies(data, y):
    """Predict each function's frequency among the labelled genes."""
    return np.tile(y.mean(), (len(y), 1))


def forest(data, y):
    """Predict from the genes' features, or return None if they have none."""
    if not isinstance(data.X, pd.DataFrame):
        return None
    return PCTForestClassifier(1.0, hierarchy=data.hierarchy).fit(data.X, y).predict_proba(data.X)


def on_network(model):
    """Make a method of an estimator that takes the network."""
    return lambda data, y: model.set_params(hierarchy=data.hierarchy).fit(data.X, y, data.graph).label_distributions_


METHODS = {
    "Frequencies": frequencies,
    "Forest on features": forest,
    "Neighbours' vote": on_network(DiffusionVote(1, normalize=False)),
    "HarmonicFunction": on_network(HarmonicFunction()),
    "GCN": on_network(GCN(progress=False, random_state=0)),
    "DiffusionVote": on_network(DiffusionVote()),
    "NetworkForestClassifier": on_network(NetworkForestClassifier()),
}


def scores(name, n_labeled):
    """Yield the network, the method, its average precision and its CPU seconds, for each draw and method."""
    data = load_dataset(name)
    for seed in range(N_DRAWS):
        labeled, hidden = np.split(np.random.default_rng(seed).permutation(np.flatnonzero(data.known)), [n_labeled])
        y = data.y.iloc[labeled].reindex(data.y.index)
        truth = data.y.to_numpy()[hidden]
        for method, predict in METHODS.items():
            probabilities, seconds = timed(predict, data, y)
            if probabilities is not None:
                yield name, method, average_precision_score(truth.ravel(), probabilities[hidden].ravel()), seconds


def main(n_labeled=500):
    warnings.simplefilter("ignore")
    rows = [row for name in DEVELOPMENT + HELD_OUT for row in scores(name, n_labeled)]
    table = pd.DataFrame(rows, columns=["network", "method", "precision", "seconds"])
    for value in ("precision", "seconds"):
        print(table.pivot_table(value, "method", "network", sort=False).round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
