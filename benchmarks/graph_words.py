"""Accuracy on word counts with 150 labels, by Euclidean distance / by angle. The networks' links are not used.

python benchmarks/graph_words.py
"""

import numpy as np
import pandas as pd

from fewlabel import ClusterThenLabel, HarmonicFunction, KNeighborsClassifier
from fewlabel.data.catalogue import load_catalogue

SETS = ("cora", "citeseer", "webkb_wisconsin", "twitch_pt")
N_LABELS, N_DRAWS = 150, 3


def accuracy(model, table):
    """The mean over the draws, on the unlabelled rows."""
    truth, found = pd.factorize(table.y)[0], []
    for seed in range(N_DRAWS):
        hidden = np.random.default_rng(seed).permutation(len(truth)) >= N_LABELS
        model.fit(table.X, np.where(hidden | (truth < 0), np.nan, truth))
        predicted = model.transduction_ if hasattr(model, "transduction_") else model.predict(table.X)
        found.append(np.mean((predicted == truth)[hidden & (truth >= 0)]))
    return np.mean(found)


if __name__ == "__main__":
    tables = [load_catalogue()[name].load() for name in SETS]
    print("| Method |", " | ".join(SETS), "|\n" + "|---" * (len(SETS) + 1) + "|")
    for method in (KNeighborsClassifier, HarmonicFunction, ClusterThenLabel):
        cells = (f"{accuracy(method(scale=None), table):.2f} / {accuracy(method(), table):.2f}" for table in tables)
        print(f"| {method.__name__} |", " | ".join(cells), "|", flush=True)
