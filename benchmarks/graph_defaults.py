"""The graph methods' defaults beside their textbook forms, on data that shaped no default."""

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
METHODS = {
    HarmonicFunction: {"contrast": None},
    LabelPropagation: {"contrast": None},
    PoissonLearning: {"contrast": None},
    MinCut: {"anchor": 0},
}


def scores(name):
    data = load_dataset(name)
    X, c = data.X, pd.factorize(data.y)[0]
    if data.graph is None:
        rows = np.random.default_rng(0).permutation(len(c))[:1500]
        X, c = take_rows(X, rows), c[rows]
    graph = NeighborGraph().fit(X, graph=data.graph)
    for seed in range(3):
        hidden = np.random.default_rng(seed).permutation(len(c)) >= 50
        y = np.where(hidden, np.nan, c)
        twin = KNeighborsClassifier().fit(X, y).predict(X)
        for method, textbook in METHODS.items():
            if method is not MinCut or c.max() == 1:
                found = [model.fit(X, y, graph=graph).transduction_ for model in (method(**textbook), method())]
                yield method.__name__, *(np.mean((own == c)[hidden]) for own in (twin, *found))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows = [(kind, name, *row) for kind, names in DATASETS.items() for name in names for row in scores(name)]
    table = pd.DataFrame(rows, columns=["data", "dataset", "method", "k-NN", "textbook", "default"])
    print(table.groupby(["data", "method"], sort=False).mean(numeric_only=True).round(3).to_string())
