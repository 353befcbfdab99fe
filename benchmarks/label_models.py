"""Models of votes on ten real matrices, beside Snorkel if it is installed: accuracy in percent, and CPU seconds.

python benchmarks/label_models.py
"""

import importlib.util
import time

import numpy as np
import pandas as pd

from fewlabel import DawidSkene, LabelModel, MajorityVote
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.weak.rules import draft_rules
from fewlabel.study.experiments.weak_labels import label_accuracy

DEVELOPMENT = ["wrench_youtube", "wrench_trec", "wrench_semeval", "crowd_bluebird", "crowd_web"]
HELD_OUT = ["wrench_sms", "wrench_chemprot", "crowd_rte", "crowd_dog", "crowd_trec"]
TABLES = [
    "phoneme",
    "spambase",
    "german",
    "chess",
    "kc1",
    "segment",
    "satimage",
    "penbased",
    "texture",
    "contraceptive",
]


def as_matrix(votes: Votes) -> np.ndarray:
    """The integer matrix that Snorkel takes. Every model is timed from it."""
    entries = votes.matrix.tocoo()
    matrix = np.full(votes.shape, ABSTAIN)
    matrix[entries.row, entries.col // len(votes.classes)] = entries.col % len(votes.classes)
    return matrix


def calibration(votes: Votes, gold: pd.Series) -> dict[str, float]:
    """The mean stated probability less the accuracy, in points: without gold labels, and with draws of 50."""
    truth = gold.to_numpy(object)
    scored = np.flatnonzero(votes.covered & gold.notna().to_numpy())

    def gap(given: np.ndarray) -> float:
        model, rest = (
            LabelModel().fit(votes, np.where(np.isin(np.arange(len(truth)), given), truth, None)),
            np.setdiff1d(scored, given),
        )
        return 100 * (
            model.label_distributions_[rest].max(axis=1).mean() - np.mean((model.transduction_ == truth)[rest])
        )

    gaps = np.array([gap(np.random.default_rng(seed).permutation(scored)[:50]) for seed in range(10)])
    return {"too sure by": gap(scored[:0]), "with 50 gold": gaps.mean(), "its mean size": np.abs(gaps).mean()}


def drafted(name: str) -> tuple[Votes, pd.Series]:
    """Five rules a class, drafted from 80 rows of a table, and their votes on up to 1,920 others."""
    table = load_dataset(name)
    rows = np.random.default_rng(0).permutation(len(table.y))[:2000]
    X, codes = table.X.iloc[rows], pd.factorize(table.y.iloc[rows])[0]
    votes = [np.where(rule.fires(X[80:]), rule.label, ABSTAIN) for rule in draft_rules(X[:80], codes[:80], 5)]
    return check_votes(np.column_stack(votes), range(codes.max() + 1)), pd.Series(codes[80:])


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
        for column, gap in calibration(data.votes, data.y).items():
            accuracy.loc[name, column] = gap
    for title, names in {"development": DEVELOPMENT, "held out": HELD_OUT, "all": DEVELOPMENT + HELD_OUT}.items():
        accuracy.loc[f"Mean, {title}"] = accuracy.loc[names].mean()
    accuracy.loc["CPU seconds"] = seconds.sum()
    print(accuracy.round(1).to_string())
    print("Drafted rules:", pd.DataFrame([calibration(*drafted(name)) for name in TABLES]).mean().round(1).to_dict())
    if "Snorkel" in models:
        print(f"LabelModel is {seconds['Snorkel'].sum() / seconds['LabelModel'].sum():.1f} times as fast as Snorkel.")


if __name__ == "__main__":
    main()
