"""aeon's side of the two benchmarks of series. aeon needs an older pandas, so it has a Python of its own.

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
    """Pad the series with zeros, since MiniRocket takes equal lengths of 9 or more."""
    length = max(9, *(case.shape[1] for case in series))
    return np.array([np.pad(case, ((0, 0), (0, length - case.shape[1]))) for case in series])


def accuracy(X, y, draws):
    """The accuracy on the unlabelled series of each draw."""
    scores = []
    for labeled, rest in draws:
        model = MiniRocketClassifier(random_state=0).fit(X[labeled], y[labeled])
        scores.append(model.score(X[rest], y[rest]))
    return scores


def seconds(X, n_features):
    """The CPU seconds to fit and encode, once the kernels are compiled."""
    MiniRocket(n_features).fit_transform(X[:3])
    start = time.process_time()
    MiniRocket(n_features).fit_transform(X)
    return time.process_time() - start


if __name__ == "__main__":
    job, series, *arguments = pickle.load(sys.stdin.buffer)
    print(json.dumps({"accuracy": accuracy, "seconds": seconds}[job](padded(series), *arguments)))
