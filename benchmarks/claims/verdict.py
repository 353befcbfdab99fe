"""How often the verdict is "help" where it must not be and where it should, and whether chosen labels are noticed.

python -m benchmarks.claims.verdict [useless | digits | asked] [COUNT]
"""

import sys
from itertools import cycle, islice, product

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from benchmarks.common import first_labels, keep_labels
from fewlabel import AutoClassifier, AutoRegressor, query

# The distributions of the columns, the rules that give the target, and the quantiles that cut it into classes.
FEATURES = {
    "normal": lambda random, shape: random.normal(size=shape),
    "uniform": lambda random, shape: random.uniform(-1.7, 1.7, shape),
    "skewed": lambda random, shape: random.exponential(size=shape) - 1,
    "levels": lambda random, shape: random.integers(-1, 2, shape) * 1.2,
}
RULES = {
    "noise": lambda X, random: np.zeros(len(X)),
    "plane": lambda X, random: X @ random.normal(size=X.shape[1]),
    "one column": lambda X, random: X[:, 0],
    "product": lambda X, random: X[:, 0] * X[:, 1],
    "waves": lambda X, random: np.sin(X @ random.normal(size=(X.shape[1], 3)) * 2 / X.shape[1] ** 0.5).sum(axis=1),
}
CUTS = {"numbers": None, "two classes": [0.5], "rare class": [0.85], "four classes": [0.25, 0.5, 0.75]}


def useless_table(features, rule, random):
    """Simulate a table whose columns are independent, with a rule drawn apart from them, and hide most labels.

    Returns the learner that suits it, its features, its labels and their number.
    """
    X = FEATURES[features](random, (500, random.choice([2, 5, 10, 30])))
    signal = RULES[rule](X, random)
    y = signal / (signal.std() or 1) + random.normal(scale=random.choice([0.1, 0.5]), size=len(X))

    cuts = CUTS[random.choice(list(CUTS))]
    n_labels = random.choice([30, 50, 100])
    if cuts is None:
        return AutoRegressor, X, first_labels(y, n_labels), n_labels
    classes = np.digitize(y, np.quantile(y, cuts))
    return AutoClassifier, X, first_labels(classes, n_labels), n_labels


def useless(count=200):
    """The verdicts on tables whose features alone say nothing of the target, so that unlabelled rows cannot help."""
    fits = []
    for seed, (features, rule) in enumerate(islice(cycle(product(FEATURES, RULES)), count)):
        learner, X, y, n_labels = useless_table(features, rule, np.random.default_rng(seed))
        model = learner(random_state=seed).fit(X, y)
        fits.append({"labels": n_labels, "verdict": model.verdict_.answer, "differs": model.population_.differs})

    fits = pd.DataFrame(fits)
    print(pd.crosstab(fits["labels"], fits["verdict"], margins=True))
    print(f"Labelled rows wrongly said to differ: {fits['differs'].sum()} of {count}")


def digits(count=20):
    """The verdicts on handwritten digits, where unlabelled rows do help, and the accuracy with and without those."""
    X, y = load_digits(return_X_y=True)
    fits = []
    for seed in range(count):
        labeled = np.random.default_rng(seed).choice(len(y), 50, replace=False)
        rest = np.setdiff1d(np.arange(len(y)), labeled)
        model = AutoClassifier(random_state=seed).fit(X, keep_labels(y, labeled))
        supervised = AutoClassifier(random_state=seed).fit(X[labeled], y[labeled])
        fits.append({
            "verdict": model.verdict_.answer,
            "supervised": supervised.score(X[rest], y[rest]),
            "auto": np.mean(model.transduction_[rest] == y[rest]),
        })  # fmt: skip

    fits = pd.DataFrame(fits)
    print(fits["verdict"].value_counts().to_string())
    print(fits.mean(numeric_only=True).round(3).to_string())


def asked(count=5):
    """Whether the estimate is withheld after twenty random labels and rounds of twenty that `query` picks."""
    tables = {
        "breast_cancer": (load_breast_cancer, AutoClassifier, "classification"),
        "digits": (load_digits, AutoClassifier, "classification"),
        "diabetes": (load_diabetes, AutoRegressor, "regression"),
    }
    fits = []
    for name, seed in product(tables, range(count)):
        load, learner, task = tables[name]
        X, y = load(return_X_y=True)
        labeled = np.random.default_rng(seed).choice(len(y), 20, replace=False)
        for n_rounds in (1, 2):
            labeled = np.append(labeled, query(X, keep_labels(y, labeled), 20, random_state=seed, task=task))
            model = learner(random_state=seed).fit(X, keep_labels(y, labeled))
            fits.append({"table": name, "rounds": n_rounds, "noticed": not model.estimate_.holds_for_all_rows})

    print(f"Of {count} draws, those whose estimate was not passed off as holding for all rows:")
    print(pd.DataFrame(fits).groupby(["table", "rounds"]).sum())


def main():
    checks = {check.__name__: check for check in (useless, digits, asked)}
    for name in sys.argv[1:2] or checks:
        checks[name](*map(int, sys.argv[2:]))


if __name__ == "__main__":
    main()
