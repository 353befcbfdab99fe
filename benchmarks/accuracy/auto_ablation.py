"""What each candidate and each rule of the automatic learners adds, on datasets that shaped the defaults.

    python -m benchmarks.accuracy.auto_ablation [PART ...]

`classes`, `numbers`, `label_sets`, `embeddings` and `networks` leave out each candidate, and each rule of the blend, in
turn. They print the change in the score of the unlabelled rows, in points: on average, and on the dataset that loses
most. The last column is the worst change of the supervised blend, whose losses the verdict would credit to the
unlabelled rows. Two more lines show the change from adding a candidate that was left out for gaining nothing.

`tests` leaves out each statistic of the two-sample test, and `novelty` each part of the outlier score.
"""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from benchmarks.common import chosen, keep_labels, load_rows, print_header, print_row
from fewlabel import (
    Candidate,
    PCTForestClassifier,
    PCTForestRegressor,
    StackedClassifier,
    StackedRegressor,
    TableEncoder,
    query,
)
from fewlabel.automatic import defaults, limits
from fewlabel.automatic.blend import fit_blend
from fewlabel.automatic.diagnostics import two_sample
from fewlabel.automatic.diagnostics.novelty import OutlierScore
from fewlabel.automatic.features.catalogue import TableFeatures
from fewlabel.automatic.features.rows import Rows
from fewlabel.automatic.members import choose_members, fit_members
from fewlabel.automatic.stack import cross_validate, prior_of
from fewlabel.columns.features import check_features
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.data.catalogue import load_dataset

CLASSES = [
    "anneal", "banknote_authentication", "cmc", "credit_g", "diabetic", "digits", "eeg_eye_state", "kr_vs_kp",
    "pendigits", "qsar_biodeg", "semeion", "soybean", "spambase_openml", "wall_robot_navigation", "yeast_uci_openml",
]  # fmt: skip
NUMBERS = ["abalone", "ames", "casp", "communities", "concrete", "laser"]
LABEL_SETS = ["emotions", "enron", "genbase", "medical", "yeast_mulan"]
EMBEDDED = ["ag_news", "customer_reviews", "trec", "italy_power", "osu_leaf", "swedish_leaf", "racket_sports"]
MOLECULES = ["chembl218_ec50", "chembl231_ki"]
NETWORKS = ["blocks_heterophilous", "citeseer", "us_counties", "webkb_texas", "webkb_wisconsin"]
DIAGNOSED = ["digits", "phoneme", "segment", "spambase", "wine"]

MAX_ROWS = 1000
N_LABELS = 50
N_DRAWS = 4
# The defaults that switch a rule of the blend off.
RULES = {
    "the gate on unlabelled rows": {"GAIN_Z_RANGE": (-100, -99), "GAIN_Z_RANGE_ON_EMBEDDINGS": (-100, -99)},
    "the candidates' temperatures": {"TEMPERATURE_PRIOR": 1e9},
    "the pull towards even weights": {"EVEN_PRIOR": 1e-3},
}


@dataclass
class Draw:
    """A fitted stacker, with every member's predictions for the hidden folds and for the unlabelled rows."""

    stacker: object
    members: list
    out_of_fold: np.ndarray
    of_unlabeled: np.ndarray
    truth: np.ndarray

    def scores(self, *changed):
        """The scores of the model and of the supervised blend, in points, with some members left out or added."""
        stack = self.stacker.stack_
        rows = self.stacker.out_of_fold_
        kept = [at for at, member in enumerate(self.members) if (member in stack.members) != (member in changed)]
        prior = prior_of([self.members[at] for at in kept], stack.table)
        evidence = np.where(rows.learnable, rows.truth, np.nan)
        blend = fit_blend(self.out_of_fold[kept], evidence, rows.groups, rows.outputs, prior)

        scaled = blend.scale(self.of_unlabeled[kept])
        return np.array([100 * self.score(blend.combine(scaled, weights)) for weights in ("gated", "supervised")])

    def score(self, predictions):
        """The score of predictions for the unlabelled rows. Higher is better."""
        outputs = self.stacker.outputs_
        if outputs.target_type == "numbers":
            return -rrmse(self.stacker.scale_.transform(self.truth[:, None]), predictions)
        if outputs.target_type == "label_sets":
            return average_precision(self.truth, predictions)
        return accuracy(self.truth, outputs.decode(predictions))


def rejected_candidates(are_numbers):
    extra_trees = (ExtraTreesRegressor if are_numbers else ExtraTreesClassifier)(max_features="sqrt")
    forest = (PCTForestRegressor if are_numbers else PCTForestClassifier)(supervision=0.5, n_estimators=50)
    return [
        Candidate("(with extra trees)", extra_trees, "ranges", fold_params={"n_estimators": 30}),
        Candidate("(with a semi-supervised forest)", forest, "ranges", True, fold_params={"n_estimators": 15}),
    ]


def draw(X, y, labeled, seed, graph=None):
    are_numbers = y.ndim == 1 and y.dtype.kind == "f"
    stacker = (StackedRegressor if are_numbers else StackedClassifier)(random_state=seed)
    stacker.fit(X, keep_labels(y, labeled), graph=graph)
    values = stacker._without_id(stacker._check_predict(X))
    stack = stacker.stack_
    targets = stacker.out_of_fold_.targets

    rejected = rejected_candidates(are_numbers) if stacker.columns_.n_plain and graph is None else []
    members = stack.members + (choose_members(rejected, stack.table, True, seed) if rejected else [])

    out_of_fold = cross_validate(members, stack.table, targets, stacker.plan_)
    fitted = fit_members(members, stack.table, targets, np.arange(len(labeled)), is_fold=False)
    rest = Rows.at(values, np.setdiff1d(np.arange(len(y)), labeled))
    return Draw(stacker, members, out_of_fold, np.array([member.predict(rest) for member in fitted]), y[rest.positions])


def sampled(name, X, y, seed):
    rows = np.random.default_rng(derive_seed(name, seed)).permutation(len(y))[:MAX_ROWS]
    return take_rows(X, rows), y[rows]


def table_draws(name):
    X, y = load_rows(name, as_frame=True)
    for seed in range(N_DRAWS):
        yield draw(*sampled(name, X, y, seed), np.arange(N_LABELS), seed)


def ablate(draws_by_dataset):
    """Print the changes from leaving out each member and each rule."""
    changes = []
    for dataset, draws in draws_by_dataset.items():
        for one in draws:
            full = one.scores()
            for member in one.members:
                changes.append((member.name, dataset, *(one.scores(member) - full)))
            for variant in ("along the links", "beside the neighbours"):  # These stand in for each other.
                together = [member for member in one.members if member.candidate.feature_set == variant]
                if together:
                    changes.append((f"all on the features {variant}", dataset, *(one.scores(*together) - full)))
            for rule, values in RULES.items():
                with patch.multiple(defaults, **values):
                    changes.append((rule, dataset, *(one.scores() - full)))

    changes = pd.DataFrame(changes, columns=["without", "dataset", "model", "supervised"])
    print_header("Without", "Mean", "Worst", "On", "Best", "Worst of the supervised blend")
    for without, lines in changes.groupby("without", sort=False):
        means = lines.groupby("dataset")[["model", "supervised"]].mean()
        figures = [f"{value:+.1f}" for value in (means["model"].mean(), *means.min(), means["model"].max())]
        print_row(without, *figures[:2], means["model"].idxmin(), figures[3], figures[2])


def classes():
    ablate({name: table_draws(name) for name in CLASSES})


def numbers():
    ablate({name: table_draws(name) for name in NUMBERS})


def label_sets():
    def draws(name):
        table = load_dataset(name)
        X = table.X.tocsr() if hasattr(table.X, "tocsr") else table.X
        for seed in range(N_DRAWS):
            yield draw(*sampled(name, X, table.y.to_numpy(float), seed), np.arange(N_LABELS), seed)

    ablate({name: draws(name) for name in LABEL_SETS})


def embeddings():
    def draws(name):
        """All draws share their rows, which a pretrained model then embeds once."""
        X, y = sampled(name, *load_rows(name, as_frame=True), seed=0)
        for seed in range(N_DRAWS):
            yield draw(X, y, np.random.default_rng(seed).permutation(len(y))[: min(N_LABELS, len(y) // 3)], seed)

    ablate({name: draws(name) for name in EMBEDDED + MOLECULES})


def networks():
    def draws(name):
        network = load_dataset(name)
        y = network.y.iloc[:, 0] if network.y.ndim == 2 else network.y
        y = y.to_numpy(float) if y.dtype.kind == "f" else pd.factorize(y)[0]
        for seed in range(N_DRAWS):
            yield draw(network.X, y, np.random.default_rng(seed).permutation(len(y))[:N_LABELS], seed, network.graph)

    ablate({name: draws(name) for name in NETWORKS})


def selections(X, y, seed):
    """Ways to choose the labelled rows, of which only the first is fair."""
    n_labels = min(N_LABELS, len(y) // 4)
    start = np.arange(n_labels // 2)
    yield "at random", np.arange(n_labels)
    for strategy in ("margin", "committee"):
        yield f"half by {strategy}", np.r_[start, query(X, keep_labels(y, start), len(start), strategy, seed)]
    yield "spread out", query(X, None, n_labels, random_state=seed)
    yield "without a class", np.flatnonzero(y != y[-1])[:n_labels]

    numbers = X.to_numpy(float)
    column = numbers[:, np.random.default_rng(seed).choice(np.flatnonzero(X.nunique() > 10))]
    yield "low in one column", np.flatnonzero(column <= np.quantile(column, 0.6))[:n_labels]
    distances = np.square((numbers - numbers.mean(axis=0)) / (np.ptp(numbers, axis=0) + 1e-9)).sum(axis=1)
    yield "far from the centre", np.flatnonzero(distances >= np.quantile(distances, 0.3))[:n_labels]


def tests():
    """The share of draws in which the labelled rows are found to differ, with all statistics and without each."""
    found = []
    for name in DIAGNOSED:
        for seed in range(N_DRAWS):
            X, y = sampled(name, *load_rows(name, as_frame=True), seed)
            reader = TableEncoder()
            values = check_features(reader, X, reset=True)
            for selection, labeled in selections(X, y, seed):
                others = np.setdiff1d(np.arange(len(y)), labeled)[: limits.MAX_COMPARED_ROWS]
                for left_out in ("none", *two_sample.STATISTICS):
                    kept = {key: value for key, value in two_sample.STATISTICS.items() if key != left_out}
                    with patch.object(two_sample, "STATISTICS", kept):
                        difference = two_sample.two_sample_test(values[labeled], values[others], reader.columns_, seed)
                    found.append((left_out, selection, difference.is_significant))
    print_shares(found)


def novelty():
    """The share of rows that are marked as novel, with the whole outlier score and without each part."""
    variants = {
        "none": nullcontext(),
        "the crowd's radius": patch.object(OutlierScore, "_crowd_radii", lambda *_: np.inf),
        "its upper bound": patch.object(defaults, "NOVELTY_MARGIN", 1e9),
        "its lower bound": patch.object(defaults, "NOVELTY_QUANTILES", (0, defaults.NOVELTY_QUANTILES[1])),
        "the excess over the range": patch.object(OutlierScore, "_range_excess", lambda *_: 0),
    }
    found = []
    for name in DIAGNOSED:
        for seed in range(N_DRAWS):
            X, y = sampled(name, *load_rows(name, as_frame=True), seed)
            reader = TableEncoder()
            values = check_features(reader, X, reset=True)
            for case, labeled, unlabeled, batch in novelty_cases(values, y, np.flatnonzero(X.nunique() > 10), seed):
                table = TableFeatures(values, reader.columns_, labeled, unlabeled, graph=None)
                for left_out, change in variants.items():
                    with change:
                        scores = OutlierScore(table, np.arange(len(labeled))).score(Rows(batch))
                    found.append((left_out, case, np.mean(scores > 1)))
    print_shares(found)


def novelty_cases(values, y, varied_columns, seed):
    """Each case's name, its labelled and unlabelled rows, and its new rows."""
    training, new = np.split(np.arange(len(y)), [2 * len(y) // 3])
    labeled, unlabeled = np.split(training, [min(N_LABELS, len(training) // 3)])
    yield "same population", labeled, unlabeled, values[new]

    in_another_unit = values[new]
    in_another_unit[:, np.random.default_rng(seed).choice(varied_columns)] *= 1000
    yield "another unit", labeled, unlabeled, in_another_unit
    yield "the same, with no unlabelled rows", labeled, unlabeled[:0], in_another_unit

    if y.max() > 1:
        of_others = training[y[training] != y[-1]][: len(labeled)]
        yield "a class without labels", of_others, np.setdiff1d(training, of_others), values[new[y[new] == y[-1]]]


def print_shares(found):
    shares = pd.DataFrame(found).pivot_table(2, 0, 1, sort=False)
    print_header("Without", *shares.columns)
    for left_out, line in shares.iterrows():
        print_row(left_out, *(f"{share:.0%}" for share in line))


def main():
    warnings.simplefilter("ignore")
    for part in chosen([classes, numbers, label_sets, embeddings, networks, tests, novelty]):
        print(f"\n{part.__name__}\n")
        part()


if __name__ == "__main__":
    main()
