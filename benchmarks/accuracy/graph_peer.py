"""Accuracy of the graph methods with their defaults on raw digits and wine, beside GraphLearning on the same draws.

python -m benchmarks.accuracy.graph_peer
"""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_wine

from benchmarks.common import keep_labels, print_header, print_row
from fewlabel import HarmonicFunction, LabelPropagation, NeighborGraph, PoissonLearning

N_DRAWS = 30


def accuracies(X, truth, draws):
    """Each method's mean accuracy on the unlabelled rows."""
    import graphlearning

    our_graph = NeighborGraph().fit(X)
    their_graph = graphlearning.weightmatrix.knn(X, 10)
    scores = []
    for labeled in draws:
        y = keep_labels(truth, labeled)
        predictions = {}
        for method in (LabelPropagation, HarmonicFunction, PoissonLearning):
            predictions[method.__name__] = method().fit(X, y, graph=our_graph).transduction_
        for peer in (graphlearning.ssl.laplace, graphlearning.ssl.poisson):
            predictions[f"GraphLearning's {peer.__name__}"] = peer(their_graph).fit_predict(labeled, truth[labeled])
        scores.append({name: np.mean((predicted == truth)[np.isnan(y)]) for name, predicted in predictions.items()})
    return pd.DataFrame(scores).mean()


def per_class(truth, count, seed):
    """Draw the positions of so many rows of each class."""
    rng = np.random.default_rng(seed)
    drawn = [rng.choice(np.flatnonzero(truth == code), count, replace=False) for code in np.unique(truth)]
    return np.concatenate(drawn)


def main():
    X, digit = load_digits(return_X_y=True)
    columns = [accuracies(X, digit, [per_class(digit, count, seed) for seed in range(N_DRAWS)]) for count in (1, 5)]
    X, cultivar = load_wine(return_X_y=True)
    columns.append(accuracies(X, cultivar, [np.arange(0, len(X), 10)]))

    print_header("Method", "Digits, 1 label a class", "Digits, 5 a class", "Wine, every tenth label")
    for name in columns[0].index:
        print_row(name, *(f"{column[name]:.3f}" for column in columns))


if __name__ == "__main__":
    main()
