"""The graph methods' defaults beside their textbook forms, on data that shaped no default.

python -m benchmarks.accuracy.graph_defaults
"""

import warnings

import numpy as np
import pandas as pd

from fewlabel import HarmonicFunction, KNeighborsClassifier, LabelPropagation, MinCut, NeighborGraph, PoissonLearning
from fewlabel.core.learning.inputs import take_rows
from fewlabel.data.catalogue import load_dataset

DATASETS = {
    "tables": [
        "bank_marketing", "banknote_authentication", "qsar_biodeg", "eeg_eye_state", "phishing", "diabetic", "adult",
        "wall_robot_navigation", "first_order_theorem_proving", "anneal", "optdigits_openml", "page_blocks_openml",
        "twonorm", "ring", "splice", "vehicle",
    ],
    "networks": ["twitch_de", "twitch_en", "twitch_es", "twitch_fr", "twitch_ru", "actor", "blogcatalog", "sinanet"],
}  # fmt: skip
# The parameters that give each method its textbook form.
TEXTBOOK_PARAMS = {
    HarmonicFunction: {"contrast": None},
    LabelPropagation: {"contrast": None},
    PoissonLearning: {"contrast": None},
    MinCut: {"anchor": 0},
}
MAX_ROWS = 1500
N_LABELS = 50
N_DRAWS = 3


def scores(name):
    """Yield each method's name, and the accuracies of k-NN, its textbook form and its default, for each draw."""
    data = load_dataset(name)
    X = data.X
    truth = pd.factorize(data.y)[0]
    if data.graph is None:
        # With a draw's own seed, that draw would undo the shuffle, and label the file's first rows.
        rows = np.random.default_rng(N_DRAWS).permutation(len(truth))[:MAX_ROWS]
        X = take_rows(X, rows)
        truth = truth[rows]
    graph = NeighborGraph().fit(X, graph=data.graph)

    for seed in range(N_DRAWS):
        is_hidden = np.random.default_rng(seed).permutation(len(truth)) >= N_LABELS
        y = np.where(is_hidden, np.nan, truth)
        twin = KNeighborsClassifier().fit(X, y).predict(X)
        for method, params in TEXTBOOK_PARAMS.items():
            if method is MinCut and truth.max() != 1:  # It takes two classes only.
                continue
            textbook = method(**params).fit(X, y, graph=graph).transduction_
            default = method().fit(X, y, graph=graph).transduction_
            yield (
                method.__name__,
                *(np.mean((predicted == truth)[is_hidden]) for predicted in (twin, textbook, default)),
            )


def main():
    warnings.simplefilter("ignore")
    rows = []
    for group, names in DATASETS.items():
        for name in names:
            rows += [(group, name, *row) for row in scores(name)]
    table = pd.DataFrame(rows, columns=["data", "dataset", "method", "k-NN", "textbook", "default"])
    print(table.groupby(["data", "method"], sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
