"""Trees, forests and the largest graphs beside the peers, all measured in this run. It needs an idle machine.

    python benchmarks/speed.py [SECTION ...]

The sections are tree, forest, threads, supervised, wide, poisson, large_forest, large_graph and peak.

The yardstick is scikit-learn's tree or forest on the same rows, all labelled, with the standardised target
[Y·√(w/T), X·√((1−w)/D)]: the arithmetic of a semi-supervised tree. Both sides get the same float array.
"""

import multiprocessing
import resource
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.datasets import make_blobs, make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from fewlabel import PCTForestClassifier, PoissonLearning
from fewlabel.core.learning.targets import check_numbers
from fewlabel.core.task import Task
from fewlabel.methods.trees.training import TrainingSet
from tree_data import SIX_SETS, split

HEADER = "Work", "Beside", "Our time", "Result"
SAMPLINGS = {"auto": "a sample of the unlabelled rows (default)", None: "all unlabelled rows"}


def best_seconds(calls, repeats=1, clock=time.process_time):
    """The least time of each call, taken in turns so that a busy machine slows all alike."""
    return np.min([[timeit.timeit(call, timer=clock, number=1) for call in calls] for _ in range(repeats)], axis=0)


def with_peak_memory(function, *args):
    """The function's results and the peak memory in GB, from a fresh process that also makes the data."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(_measure, function, *args).result()


def _measure(function, *args):
    load_compiled_trees()
    with threadpool_limits(1):
        return *function(*args), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def load_compiled_trees():
    X, y = simulated(50)
    PCTForestClassifier(0.5, n_estimators=1).fit(X, y)


def simulated(n_rows):
    return make_classification(n_rows, 50, n_informative=10, n_redundant=10, random_state=0)


def blobs(n_rows):
    """Ten blobs in 10 dimensions, mapped into 50 by a random matrix and tanh."""
    hidden, blob = make_blobs(n_rows, 10, centers=10, cluster_std=4, random_state=0)
    return np.tanh(hidden @ np.random.default_rng(0).normal(size=(10, 50)) / 30), blob


def first_labels(y, n_labeled):
    return np.where(np.arange(len(y)) < n_labeled, y, np.nan)


@cache
def with_yardstick(name):
    """A case with 100 labels, its features as an array, and the yardstick's target."""
    case = split(name, 100)
    X = case.X.apply(lambda column: column.cat.codes if column.dtype == "category" else column).to_numpy(float)
    Y = pd.get_dummies(case.all_y[:, 0]).to_numpy(float) if Task(case.task).kind == "classes" else case.all_y
    return case, X, np.hstack([scale(part) * np.sqrt(0.5 / part.shape[1]) for part in (Y, X)])


def on_six_sets(make_models, repeats, yardstick=None, clock=time.process_time):
    """The seconds of each model, and last of any yardstick, on each set."""
    seconds = []
    for case, X, joined in map(with_yardstick, SIX_SETS):
        fits = [partial(model.fit, X, case.y) for model in make_models(case)]
        if yardstick is not None:
            fits.append(partial(yardstick.fit, X, joined))
        seconds.append(best_seconds(fits, repeats, clock))
    return np.transpose(seconds)


def duration(seconds):
    seconds = gmean(np.atleast_1d(seconds))
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def times(ratios, what):
    """One ratio, or the geometric mean and the range of several."""
    spread = f" ({min(ratios):.1f} to {max(ratios):.1f})" if np.ndim(ratios) else ""
    return f"{gmean(np.atleast_1d(ratios)):.1f}× {what}{spread}"


def faster(work, peer, ours, theirs):
    return work, peer, duration(ours), times(theirs / ours, "faster")


def tree():
    yardstick = DecisionTreeRegressor(min_samples_leaf=2)
    fixed, tuned, theirs = on_six_sets(lambda case: [case.tree(0.5), case.tree("auto")], 7, yardstick)
    yield faster("One tree, w = 0.5, six sets", "The yardstick", fixed, theirs)
    work, result = "One tree, w chosen from 11 values by 3 folds", times(tuned / fixed, "the time")
    yield work, "One of our fits", duration(tuned), result


def forest():
    yardstick = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2)
    *ours, theirs = on_six_sets(lambda case: [case.forest(0.5, max_unlabeled=m) for m in SAMPLINGS], 2, yardstick)
    for seconds, rows in zip(ours, SAMPLINGS.values(), strict=True):
        yield faster(f"Forest, w = 0.5, six sets, {rows}", "The yardstick forest", seconds, theirs)


def threads():
    for most, rows in SAMPLINGS.items():
        one, two = on_six_sets(
            lambda case, most=most: [case.forest(0.5, max_unlabeled=most, n_jobs=n_jobs) for n_jobs in (1, 2)],
            5,
            clock=time.perf_counter,
        )
        yield faster(f"That forest on two threads, {rows}", "One thread", two, one)


def supervised():
    """Both try 8 columns in a node, and have leaves of at least 2 rows."""
    X, y = simulated(20_000)
    models = PCTForestClassifier(1), RandomForestClassifier(max_features=8, min_samples_leaf=2)
    ours, theirs = best_seconds([partial(model.fit, X, y) for model in models])
    yield faster("Supervised forest, 20,000 × 50", "`RandomForestClassifier`", ours, theirs)


def _wide_forest(name, most):
    case = split(name, 500)
    return best_seconds([partial(case.forest(0.5, max_unlabeled=most).fit, case.X, case.y)])


def wide():
    for name, words in ("bibtex", "bibtex (1,836 columns)"), ("cellcycle_go", "cellcycle GO (4,125 classes)"):
        for most, rows in SAMPLINGS.items():
            seconds, gigabytes = with_peak_memory(_wide_forest, name, most)
            yield f"Forest on {words}, 500 labels, {rows}", "", duration(seconds), f"{gigabytes:.1f} GB"


def _poisson(n_rows, n_labeled):
    """The seconds of a fit, graph included, its accuracy, and the share of the exact neighbours that it links."""
    X, blob = blobs(21_000)
    PoissonLearning().fit(X, first_labels(blob, n_labeled))  # Loads the compiled search.
    (X, blob), model = blobs(n_rows), PoissonLearning()
    (seconds,) = best_seconds([partial(model.fit, X, first_labels(blob, n_labeled))])
    points = model.graph_.search_.points
    exact = NearestNeighbors(algorithm="brute").fit(points).kneighbors(points[:200], 11, return_distance=False)[:, 1:]
    recall = np.mean(model.graph_.weights_[np.arange(200).repeat(10), exact.ravel()] > 0)
    return seconds, np.mean((model.transduction_ == blob)[n_labeled:]), recall


def poisson():
    work = "Poisson learning with its graph, 100,000 × 50, 100 labels"
    ours, accuracy, recall = _poisson(100_000, 100)
    if not find_spec("graphlearning"):
        yield work, "GraphLearning", duration(ours), "the peer is not installed"
        return
    import graphlearning as gl

    (X, blob), start = blobs(100_000), time.process_time()
    found = gl.ssl.poisson(gl.weightmatrix.knn(X, 10)).fit_predict(np.arange(100), blob[:100])
    ratio, their_accuracy = (time.process_time() - start) / ours, np.mean((found == blob)[100:])
    result = f"{times(ratio, 'faster')}; accuracy {accuracy:.3f} against {their_accuracy:.3f}; recall {recall:.2f}"
    yield work, "GraphLearning", duration(ours), result


def _large_forest(n_rows, n_trees, most):
    X, y = simulated(n_rows)
    model = PCTForestClassifier(0.5, n_estimators=n_trees, max_unlabeled=most)
    return best_seconds([partial(model.fit, X, first_labels(y, 500))])


def scaling(work, small, large, gigabytes, remark=""):
    result = f"{times(large / small, 'the time')}; {gigabytes:.1f} GB{remark}"
    return work, "The same on 100,000 rows", duration(large), result


def large_forest():
    for n_trees, (most, rows) in zip((100, 3), SAMPLINGS.items(), strict=True):
        small, large = (with_peak_memory(_large_forest, n_rows, n_trees, most) for n_rows in (100_000, 1_000_000))
        yield scaling(f"{n_trees} trees on 1,000,000 × 50, 500 labels, {rows}", small[0], *large)


def large_graph():
    small, (seconds, _, recall, gigabytes) = (with_peak_memory(_poisson, n, 500) for n in (100_000, 1_000_000))
    work = "Poisson learning on 1,000,000 × 50, 500 labels"
    yield scaling(work, small[0], seconds, gigabytes, f"; recall {recall:.2f}")


def peak():
    """At w = 0 and with under 400 cuts, the root sweeps every column in full: four operations a feature and row."""
    X, square = np.random.default_rng(0).normal(size=(384, 256)), np.ones((1000, 1000), np.float32)
    training = TrainingSet(X, np.zeros(X.shape[1], np.int64), check_numbers(first_labels(X[:, 0], 8)), np.ones(len(X)))
    ours, theirs = best_seconds(
        [partial(training.grow, 0, max_depth=1, min_samples_leaf=1), lambda: square @ square], 9
    )
    rate, product = 4 * X.size * X.shape[1] / ours / 1e9, 2 / theirs
    result = f"{rate:.0f} GFLOP/s, {rate / product:.0%} of its {product:.0f}"
    yield "The search of one node, 384 × 256", "A single-precision matrix product", duration(ours), result


def main(names):
    parts = tree, forest, threads, supervised, wide, poisson, large_forest, large_graph, peak
    sections = {part.__name__: part for part in parts}
    if unknown := set(names) - set(sections):
        sys.exit(f"There is no section {min(unknown)!r}. The sections are {', '.join(sections)}.")
    load_compiled_trees()
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    with threadpool_limits(1):
        for name in names or sections:
            for row in sections[name]():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
