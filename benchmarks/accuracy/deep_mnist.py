"""Deep methods on the 5,000-image MNIST with ten labels a class, at their defaults, beside their supervised twin.

python -m benchmarks.accuracy.deep_mnist [METHOD ...]
"""

import sys

import numpy as np

from benchmarks.common import print_header, print_row, timed
from fewlabel import DeepClassifier
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.deep.classifier import METHODS


def accuracy(method, table, split):
    """The accuracy in percent on test images that the fit did not see."""
    rows = np.random.default_rng(split.repeat).permutation(split.train)
    y = table.y.iloc[rows].where(np.isin(rows, split.labeled))
    model = DeepClassifier(method, image_shape=table.image_shape, progress=False, random_state=split.repeat)
    return 100 * model.fit(table.X.iloc[rows], y).score(table.X.iloc[split.test], table.y.iloc[split.test])


def main(methods):
    table = load_dataset("mnist_5k")
    splits = SplitPlan(n_labeled=(100,), repeats=3, draw="per_class").make(table, seed=0)
    print_header("Method", "Accuracy", "Each seed", "CPU seconds a fit")
    for method in methods:
        scores, seconds = np.transpose([timed(accuracy, method, table, split) for split in splits])
        each_seed = ", ".join(f"{score:.1f}" for score in scores)
        print_row(f"`{method}`", f"{scores.mean():.1f}", each_seed, f"{seconds.mean():.0f}")


if __name__ == "__main__":
    main(sys.argv[1:] or METHODS)
