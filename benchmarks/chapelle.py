"""Mean error in percent on the unlabelled rows of Chapelle's 12 official splits, at 10 / 100 labels.

python benchmarks/chapelle.py [--sets SET ...] [--methods METHOD ...]
"""

import argparse

import numpy as np

from fewlabel import NotApplicable
from fewlabel.data.catalogue import load_catalogue
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.registry import load_registry

SETS = ("g241c", "g241d", "digit1", "usps", "coil", "coil2", "bci", "text")


accuracy = Metric(name="accuracy")


def errors(evaluation, method):
    try:
        scores = {
            (s.n_labeled, s.repeat): accuracy(*FittedModel(evaluation, method, s).predict(["transductive"]))
            for s in evaluation.data.splits
        }
    except NotApplicable:
        return "n/a"
    return " / ".join(f"{100 - 100 * np.mean([scores[n, r] for r in range(12)]):.2f}" for n in (10, 100))


def main(sets, methods):
    entries, registry = [load_catalogue()[f"chapelle_{name}"] for name in sets], load_registry()
    evaluations = [Evaluation(entry.name, entry.task, entry.load()) for entry in entries]
    print("| Method |", " | ".join(sets), "|\n" + "|---" * (len(sets) + 1) + "|")
    for name in methods:
        print(
            f"| {name} |", " | ".join(errors(evaluation, registry[name]) for evaluation in evaluations), "|", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument(
        "--methods", nargs="+", default=["1-NN", "Propagation", "Harmonic", "Poisson", "Mincut", "SVM", "S3VM"]
    )
    main(**vars(parser.parse_args()))
