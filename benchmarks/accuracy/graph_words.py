"""Accuracy on word counts with 150 labels, by Euclidean distance / by angle. The networks' links are not used.

python -m benchmarks.accuracy.graph_words
"""

import numpy as np
import pandas as pd

from benchmarks.common import print_header, print_row
from fewlabel import ClusterThenLabel, HarmonicFunction, KNeighborsClassifier
from fewlabel.data.catalogue import load_dataset

SETS = ("cora", "citeseer", "webkb_wisconsin", "twitch_pt")
N_LABELS = 150
N_DRAWS = 3


def accuracy(model, table):
    """The mean accuracy over the draws, on the unlabelled rows."""
    truth = pd.factorize(table.y)[0]
    scores = []
    for seed in range(N_DRAWS):
        hidden = np.random.default_rng(seed).permutation(len(truth)) >= N_LABELS
        model.fit(table.X, np.where(hidden | (truth < 0), np.nan, truth))
        predicted = model.transduction_ if hasattr(model, "transduction_") else model.predict(table.X)
        scores.append(np.mean((predicted == truth)[hidden & (truth >= 0)]))
    return np.mean(scores)


def main():
    tables = [load_dataset(name) for name in SETS]
    print_header("Method", *SETS)
    for method in (KNeighborsClassifier, HarmonicFunction, ClusterThenLabel):
        cells = (f"{accuracy(method(scale=None), table):.2f} / {accuracy(method(), table):.2f}" for table in tables)
        print_row(method.__name__, *cells)


if __name__ == "__main__":
    main()
