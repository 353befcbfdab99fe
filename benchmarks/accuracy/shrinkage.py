"""Shrunk trees and forests beside pruned and plain ones, the constant, and scikit-learn's.

python -m benchmarks.accuracy.shrinkage [trees] [forests]

Scores are in hundredths, on held-out rows: pooled average precision, or RRMSE against the labelled rows' mean.
"""

import warnings
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.accuracy.tree_splits import split
from benchmarks.common import chosen
from fewlabel import TableEncoder
from fewlabel.core.protocol.metrics import average_precision

# None of these shaped the rules of shrinkage. The yeast hierarchies share their genes.
SETS = {
    "Hierarchies": [
        "cellcycle_fun", "gasch1_fun", "pheno_fun", "spo_fun", "derisi_go", "spo_go", "eisen_go", "diatoms",
        "imclef07d", "slovenian_rivers",
    ],
    "Label sets": [
        "bibtex", "genbase", "langlog", "ohsumed", "scene", "tmc2007_500", "yeast_mulan", "movies",
        "drugbank_atc_level1",
    ],
    "Several numbers": [
        "births1", "collembola", "households", "oes97", "sarcos", "scpf", "sf2_mulan", "soil_quality", "bikes_daily",
        "nmes1988", "budget_uk",
    ],
    "One number": ["abalone_arff", "cpu_act", "elevators", "stock", "winequality_red_csv"],
}  # fmt: skip
LABEL_COUNTS = (50, 200)
MAX_ROWS = 1300
PLAIN = {"shrinkage": False}


def has_numbers(case):
    return case.task in ("regression", "mtr")


def score(case, predictions):
    """Average precision, or minus the RRMSE over the targets that vary: higher is better."""
    predictions = predictions.reshape(case.y_test.shape)
    if not has_numbers(case):
        return 100 * average_precision(case.y_test, predictions)
    errors = np.nanmean((case.y_test - predictions) ** 2, axis=0)
    errors_of_mean = np.nanmean((case.y_test - np.nanmean(case.y, axis=0)) ** 2, axis=0)
    varies = errors_of_mean > 0
    return -100 * np.sqrt(errors[varies] / errors_of_mean[varies]).mean()


def score_ours(case, model):
    model.fit(case.X, case.y)
    return score(case, model.predict(case.X_test) if has_numbers(case) else model.predict_proba(case.X_test))


def score_peer(case, regressor, n_labeled):
    """A scikit-learn regressor on the labelled rows. On 0/1 targets its splits are those of the Gini index."""
    encoder = TableEncoder().fit(case.X)
    mean = np.nanmean(case.y, axis=0)
    y = np.where(np.isnan(case.y), mean, case.y)[:n_labeled]
    varies = y.std(axis=0) > 0
    units = y.std(axis=0)[varies] if has_numbers(case) else 1

    regressor.fit(encoder.transform(case.X)[:n_labeled], y[:, varies] / units)
    predictions = np.tile(mean, (len(case.y_test), 1))
    predictions[:, varies] = units * regressor.predict(encoder.transform(case.X_test)).reshape(len(predictions), -1)
    return score(case, predictions)


def constants(case):
    """The labelled mean, and the same with its ties broken at random, which raises its average precision."""
    constant = np.tile(np.nanmean(case.y, axis=0), (len(case.y_test), 1))
    jitter = 1e-9 * np.random.default_rng(0).random(constant.shape)
    return {"constant": score(case, constant), "ties broken": score(case, constant + jitter)}


def tree_scores(case, n_labeled):
    return {
        "scikit-learn": score_peer(case, DecisionTreeRegressor(random_state=0), n_labeled),
        "plain, w = 1": score_ours(case, case.tree(1, conventions=PLAIN)),
        "plain": score_ours(case, case.tree(conventions=PLAIN)),
        "shrunk, w = 1": score_ours(case, case.tree(1)),
        "shrunk": score_ours(case, case.tree()),
    }


def forest_scores(case, n_labeled):
    # These are the defaults of scikit-learn's regressor and classifier.
    peer = RandomForestRegressor(max_features=1.0 if has_numbers(case) else "sqrt", random_state=0)
    forest = case.forest()
    shrunk = score_ours(case, forest)
    return {
        "scikit-learn": score_peer(case, peer, n_labeled),
        "plain, w = 1": score_ours(case, case.forest(1, conventions=PLAIN)),
        # Shrinking does not change a forest's w, so its trials need not run again.
        "plain": score_ours(case, case.forest(forest.supervision_, conventions=PLAIN)),
        "shrunk, w = 1": score_ours(case, case.forest(1)),
        "shrunk": shrunk,
    }


def compare(model_scores, n_draws):
    """Print the mean scores, what shrinking gains, and the worst cases against the constant."""
    scores = {}
    for group, names in SETS.items():
        for name, n_labeled, draw in product(names, LABEL_COUNTS, range(n_draws)):
            case = split(name, n_labeled, draw, MAX_ROWS)
            scores[group, name, n_labeled, draw] = constants(case) | model_scores(case, n_labeled)
    table = pd.DataFrame(scores.values(), pd.MultiIndex.from_tuples(scores, names=["group", "set", "labels", "draw"]))
    cells = table.groupby(["group", "set", "labels"], sort=False).mean()
    print(cells.groupby("group", sort=False).mean().abs().round(1).to_string(), end="\n\n")

    gains = (cells["shrunk"] - cells["plain"]).groupby(["group", "set"], sort=False).mean()
    summary = gains.groupby("group", sort=False).agg(gain="mean", worst="min", wins=lambda g: sum(g > 0), sets="size")
    print(summary.round(1).to_string(), end="\n\n")

    with_labels = cells.loc[["Hierarchies", "Label sets"]]
    leads = with_labels.drop(columns="constant").sub(with_labels["constant"], axis=0)
    print("The lead over the constant, in each pair of set and label count:")
    print(leads.droplevel("group").round(1).to_string(), end="\n\n")


def trees():
    compare(tree_scores, n_draws=4)


def forests():
    compare(forest_scores, n_draws=2)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in chosen([trees, forests]):
        part()
