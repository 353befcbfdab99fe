"""Models of votes on 15 real matrices, beside Snorkel if it is installed: accuracy in percent, and CPU seconds.

python -m benchmarks.accuracy.label_models
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from benchmarks.common import timed
from fewlabel import DawidSkene, LabelModel, MajorityVote
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.weak.rules import draft_rules
from fewlabel.study.experiments.weak_labels import label_accuracy

DEVELOPMENT = [
    "wrench_youtube", "wrench_trec", "wrench_semeval", "crowd_bluebird", "crowd_web", "votes_yelp",
    "votes_breast_cancer",
]  # fmt: skip
HELD_OUT = [
    "wrench_sms", "wrench_chemprot", "crowd_rte", "crowd_dog", "crowd_trec", "votes_basketball", "votes_cardio",
    "votes_aa2",
]  # fmt: skip
TABLES = [
    "phoneme", "spambase", "german", "chess", "kc1", "segment", "satimage", "penbased", "texture", "contraceptive",
]  # fmt: skip
N_GOLD = 50
N_GOLD_DRAWS = 10
N_DRAFTING_ROWS = 80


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
        is_given = np.isin(np.arange(len(truth)), given)
        model = LabelModel().fit(votes, np.where(is_given, truth, None))
        rest = np.setdiff1d(scored, given)
        stated = model.label_distributions_[rest].max(axis=1).mean()
        return 100 * (stated - np.mean((model.transduction_ == truth)[rest]))

    draws = [np.random.default_rng(seed).permutation(scored)[:N_GOLD] for seed in range(N_GOLD_DRAWS)]
    gaps = np.array([gap(given) for given in draws])
    without_gold = gap(scored[:0])
    return {
        "too sure by": without_gold,
        "size": abs(without_gold),
        "with 50 gold": gaps.mean(),
        "size with gold": np.abs(gaps).mean(),
    }


def drafted(name: str) -> tuple[Votes, pd.Series]:
    """Five rules a class, drafted from 80 rows of a table, and their votes on up to 1,920 others."""
    table = load_dataset(name)
    rows = np.random.default_rng(0).permutation(len(table.y))[:2000]
    X = table.X.iloc[rows]
    codes = pd.factorize(table.y.iloc[rows])[0]

    rules = draft_rules(X[:N_DRAFTING_ROWS], codes[:N_DRAFTING_ROWS], 5)
    votes = [np.where(rule.fires(X[N_DRAFTING_ROWS:]), rule.label, ABSTAIN) for rule in rules]
    return check_votes(np.column_stack(votes), range(codes.max() + 1)), pd.Series(codes[N_DRAFTING_ROWS:])


def ours(model: type, matrix: np.ndarray, n_classes: int) -> np.ndarray:
    return model().fit(matrix).predict_proba(matrix)


def snorkel(matrix: np.ndarray, n_classes: int) -> np.ndarray:
    from snorkel.labeling.model import LabelModel as Snorkel

    model = Snorkel(n_classes, verbose=False)
    model.fit(matrix, seed=0, progress_bar=False)
    return model.predict_proba(matrix)


def main() -> None:
    models = {model.__name__: partial(ours, model) for model in (MajorityVote, DawidSkene, LabelModel)}
    if find_spec("snorkel"):
        snorkel(np.eye(3, dtype=int), 2)  # The first fit imports more of torch.
        models["Snorkel"] = snorkel

    accuracy = pd.DataFrame()
    seconds = pd.DataFrame()
    for name in DEVELOPMENT + HELD_OUT:
        data = load_dataset(name)
        matrix = as_matrix(data.votes)
        for model, predict in models.items():
            probabilities, seconds.loc[name, model] = timed(predict, matrix, len(data.votes.classes))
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
