"""Accuracy of the graph methods with their defaults on raw digits and wine, beside GraphLearning on the same draws.

python benchmarks/graph_accuracy.py
"""

import graphlearning as gl
import numpy as np
from sklearn.datasets import load_digits, load_wine

from fewlabel import HarmonicFunction, LabelPropagation, NeighborGraph, PoissonLearning

N_DRAWS = 30


def accuracies(X, truth, draws):
    """Each method's mean accuracy on the unlabelled rows."""
    ours, theirs, found = NeighborGraph().fit(X), gl.weightmatrix.knn(X, 10), {}
    for labeled in draws:
        y = np.full(len(truth), np.nan)
        y[labeled] = truth[labeled]
        predictions = {
            method.__name__: method().fit(X, y, graph=ours).transduction_
            for method in (LabelPropagation, HarmonicFunction, PoissonLearning)
        } | {
            f"GraphLearning's {method.__name__}": method(theirs).fit_predict(labeled, truth[labeled])
            for method in (gl.ssl.laplace, gl.ssl.poisson)
        }
        for name, predicted in predictions.items():
            found.setdefault(name, []).append(np.mean((predicted == truth)[np.isnan(y)]))
    return {name: np.mean(values) for name, values in found.items()}


def per_class(truth, count, seed):
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.choice(np.flatnonzero(truth == c), count, replace=False) for c in np.unique(truth)])


if __name__ == "__main__":
    X, digit = load_digits(return_X_y=True)
    columns = [accuracies(X, digit, [per_class(digit, count, seed) for seed in range(N_DRAWS)]) for count in (1, 5)]
    columns.append(accuracies(*load_wine(return_X_y=True), [np.arange(0, 178, 10)]))
    print("| Method | Digits, 1 label a class | Digits, 5 a class | Wine, every tenth label |\n|---|---|---|---|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.3f}" for column in columns), "|")
