"""The automatic learners on real tables with 50 labels: their scores, and whether what they say of themselves is true.

    python benchmarks/auto_tables.py [development | others | unseen | numbers | label_sets] [DRAWS]

Each draw takes at most 2,000 rows, and is scored on its unlabelled ones.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import recall_score

from fewlabel import AutoClassifier, AutoRegressor
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.data.catalogue import load_dataset

TABLES = {
    "development": "anneal bank_marketing banknote_authentication cmc credit_g diabetic eeg_eye_state "
    "first_order_theorem_proving kr_vs_kp mushroom_openml optdigits_openml",
    "others": "page_blocks_openml pendigits phishing phoneme_openml qsar_biodeg segment_openml semeion soybean "
    "spambase_openml wall_robot_navigation yeast_uci_openml",
    "unseen": "pima mammographic wisconsin pc1 cells splice vehicle vowel magic",
    "numbers": "cal_housing pol elevators stock wind winequality_red treasury qsar_fish_toxicity",
    "label_sets": "scene birds movies drugbank_atc_level1",
}
N_LABELS = 50
BINS = [0, 0.5, 0.7, 0.9, 1]


def classes(X, y, hidden, seed):
    model = AutoClassifier(random_state=seed).fit(X, hidden)
    truth, predicted = y[N_LABELS:], model.transduction_[N_LABELS:]
    encoded = TableEncoder().fit_transform(X)
    forest = RandomForestClassifier(random_state=seed).fit(encoded[:N_LABELS], y[:N_LABELS])
    if y.ndim == 1:
        found = [forest.predict(encoded[N_LABELS:]), model.predict_supervised(X[N_LABELS:]), predicted]
        scores = [100 * accuracy(truth, own) for own in found]
    else:
        columns = zip(forest.predict_proba(encoded[N_LABELS:]), forest.classes_, strict=True)
        alone = AutoClassifier(random_state=seed).fit(X[:N_LABELS], y[:N_LABELS]).predict_proba(X[N_LABELS:])
        found = [np.column_stack([p @ own for p, own in columns]), alone, model.label_distributions_[N_LABELS:]]
        scores = [100 * average_precision(truth, own) for own in found]
    actual = scores[-1] / 100
    if model.estimate_.metric == "balanced_accuracy":
        actual = recall_score(truth, predicted, labels=np.intersect1d(model.classes_, truth), average="macro")
    stated = model.answers_.confidence[N_LABELS:].to_numpy().ravel()
    return model, scores, actual, stated, (predicted == truth).ravel()


def numbers(X, y, hidden, seed):
    model = AutoRegressor(random_state=seed).fit(X, hidden)
    truth, encoded = y[N_LABELS:], TableEncoder().fit_transform(X)
    forest = RandomForestRegressor(random_state=seed).fit(encoded[:N_LABELS], y[:N_LABELS])
    found = [forest.predict(encoded[N_LABELS:]), model.predict_supervised(X[N_LABELS:]), model.transduction_[N_LABELS:]]
    scores = [100 * rrmse(truth, own) for own in found]
    covered = (model.answers_.low["y"] <= y) & (y <= model.answers_.high["y"])
    actual = rrmse(*(model.scale_.transform(own[:, None]) for own in (truth, found[-1])))
    return model, scores, actual, np.full(len(truth), model.coverage), covered[N_LABELS:]


def draws(name, part, n_draws):
    table = load_dataset(name)
    labels = pd.factorize(table.y)[0] if part in ("development", "others", "unseen") else table.y.to_numpy(float)
    for draw in range(n_draws):
        rows = np.random.default_rng(derive_seed(name, draw)).permutation(len(labels))[:2000]
        hidden = labels[rows].astype(float)
        hidden[N_LABELS:] = np.nan
        yield (numbers if part == "numbers" else classes)(table.X.iloc[rows], labels[rows], hidden, draw)


def main(part="development", n_draws="3"):
    fits, cells, verdicts = [], [], []
    for name in TABLES[part].split():
        for model, scores, actual, stated, right in draws(name, part, int(n_draws)):
            estimate = model.estimate_
            fits.append({
                "table": name,
                **dict(zip(["forest", "supervised", "auto"], scores, strict=True)),
                "stated": 100 * stated.mean(),
                "right": 100 * right.mean(),
                "estimate_off": 100 * (estimate.value - actual),
                "estimate_held": 100 * (estimate.low <= actual <= estimate.high),
                "help": 100 * (model.verdict_.answer == "help"),
                "differs": 100 * model.population_.differs,
            })  # fmt: skip
            verdicts.append((model.verdict_.answer, scores[2] - scores[1]))
            cells.append(pd.DataFrame({"stated": stated, "right": np.asarray(right)}))
    means = pd.DataFrame(fits).groupby("table", sort=False).mean()
    print(pd.concat([means, means.mean().to_frame("mean").T]).round(2).to_string(), end="\n\n")
    behind = (means["supervised"] - means["auto"]) * (-1 if part == "numbers" else 1)
    print(f"More than 1 point behind the supervised blend: {(behind > 1).sum()}")
    changes = pd.DataFrame(verdicts, columns=["verdict", "change"]).groupby("verdict")["change"]
    print("Change in score from the unlabelled rows, by", changes.agg(["size", "mean", "min", "max"]).round(1))
    cells = pd.concat(cells)
    bins = cells.groupby(pd.cut(cells["stated"], BINS))
    print(bins.mean().assign(answers=bins.size()).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
