"""Mean error in percent on the unlabelled rows of Chapelle's 12 official splits, at 10 / 100 labels.

python -m benchmarks.accuracy.chapelle [--sets SET ...] [--methods METHOD ...]
"""

import argparse

import numpy as np

from benchmarks.common import print_header, print_row
from fewlabel import NotApplicable
from fewlabel.data.catalogue import load_catalogue
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.shipped import load_registry

SETS = ("g241c", "g241d", "digit1", "usps", "coil", "coil2", "bci", "text")
METHODS = ("1-NN", "Propagation", "Harmonic", "Poisson", "Mincut", "SVM", "S3VM")
LABEL_COUNTS = (10, 100)
ACCURACY = Metric(name="accuracy")


def mean_error(evaluation, method, n_labeled):
    """The error in percent, over the official splits with so many labels."""
    splits = [split for split in evaluation.data.splits if split.n_labeled == n_labeled]
    scores = [ACCURACY(*FittedModel(evaluation, method, split).predict(["transductive"])) for split in splits]
    return 100 - 100 * np.mean(scores)


def cell(evaluation, method):
    try:
        return " / ".join(f"{mean_error(evaluation, method, count):.2f}" for count in LABEL_COUNTS)
    except NotApplicable:
        return "n/a"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--methods", nargs="+", default=METHODS)
    arguments = parser.parse_args()

    registry = load_registry()
    entries = [load_catalogue()[f"chapelle_{name}"] for name in arguments.sets]
    evaluations = [Evaluation(entry.name, entry.task, entry.load()) for entry in entries]
    print_header("Method", *arguments.sets)
    for name in arguments.methods:
        print_row(name, *(cell(evaluation, registry[name]) for evaluation in evaluations))


if __name__ == "__main__":
    main()
