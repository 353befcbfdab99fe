"""The speed of trees and forests, as ratios to scikit-learn in the same run.

    python benchmarks/tree_speed.py [tree] [forest] [supervised] [wide] [large] [threads] [peak]

The yardstick is scikit-learn's tree or forest on the same rows, all labelled, with the standardised target
[Y·√(w/T), X·√((1−w)/D)]: the arithmetic of a semi-supervised tree. Both sides get the same float array.
"""

import resource
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeRegressor

from fewlabel import PCTForestClassifier
from fewlabel.core.types.table import CLASS_TASKS
from tree_data import SIX_SETS, split


def best_seconds(fits, repeats, clock=time.process_time):
    """The least time of each (model, X, y), taken in turns so that a busy machine slows all alike."""
    seconds = np.empty((repeats, len(fits)))
    for repeat, index in np.ndindex(seconds.shape):
        model, X, y = fits[index]
        start = clock()
        model.fit(X, y)
        seconds[repeat, index] = clock() - start
    return seconds.min(axis=0)


def with_yardstick(name):
    """A case with 100 labels, its features as an array, and the yardstick's target."""
    case = split(name, 100)
    X = case.X.apply(lambda column: column.cat.codes if column.dtype == "category" else column).to_numpy(float)
    Y = pd.get_dummies(case.all_y[:, 0]).to_numpy(float) if case.task in CLASS_TASKS else case.all_y
    return case, X, np.hstack([scale(part) * np.sqrt(0.5 / part.shape[1]) for part in (Y, X)])


def show(rows, columns):
    table = pd.DataFrame(rows, SIX_SETS, columns)
    table.loc["geometric mean"] = gmean(table)
    print(table.round(1).to_string(), end="\n\n")


def tree():
    rows = []
    for case, X, joined in map(with_yardstick, SIX_SETS):
        yardstick = DecisionTreeRegressor(min_samples_leaf=2)
        fits = [(yardstick, X, joined), (case.tree(0.5), X, case.y), (case.tree("auto"), X, case.y)]
        theirs, fixed, tuned = best_seconds(fits, 5)
        rows.append([1000 * theirs, 1000 * fixed, theirs / fixed, 1000 * tuned, tuned / fixed])
    show(rows, ["yardstick ms", "w = 0.5 ms", "times faster", "auto ms", "auto in fits"])


def forest():
    rows = []
    for case, X, joined in map(with_yardstick, SIX_SETS):
        yardstick = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2)
        (theirs,) = best_seconds([(yardstick, X, joined)], 1)
        ours = case.forest(0.5), case.forest(0.5, max_unlabeled=None), case.forest("auto")
        fixed, exact, tuned = best_seconds([(model, X, case.y) for model in ours], 2)
        rows.append([1000 * theirs, 1000 * fixed, theirs / fixed, theirs / exact, tuned / fixed])
    show(rows, ["yardstick ms", "w = 0.5 ms", "times faster", "with all unlabelled rows", "auto in fits"])


def threads():
    """By the wall clock, so it needs two idle cores."""
    rows = []
    for case, X, _ in map(with_yardstick, SIX_SETS):
        fits = [(case.forest(0.5, n_jobs=n_jobs), X, case.y) for n_jobs in (1, 2)]
        one, two = best_seconds(fits, 3, time.perf_counter)
        rows.append([1000 * one, 1000 * two, one / two])
    show(rows, ["one thread ms", "two threads ms", "times faster"])


def peak():
    """A sweep subtracts, weighs and adds each feature of each row, for each tested column of each split node."""
    case, X, _ = with_yardstick("yeast_mulan")
    model, square = case.tree(0.5, prune=False), np.ones((1000, 1000), np.float32)
    (seconds,) = best_seconds([(model, X, case.y)], 5)
    nodes = model.tree_.nodes
    ours = 3 * X.shape[1] ** 2 * nodes["weight"][nodes["column"] >= 0].sum() / seconds / 1e9
    product = 2 / min(timeit.repeat(lambda: square @ square, timer=time.process_time, number=1))
    print(f"A whole fit on yeast: {ours:.1f} GFLOP/s, {ours / product:.0%} of a matrix product's {product:.0f}\n")


def simulated(n_rows):
    return make_classification(n_rows, 50, n_informative=10, n_redundant=10, random_state=0)


def supervised():
    X, y = simulated(20_000)
    models = RandomForestClassifier(20, min_samples_leaf=2, max_features=8), PCTForestClassifier(1, n_estimators=20)
    theirs, ours = best_seconds([(model, X, y) for model in models], 1)
    print(f"20 supervised trees on 20,000 × 50: {ours:.2f} s, {theirs / ours:.1f} times faster than scikit-learn\n")


def _seconds_and_gigabytes(name_or_size, params):
    if isinstance(name_or_size, str):
        case = split(name_or_size, 500)
        fit = case.forest(0.5, **params), case.X, case.y
    else:
        X, y = simulated(name_or_size)
        fit = PCTForestClassifier(0.5, **params), X, np.where(np.arange(len(y)) < 500, y, np.nan)
    return best_seconds([fit], 1)[0], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def _in_own_process(name_or_size, **params):
    """So that the peak memory is this fit's."""
    with ProcessPoolExecutor(1) as process:
        return process.submit(_seconds_and_gigabytes, name_or_size, params).result()


def wide():
    for name in "bibtex", "cellcycle_go":
        for most in "auto", None:
            seconds, gigabytes = _in_own_process(name, max_unlabeled=most)
            print(f"100 trees on {name}, 500 labels, max_unlabeled={most}: {seconds:.1f} s, {gigabytes:.2f} GB")


def large():
    for params in {"n_estimators": 100}, {"n_estimators": 3, "max_unlabeled": None}:
        (small, _), (seconds, gigabytes) = (_in_own_process(n_rows, **params) for n_rows in (100_000, 1_000_000))
        print(f"1,000,000 × 50, 500 labels, {params}: {seconds:.1f} s, {gigabytes:.2f} GB", end=", ")
        print(f"{seconds / small:.1f} times the time on 100,000 rows")


if __name__ == "__main__":
    PCTForestClassifier(0.5, n_estimators=1).fit(*simulated(50))  # Loads the compiled code.
    parts = {part.__name__: part for part in (wide, large, tree, forest, threads, supervised, peak)}
    for name in sys.argv[1:] or parts:
        parts[name]()
