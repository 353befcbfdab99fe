"""How often the stated 90% interval holds the true score, and how often new rows raise an alarm, by type of data.

    python -m benchmarks.claims.intervals_and_alarms [--draws 60] [--save FILE] [CASE ...]

The cases' datasets take turns. A draw fits on up to 600 random rows, of which 50 have a label (30 of series), and the
true score is that on the others. Three batches of up to 200 new rows are then compared with the training rows:

- rows of the same population, which should raise no alarm;
- rows of one class, or with the highest quarter of a numeric target;
- rows that went wrong in a way that is typical of such data.
"""

import argparse
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.common import HELD_OUT, first_labels, load_rows, print_header, print_row, true_score
from fewlabel import AutoClassifier, AutoRegressor, ImageEncoder, SeriesEncoder, TextEncoder
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.seeds import derive_seed

MAX_POPULATION = 2000  # Rows of a dataset that the draws come from. A pretrained model embeds each only once.
MAX_TRAINING_ROWS = 600
MAX_BATCH = 200
MIN_BATCH = 20

# Fifty random labels cannot cover the 150 classes of clinc150, and no score is stated then.
TEXTS = [name for name in HELD_OUT["texts"] if name != "clinc150"]
IMAGES = ["cifar10_3k", "pneumonia", "oracle_mnist"]
MOLECULES = ["chembl204_ki", "chembl214_ki", "chembl233_ki", "chembl234_ki", "chembl235_ec50", "chembl264_ki"]


def in_another_unit(batch, other_dataset, rng):
    """Multiply one numeric column by 1,000. A table without such a column gives None."""
    varied = [name for name in batch.select_dtypes("number") if batch[name].nunique() > 10]
    if not varied:
        return None
    name = rng.choice(varied)
    return batch.assign(**{name: 1000 * batch[name]})


def from_another_source(batch, other_dataset, rng):
    """Take as many texts or molecules from another dataset."""
    X, _ = population(other_dataset)
    return take_rows(X, rng.permutation(len(X))[: len(batch)])


def as_negatives(batch, other_dataset, rng):
    """Swap the dark and the bright in each image."""
    return batch.max() - batch


def with_another_gain(batch, other_dataset, rng):
    """Triple the amplitude of each series."""
    return batch * 3


class Case(NamedTuple):
    """Datasets of one type, with the function that spoils a batch of them, and their encoder if not the default."""

    datasets: list[str]
    spoil: Callable
    encoder: object = None
    n_labels: int = 50


CASES = {
    "tables": Case(HELD_OUT["classes"], in_another_unit),
    "numbers": Case(HELD_OUT["numbers"], in_another_unit),
    "texts": Case(TEXTS, from_another_source, TextEncoder(progress=False)),
    "ngrams": Case(TEXTS, from_another_source, TextEncoder("ngrams")),
    "images": Case(IMAGES, as_negatives, ImageEncoder(progress=False)),
    "hog": Case(IMAGES, as_negatives, ImageEncoder("hog", progress=False)),
    "molecules": Case(MOLECULES, from_another_source),
    "series": Case(HELD_OUT["series"], with_another_gain, SeriesEncoder(), n_labels=30),
}
HEADINGS = {
    "stated": "Score stated",
    "held": "Interval held",
    "balanced_held": "…for balanced accuracy",
    "held_on_batch": "…on new rows",
    "false_alarm": "False alarms",
    "one_class_alarm": "Alarms for one class",
    "spoilt_alarm": "Alarms for spoilt rows",
}


def population(name):
    """The rows of a dataset that all its draws come from."""
    X, y = load_rows(name)
    rows = np.random.default_rng(0).permutation(len(y))[:MAX_POPULATION]
    return take_rows(X, rows), y[rows]


def holds(estimate, model, truth, predicted):
    """Whether the estimate's interval holds the true score, or NaN if it claims nothing of these rows."""
    if estimate is None or not estimate.holds_for_all_rows:
        return np.nan
    return estimate.low <= true_score(model, estimate.metric, truth, predicted) <= estimate.high


def of_one_class(rows, y, rng):
    """Those of the rows that have one class, or the highest quarter of the numbers. Too few give None."""
    if y.dtype.kind == "f":
        return rows[y[rows] > np.quantile(y[rows], 0.75)][:MAX_BATCH]
    common_classes = np.flatnonzero(np.bincount(y[rows]) >= MIN_BATCH)
    if len(common_classes) == 0:
        return None
    return rows[y[rows] == rng.choice(common_classes)][:MAX_BATCH]


def one_draw(case, draw):
    """Fit once, and check each claim."""
    name = case.datasets[draw % len(case.datasets)]
    other_dataset = case.datasets[(draw + 1) % len(case.datasets)]
    rng = np.random.default_rng(derive_seed(name, draw))
    X, y = population(name)
    train, new = np.split(rng.permutation(len(y)), [min(2 * len(y) // 3, MAX_TRAINING_ROWS)])

    learner = AutoRegressor if y.dtype.kind == "f" else AutoClassifier
    model = learner(encoder=case.encoder, random_state=draw)
    model.fit(take_rows(X, train), first_labels(y[train], case.n_labels))
    estimate = model.estimate_
    truth = y[train][case.n_labels :]
    predicted = model.transduction_[case.n_labels :]

    batch = take_rows(X, new[:MAX_BATCH])
    comparison = model.compare(batch)
    one_class = of_one_class(new, y, rng)
    spoilt = case.spoil(batch, other_dataset, rng)
    return {
        "dataset": name,
        "draw": draw,
        "estimate": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "true": true_score(model, estimate.metric, truth, predicted),
        "stated": estimate.holds_for_all_rows,
        "held": holds(estimate, model, truth, predicted),
        "balanced_held": holds(estimate.balanced, model, truth, predicted),
        "held_on_batch": holds(comparison.estimate, model, y[new[:MAX_BATCH]], model.predict(batch)),
        "false_alarm": comparison.differs,
        "one_class_alarm": np.nan if one_class is None else model.compare(take_rows(X, one_class)).differs,
        "spoilt_alarm": np.nan if spoilt is None else model.compare(spoilt).differs,
    }


def count(outcomes):
    """Say how many of the draws with an outcome had a true one."""
    outcomes = outcomes.dropna().astype(bool)
    return f"{outcomes.sum()} of {len(outcomes)}" if len(outcomes) else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=f"some of {', '.join(CASES)}")
    parser.add_argument("--draws", type=int, default=60)
    parser.add_argument("--save", help="a CSV file for every draw's figures")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    print_header("Data", *HEADINGS.values())
    tables = []
    for name in arguments.cases:
        draws = pd.DataFrame([one_draw(CASES[name], draw) for draw in range(arguments.draws)])
        print_row(name, *(count(draws[column]) for column in HEADINGS))
        tables.append(draws.assign(case=name))
    if arguments.save:
        pd.concat(tables).to_csv(arguments.save, index=False)


if __name__ == "__main__":
    main()
