"""Trees, forests and the largest graphs beside the peers, all measured in this run. It needs an idle machine.

    python -m benchmarks.speed.trees [SECTION ...]

The sections are tree, wide_tree, negative, forest, threads, supervised, wide, poisson, large_forest, large_graph
and peak.

The yardstick is scikit-learn's tree or forest on the same rows, all labelled, with the standardised target
[Y·√(w/T), X·√((1−w)/D)]: the arithmetic of a semi-supervised tree. Both sides get the same float array.
"""

import multiprocessing
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import gmean
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from benchmarks.accuracy.tree_splits import SIX_SETS, split
from benchmarks.common import blobs, chosen, first_labels, peak_gigabytes, print_header, print_row, timed
from benchmarks.speed.sweep_inputs import table
from fewlabel import PCTClassifier, PCTForestClassifier, PoissonLearning
from fewlabel.core.learning.targets import check_numbers
from fewlabel.core.task import Task
from fewlabel.methods.trees.training import TrainingSet

# The values of a forest's `max_unlabeled`, in words.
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
        return *function(*args), peak_gigabytes()


def load_compiled_trees():
    X, y = simulated(50)
    PCTForestClassifier(0.5, n_estimators=1).fit(X, y)


def simulated(n_rows):
    return make_classification(n_rows, 50, n_informative=10, n_redundant=10, random_state=0)


@cache
def with_yardstick(name):
    """A case with 100 labels, its features as an array, and the yardstick's target."""
    case = split(name, 100)
    X = case.X.apply(lambda column: column.cat.codes if column.dtype == "category" else column).to_numpy(float)
    Y = pd.get_dummies(case.all_y[:, 0]).to_numpy(float) if Task(case.task).target_type == "classes" else case.all_y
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
    """One time, or the geometric mean of several, with its unit."""
    seconds = gmean(np.atleast_1d(seconds))
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def times(ratios, what):
    """One ratio, or the geometric mean and the range of several."""
    spread = f" ({min(ratios):.1f} to {max(ratios):.1f})" if np.ndim(ratios) else ""
    return f"{gmean(np.atleast_1d(ratios)):.1f}× {what}{spread}"


def faster(work, peer, ours, theirs):
    """A row of the table that sets our seconds against a peer's."""
    return work, peer, duration(ours), times(theirs / ours, "faster")


def tree():
    def trees(case):
        return [case.tree(0.5, conventions={"pruning": "m5"}), case.tree(), case.tree(conventions={"shrinkage": False})]

    fixed, default, pruned, theirs = on_six_sets(trees, 7, DecisionTreeRegressor(min_samples_leaf=2))
    yield faster("One tree with M5 pruning, w = 0.5, six sets", "The yardstick", fixed, theirs)
    work = "The default tree, which chooses w and its shrinkage"
    yield faster(work, "The yardstick", default, theirs)
    yield work, "The tree that chooses w and prunes", duration(default), times(default / pruned, "the time")


def wide_tree():
    data = table(200, 4000, 60)
    forest = RandomForestClassifier(random_state=0)
    calls = [partial(PCTClassifier().fit, data.X, data.y), lambda: forest.fit(data.X[:60], data.y[:60]).predict(data.X)]
    ours, theirs = best_seconds(calls, 3)
    work = "The default tree, 200 × 4,000 with 60 labels"
    yield work, "scikit-learn's forest on the labelled rows", duration(ours), times(ours / theirs, "the time")


def negative():
    """500 × 1,000 with 1% filled, where half of the values are made negative."""
    positive = sparse.random(500, 1000, density=0.01, format="csr", random_state=0)
    signed = positive.copy()
    signed.data -= 0.5
    y = first_labels(np.random.default_rng(0).integers(3, size=500), 100)

    forms = {"sparse": (signed, positive), "dense": (signed.toarray(), positive.toarray())}
    for model in PCTClassifier(), PCTForestClassifier():
        for form, inputs in forms.items():
            ours, on_positive = best_seconds([partial(model.fit, X, y) for X in inputs], 2)
            work = f"`{type(model).__name__}` on mostly-zero {form} input with negative values"
            yield work, "Positive values", duration(ours), times(ours / on_positive, "the time")


def forest():
    yardstick = RandomForestRegressor(100, max_features="sqrt", min_samples_leaf=2)

    def forests(case):
        return [case.forest(0.5, max_unlabeled=most) for most in SAMPLINGS]

    *ours, theirs = on_six_sets(forests, 2, yardstick)
    for seconds, rows in zip(ours, SAMPLINGS.values(), strict=True):
        yield faster(f"Forest, w = 0.5, six sets, {rows}", "The yardstick forest", seconds, theirs)


def threads():
    def forests(case, most):
        return [case.forest(0.5, max_unlabeled=most, n_jobs=n_jobs) for n_jobs in (1, 2)]

    for most, rows in SAMPLINGS.items():
        one, two = on_six_sets(partial(forests, most=most), 5, clock=time.perf_counter)
        yield faster(f"That forest on two threads, {rows}", "One thread", two, one)


def supervised():
    """Both forests try 8 columns in a node, and have leaves of at least 2 rows."""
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

    X, blob = blobs(n_rows)
    model = PoissonLearning()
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
    import graphlearning

    X, blob = blobs(100_000)

    def peer():
        model = graphlearning.ssl.poisson(graphlearning.weightmatrix.knn(X, 10))
        return model.fit_predict(np.arange(100), blob[:100])

    predicted, theirs = timed(peer)
    ratio = theirs / ours
    their_accuracy = np.mean((predicted == blob)[100:])
    result = f"{times(ratio, 'faster')}; accuracy {accuracy:.3f} against {their_accuracy:.3f}; recall {recall:.2f}"
    yield work, "GraphLearning", duration(ours), result


def _large_forest(n_rows, n_trees, most):
    X, y = simulated(n_rows)
    model = PCTForestClassifier(0.5, n_estimators=n_trees, max_unlabeled=most)
    return best_seconds([partial(model.fit, X, first_labels(y, 500))])


def scaling(work, small, large, gigabytes, remark=""):
    """A row of the table that sets the seconds on a million rows against those on 100,000."""
    result = f"{times(large / small, 'the time')}; {gigabytes:.1f} GB{remark}"
    return work, "The same on 100,000 rows", duration(large), result


def large_forest():
    for n_trees, (most, rows) in zip((100, 3), SAMPLINGS.items(), strict=True):
        small, _ = with_peak_memory(_large_forest, 100_000, n_trees, most)
        large, gigabytes = with_peak_memory(_large_forest, 1_000_000, n_trees, most)
        yield scaling(f"{n_trees} trees on 1,000,000 × 50, 500 labels, {rows}", small, large, gigabytes)


def large_graph():
    small, *_ = with_peak_memory(_poisson, 100_000, 500)
    large, _, recall, gigabytes = with_peak_memory(_poisson, 1_000_000, 500)
    yield scaling("Poisson learning on 1,000,000 × 50, 500 labels", small, large, gigabytes, f"; recall {recall:.2f}")


def peak():
    """At w = 0 and with under 400 cuts, the root sweeps every column in full: four operations a feature and row."""
    X = np.random.default_rng(0).normal(size=(384, 256))
    square = np.ones((1000, 1000), np.float32)
    training = TrainingSet(X, np.zeros(X.shape[1], np.int64), check_numbers(first_labels(X[:, 0], 8)), np.ones(len(X)))
    search_root = partial(training.grow, 0, max_depth=1, min_samples_leaf=1)
    ours, theirs = best_seconds([search_root, lambda: square @ square], repeats=9)

    our_rate = 4 * X.size * X.shape[1] / ours / 1e9
    product_rate = 2 * len(square) ** 3 / theirs / 1e9
    result = f"{our_rate:.0f} GFLOP/s, {our_rate / product_rate:.0%} of its {product_rate:.0f}"
    yield "The search of one node, 384 × 256", "A single-precision matrix product", duration(ours), result


def main():
    sections = chosen(
        [tree, wide_tree, negative, forest, threads, supervised, wide, poisson, large_forest, large_graph, peak]
    )
    load_compiled_trees()
    print_header("Work", "Beside", "Our time", "Result")
    with threadpool_limits(1):
        for section in sections:
            for row in section():
                print_row(*row)


if __name__ == "__main__":
    main()
