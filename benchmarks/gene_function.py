"""Pooled average precision on six gene networks, with 500 labelled genes, over three draws.

python benchmarks/gene_function.py [N_LABELED]
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from fewlabel import GCN, DiffusionVote, HarmonicFunction, NetworkForestClassifier, PCTForestClassifier
from fewlabel.data.catalogue import load_dataset

DEVELOPMENT = ["yeast_string_funcat", "yeast_biogrid_funcat", "human_bioplex_go_cc"]
HELD_OUT = ["yeast_krogan_mips", "human_bioplex_go_mf", "human_bioplex_go_bp"]


def frequencies(data, y):
    return np.tile(y.mean(), (len(y), 1))


def forest(data, y):
    if not isinstance(data.X, pd.DataFrame):
        return None
    return PCTForestClassifier(1.0, hierarchy=data.hierarchy).fit(data.X, y).predict_proba(data.X)


def on_network(model):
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
    data = load_dataset(name)
    for seed in range(3):
        labeled, hidden = np.split(np.random.default_rng(seed).permutation(np.flatnonzero(data.known)), [n_labeled])
        y = data.y.iloc[labeled].reindex(data.y.index)
        for method, run in METHODS.items():
            start = time.process_time()
            if (found := run(data, y)) is not None:
                seconds, truth = time.process_time() - start, data.y.to_numpy()[hidden]
                yield name, method, average_precision_score(truth.ravel(), found[hidden].ravel()), seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows = [row for name in DEVELOPMENT + HELD_OUT for row in scores(name, int((sys.argv[1:] or [500])[0]))]
    table = pd.DataFrame(rows, columns=["network", "method", "precision", "seconds"])
    for value in ("precision", "seconds"):
        print(table.pivot_table(value, "method", "network", sort=False).round(3).to_string())
