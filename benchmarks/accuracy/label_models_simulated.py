"""LabelModel on simulated sources of known accuracy: means over ten draws of 3,000 items.

python -m benchmarks.accuracy.label_models_simulated
"""

import numpy as np
import pandas as pd

from fewlabel import LabelModel
from fewlabel.data.simulators.votes import Options, load
from fewlabel.methods.weak.base import measured_accuracies
from fewlabel.study.experiments.weak_labels import label_accuracy

GOOD = {"count": 3, "accuracy": 0.8}
RULES = [{"count": 3, "accuracy": 0.85, "coverage": 0.3, "label": label} for label in (0, 1)]
WEAK = {"count": 5, "accuracy": 0.6}
CASES = {
    "3 independent workers": [GOOD],
    "8 independent workers": [{"count": 8, "accuracy": (0.55, 0.9), "coverage": 0.7}],
    "12 independent rules": [{"count": 6, "accuracy": (0.55, 0.95), "coverage": 0.2, "label": k} for k in (0, 1)],
    "3 good, 5 exact copies": [GOOD, WEAK | {"dependence": 1}],
    "3 good, block of 5 at 0.8": [GOOD, WEAK | {"dependence": 0.8}],
    "6 rules, block of 5 at 0.9": [*RULES, WEAK | {"coverage": 0.3, "label": 1, "dependence": 0.9}],
    "3 good, loose block of 5 at 0.5": [GOOD, WEAK | {"dependence": 0.5}],
}


def measure(groups: list[dict], seed: int) -> dict[str, float]:
    """The figures of one draw from these groups of sources."""
    data = load(Options(groups=groups, rows=3000, seed=seed))
    model = LabelModel().fit(data.votes)
    return {
        "majority vote": 100 * label_accuracy(data.votes.counts, data.votes, data.y),
        "LabelModel": 100 * label_accuracy(model.predict_proba(data.votes), data.votes, data.y),
        "stated": 100 * model.label_distributions_[data.votes.covered].max(axis=1).mean(),
        "accuracy error": np.abs(model.accuracies_ - measured_accuracies(data.votes, data.y)).mean(),
        "blocks exact": model.blocks_ == data.blocks,
    }


def main() -> None:
    means = {name: pd.DataFrame(measure(groups, seed) for seed in range(10)).mean() for name, groups in CASES.items()}
    print(pd.DataFrame(means).T.round(3).to_string())


if __name__ == "__main__":
    main()
