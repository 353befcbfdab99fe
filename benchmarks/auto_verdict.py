"""How often the verdict is "help" where it must not be and where it should, and whether chosen labels are noticed.

python benchmarks/auto_verdict.py [useless | digits | asked] [COUNT]
"""

import sys
from itertools import cycle, islice, product

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from fewlabel import AutoClassifier, AutoRegressor, query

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


def hide(y, labeled):
    return np.where(np.isin(np.arange(len(y)), labeled), y, np.nan)


def useless(count=200):
    """The columns are independent, and the rule is drawn apart from them, so features alone say nothing of it."""
    found = []
    for seed, (features, rule) in enumerate(islice(cycle(product(FEATURES, RULES)), count)):
        random = np.random.default_rng(seed)
        X = FEATURES[features](random, (500, random.choice([2, 5, 10, 30])))
        signal = RULES[rule](X, random)
        y = signal / (signal.std() or 1) + random.normal(scale=random.choice([0.1, 0.5]), size=len(X))
        target, n_labels = random.choice(list(CUTS)), random.choice([30, 50, 100])
        if CUTS[target]:
            y = np.digitize(y, np.quantile(y, CUTS[target]))
        model = (AutoClassifier if CUTS[target] else AutoRegressor)(random_state=seed).fit(X, hide(y, range(n_labels)))
        found.append({"labels": n_labels, "verdict": model.verdict_.answer, "differs": model.population_.differs})
    found = pd.DataFrame(found)
    print(pd.crosstab(found["labels"], found["verdict"], margins=True))
    print(f"Labelled rows wrongly said to differ: {found['differs'].sum()} of {count}")


def digits(count=20):
    X, y = load_digits(return_X_y=True)
    found = []
    for seed in range(count):
        hidden = hide(y, np.random.default_rng(seed).choice(len(y), 50, replace=False))
        model, rest = AutoClassifier(random_state=seed).fit(X, hidden), np.isnan(hidden)
        scores = [np.mean((own == y)[rest]) for own in (model.predict_supervised(X), model.transduction_)]
        found.append((model.verdict_.answer, *scores))
    found = pd.DataFrame(found, columns=["verdict", "supervised", "auto"])
    print(found["verdict"].value_counts().to_string(), found.mean(numeric_only=True).round(3).to_string(), sep="\n")


def asked(count=5):
    """Twenty random labels, then rounds of twenty that `query` picks."""
    found = []
    for load, seed in product((load_breast_cancer, load_digits, load_diabetes), range(count)):
        X, y = load(return_X_y=True)
        learner, task = (AutoRegressor, "regression") if load is load_diabetes else (AutoClassifier, "classification")
        labeled = np.random.default_rng(seed).choice(len(y), 20, replace=False)
        for round_ in (1, 2):
            labeled = np.append(labeled, query(X, hide(y, labeled), 20, random_state=seed, task=task))
            model = learner(random_state=seed).fit(X, hide(y, labeled))
            found.append((load.__name__.removeprefix("load_"), round_, not model.estimate_.holds_for_all_rows))
    print(f"Of {count} draws, those whose estimate was not passed off as holding for all rows:")
    print(pd.DataFrame(found, columns=["table", "rounds", "noticed"]).groupby(["table", "rounds"]).sum())


if __name__ == "__main__":
    checks = {check.__name__: check for check in (useless, digits, asked)}
    for name in sys.argv[1:2] or checks:
        checks[name](*map(int, sys.argv[2:]))
