"""Deep methods on the 5,000-image MNIST with ten labels a class, at their defaults, beside their supervised twin.

python benchmarks/deep_mnist.py [METHOD ...]
"""

import sys
import time

import numpy as np

from fewlabel import DeepClassifier
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.deep.classifier import METHODS


def accuracy(method, table, split):
    """On test images that the fit did not see."""
    rows = np.random.default_rng(split.repeat).permutation(split.train)
    y = table.y.iloc[rows].where(np.isin(rows, split.labeled))
    model = DeepClassifier(method, image_shape=table.image_shape, progress=False, random_state=split.repeat)
    return 100 * model.fit(table.X.iloc[rows], y).score(table.X.iloc[split.test], table.y.iloc[split.test])


def main(methods):
    table = load_dataset("mnist_5k")
    splits = SplitPlan(n_labeled=(100,), repeats=3, draw="per_class").make(table, seed=0)
    print("| Method | Accuracy | Each seed | CPU seconds a fit |\n|---|---|---|---|")
    for method in methods:
        start = time.process_time()
        scores = [accuracy(method, table, split) for split in splits]
        seconds = (time.process_time() - start) / len(splits)
        each = ", ".join(f"{score:.1f}" for score in scores)
        print(f"| `{method}` | {np.mean(scores):.1f} | {each} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or METHODS)
