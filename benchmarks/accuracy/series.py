"""Accuracy on the unlabelled series with 30 labels, beside aeon's MiniRocket with ridge on the same draws.

    python -m benchmarks.accuracy.series [PYTHON_WITH_AEON]

Without such a Python, the peer is left out.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.common import HELD_OUT, ask_aeon, keep_labels, load_rows
from fewlabel import AutoClassifier, SeriesEncoder
from fewlabel.core.protocol.significance import wilcoxon

DEVELOPMENT = ["italy_power", "osu_leaf", "swedish_leaf", "racket_sports", "plaid"]
MAX_SERIES = 1200
N_LABELS = 30
N_DRAWS = 5


def sample(name):
    """The series, their classes, and each draw's labelled and unlabelled positions."""
    X, y = load_rows(name)
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:MAX_SERIES])
    draws = [np.split(np.random.default_rng(seed).permutation(len(rows)), [N_LABELS]) for seed in range(N_DRAWS)]
    return X[rows], y[rows], draws


def one_draw(X, y, labeled, rest):
    """The accuracy of each of our methods on the unlabelled series."""
    predictions = {
        "Majority": np.bincount(y[labeled]).argmax(),
        "Labelled alone": AutoClassifier(encoder=SeriesEncoder()).fit(X[labeled], y[labeled]).predict(X[rest]),
        "Auto": AutoClassifier(encoder=SeriesEncoder()).fit(X, keep_labels(y, labeled)).transduction_[rest],
    }
    return {method: np.mean(predicted == y[rest]) for method, predicted in predictions.items()}


def mean_scores(name, python):
    X, y, draws = sample(name)
    scores = pd.DataFrame([one_draw(X, y, labeled, rest) for labeled, rest in draws])
    if python:
        scores["MiniRocket"] = ask_aeon(python, "accuracy", list(X), y, draws)
    return 100 * scores.mean()


def main(python=None):
    table = pd.DataFrame({name: mean_scores(name, python) for name in DEVELOPMENT + HELD_OUT["series"]}).T
    print(table.round(1).to_string())
    for part, names in {"development": DEVELOPMENT, "held out": HELD_OUT["series"], "all": table.index}.items():
        scores = table.loc[names]
        print(part, scores.mean().round(1).to_dict())
        if python:
            print("  against MiniRocket:", wilcoxon((scores["Auto"] - scores["MiniRocket"]).to_numpy()))


if __name__ == "__main__":
    main(*sys.argv[1:])
