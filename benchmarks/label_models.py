"""Models of votes on ten real matrices, beside Snorkel if it is installed: accuracy in percent, and CPU seconds.

python benchmarks/label_models.py
"""

import importlib.util
import time

import numpy as np
import pandas as pd

from fewlabel import DawidSkene, LabelModel, MajorityVote
from fewlabel.core.types.votes import ABSTAIN, Votes
from fewlabel.data.catalogue import load_dataset
from fewlabel.study.experiments.weak_labels import label_accuracy

DEVELOPMENT = ["wrench_youtube", "wrench_trec", "wrench_semeval", "crowd_bluebird", "crowd_web"]
HELD_OUT = ["wrench_sms", "wrench_chemprot", "crowd_rte", "crowd_dog", "crowd_trec"]


def as_matrix(votes: Votes) -> np.ndarray:
    """The integer matrix that Snorkel takes. Every model is timed from it."""
    entries = votes.matrix.tocoo()
    matrix = np.full(votes.shape, ABSTAIN)
    matrix[entries.row, entries.col // len(votes.classes)] = entries.col % len(votes.classes)
    return matrix


def main() -> None:
    models = {
        model.__name__: lambda matrix, _, model=model: model().fit(matrix).predict_proba(matrix)
        for model in (MajorityVote, DawidSkene, LabelModel)
    }
    if importlib.util.find_spec("snorkel"):
        from snorkel.labeling.model import LabelModel as Snorkel

        def snorkel(matrix: np.ndarray, n_classes: int) -> np.ndarray:
            model = Snorkel(n_classes, verbose=False)
            model.fit(matrix, seed=0, progress_bar=False)
            return model.predict_proba(matrix)

        snorkel(np.eye(3, dtype=int), 2)  # The first fit imports more of torch.
        models["Snorkel"] = snorkel
    accuracy, seconds = pd.DataFrame(), pd.DataFrame()
    for name in DEVELOPMENT + HELD_OUT:
        data = load_dataset(name)
        matrix = as_matrix(data.votes)
        for model, run in models.items():
            start = time.process_time()
            probabilities = run(matrix, len(data.votes.classes))
            seconds.loc[name, model] = time.process_time() - start
            accuracy.loc[name, model] = 100 * label_accuracy(probabilities, data.votes, data.y)
    for title, names in {"development": DEVELOPMENT, "held out": HELD_OUT, "all": DEVELOPMENT + HELD_OUT}.items():
        accuracy.loc[f"Mean, {title}"] = accuracy.loc[names].mean()
    accuracy.loc["CPU seconds"] = seconds.sum()
    print(accuracy.round(1).to_string())
    if "Snorkel" in models:
        print(f"LabelModel is {seconds['Snorkel'].sum() / seconds['LabelModel'].sum():.1f} times as fast as Snorkel.")


if __name__ == "__main__":
    main()
