"""The automatic learners on real tables with 50 labels: their scores, and whether what they say of themselves is true.

    python -m benchmarks.accuracy.auto_tables [development | others | unseen | numbers | label_sets] [DRAWS]

Each draw takes at most 2,000 rows, and is scored on its unlabelled ones. `supervised` is the same learner, fitted on
the labelled rows alone.
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from benchmarks.common import HELD_OUT, first_labels, true_score
from fewlabel import AutoClassifier, AutoRegressor, TableEncoder
from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.adapter import predict_probabilities

TABLES = {
    "development": [
        "anneal", "bank_marketing", "banknote_authentication", "cmc", "credit_g", "diabetic", "eeg_eye_state",
        "first_order_theorem_proving", "kr_vs_kp", "mushroom_openml", "optdigits_openml",
    ],
    "others": [
        "page_blocks_openml", "pendigits", "phishing", "phoneme_openml", "qsar_biodeg", "segment_openml", "semeion",
        "soybean", "spambase_openml", "wall_robot_navigation", "yeast_uci_openml",
    ],
    "unseen": HELD_OUT["classes"],
    "numbers": HELD_OUT["numbers"],
    "label_sets": ["scene", "birds", "movies", "drugbank_atc_level1"],
}  # fmt: skip
MAX_ROWS = 2000
N_LABELS = 50
LABELED = slice(N_LABELS)
REST = slice(N_LABELS, None)
CONFIDENCE_BINS = [0, 0.5, 0.7, 0.9, 1]


class Draw(NamedTuple):
    """A fitted `model`, and how it did on the unlabelled rows.

    `scores` are those of the forest, the supervised learner and the model. `true` is the model's by the metric of its
    own estimate. Each prediction has a `stated` confidence or coverage, and `is_right` or not.
    """

    model: object
    scores: list[float]
    true: float
    stated: np.ndarray
    is_right: np.ndarray


def fit_all(learner, forest, X, y, seed):
    """The automatic learner with and without the unlabelled rows, the forest, and the forest's unlabelled rows."""
    encoded = TableEncoder().fit_transform(X)
    return (
        learner(random_state=seed).fit(X, first_labels(y, N_LABELS)),
        learner(random_state=seed).fit(X[LABELED], y[LABELED]),
        forest(random_state=seed).fit(encoded[LABELED], y[LABELED]),
        encoded[REST],
    )


def classes(X, y, seed):
    model, supervised, forest, encoded = fit_all(AutoClassifier, RandomForestClassifier, X, y, seed)
    predicted = model.transduction_[REST]
    predictions = [forest.predict(encoded), supervised.predict(X[REST]), predicted]
    scores = [accuracy(y[REST], prediction) for prediction in predictions]

    true = true_score(model, model.estimate_.metric, y[REST], predicted)
    return Draw(model, scores, true, model.answers_.confidence[REST].to_numpy(), predicted == y[REST])


def label_sets(X, y, seed):
    model, supervised, forest, encoded = fit_all(AutoClassifier, RandomForestClassifier, X, y, seed)
    predictions = [
        predict_probabilities(forest, encoded, is_label_set=True),
        supervised.predict_proba(X[REST]),
        model.label_distributions_[REST],
    ]
    scores = [average_precision(y[REST], prediction) for prediction in predictions]

    is_right = model.transduction_[REST] == y[REST]
    return Draw(model, scores, scores[-1], model.answers_.confidence[REST].to_numpy(), is_right)


def numbers(X, y, seed):
    model, supervised, forest, encoded = fit_all(AutoRegressor, RandomForestRegressor, X, y, seed)
    predicted = model.transduction_[REST]
    predictions = [forest.predict(encoded), supervised.predict(X[REST]), predicted]
    scores = [rrmse(y[REST], prediction) for prediction in predictions]

    true = true_score(model, model.estimate_.metric, y[REST], predicted)
    is_covered = ((model.answers_.low["y"] <= y) & (y <= model.answers_.high["y"])).to_numpy()[REST]
    return Draw(model, scores, true, np.full(len(predicted), model.coverage), is_covered)


def draws(name, part, n_draws):
    """Yield the `Draw`s of one table."""
    table = load_dataset(name)
    run = {"numbers": numbers, "label_sets": label_sets}.get(part, classes)
    y = pd.factorize(table.y)[0] if run is classes else table.y.to_numpy(float)
    for seed in range(n_draws):
        rows = np.random.default_rng(derive_seed(name, seed)).permutation(len(y))[:MAX_ROWS]
        yield run(table.X.iloc[rows], y[rows], seed)


def figures(draw):
    """One draw's figures, in percent."""
    estimate = draw.model.estimate_
    shares = {
        **dict(zip(["forest", "supervised", "auto"], draw.scores, strict=True)),
        "stated": draw.stated.mean(),
        "right": draw.is_right.mean(),
        "estimate_off": estimate.value - draw.true,
        "estimate_held": estimate.low <= draw.true <= estimate.high,
        "no_score_stated": not estimate.holds_for_all_rows,
        "help": draw.model.verdict_.answer == "help",
    }
    return {name: 100 * float(share) for name, share in shares.items()}


def main(part="development", n_draws="3"):
    fits = []
    predictions = []
    for name in TABLES[part]:
        for draw in draws(name, part, int(n_draws)):
            fits.append({"table": name, "verdict": draw.model.verdict_.answer, **figures(draw)})
            predictions.append(pd.DataFrame({"stated": draw.stated.ravel(), "right": draw.is_right.ravel()}))
    fits = pd.DataFrame(fits)
    predictions = pd.concat(predictions)

    means = fits.groupby("table", sort=False).mean(numeric_only=True)
    means.loc["mean"] = means.mean()
    print(means.round(2).to_string(), end="\n\n")

    changes = (fits["auto"] - fits["supervised"]).groupby(fits["verdict"])
    print("Change in score from the unlabelled rows, by", changes.agg(["size", "mean", "min", "max"]).round(1))

    bins = predictions.groupby(pd.cut(predictions["stated"], CONFIDENCE_BINS))
    print(bins.mean().assign(predictions=bins.size()).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
