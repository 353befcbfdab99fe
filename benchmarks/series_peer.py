"""aeon's side of `series_accuracy.py` and `series_speed.py`. aeon needs an older pandas, so it has a Python of its own.

It reads a pickled (job, series, labels, draws) from the standard input, and prints its answer as JSON.
"""

import json
import pickle
import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.transformations.collection.convolution_based import MiniRocket


def padded(series):
    """MiniRocket takes equal lengths of 9 or more."""
    length = max(9, *(case.shape[1] for case in series))
    return np.array([np.pad(case, ((0, 0), (0, length - case.shape[1]))) for case in series])


def accuracy(X, y, draws):
    models = (MiniRocketClassifier(random_state=0).fit(X[labeled], y[labeled]) for labeled, _ in draws)
    return [model.score(X[rest], y[rest]) for model, (_, rest) in zip(models, draws, strict=True)]


def seconds(X, n_features):
    MiniRocket(n_features).fit_transform(X[:3])
    start = time.process_time()
    MiniRocket(n_features).fit_transform(X)
    return time.process_time() - start


if __name__ == "__main__":
    job, series, *arguments = pickle.load(sys.stdin.buffer)
    print(json.dumps({"accuracy": accuracy, "seconds": seconds}[job](padded(series), *arguments)))
