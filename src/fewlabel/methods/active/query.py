"""Pool-based active learning: which unlabelled rows to label next."""

from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.learning.inputs import aligned, indexable, take_rows
from fewlabel.core.learning.labels import read_labels
from fewlabel.core.learning.params import Seed
from fewlabel.core.learning.slots import Slots
from fewlabel.core.learning.targets import Targets
from fewlabel.core.task import TaskHint
from fewlabel.methods.active.diversity import as_points, embedded, farthest_first, representatives
from fewlabel.methods.active.hunting import chances
from fewlabel.methods.active.learner import FittedLearner, read_targets
from fewlabel.methods.embedding.estimators import LinearProbeClassifier, LinearProbeRegressor

Strategy = Literal["margin", "least_confidence", "entropy", "committee", "variance", "core_set", "diverse", "random"]
STRATEGIES = get_args(Strategy)
SHORTLIST = 10  # rows for each pick, which k-means chooses among
MAX_CLUSTERED = 10_000  # rows: of a larger pool, a random sample
MAX_CLUSTERS = 5000
MAX_DISTANCES = 5_000_000_000  # for a core set: unlabelled rows × (labelled rows + picks)


def query(
    X: Any,
    y: Any,
    n: int,
    strategy: Strategy = "margin",
    random_state: Seed = None,
    *,
    estimator: Any = None,
    encoder: Any = None,
    find: Any = None,
    task: TaskHint = "auto",
    unlabeled: Any = None,
) -> np.ndarray:
    """The positions of the `n` unlabelled rows to label next, the most useful first; all of them if fewer are left.

    `X` is rows × features. `y` holds classes, numbers, or several of them, and is missing (or equals `unlabeled`)
    where a row has no label. The strategies pick:

    - `margin`, `least_confidence`, `entropy`: the rows whose class probabilities are least decided;
    - `committee`, `variance`: those on which the votes, or the predictions, of a committee differ most;
    - `core_set`: those farthest from all labelled rows and from each other;
    - `diverse`: one row from each of `n` clusters of the 10·`n` rows with the smallest margin;
    - `random`: the baseline.

    Numbers have no margin. There `margin` and `diverse` cluster the whole pool, weighted by the committee's variance,
    and the other measures of uncertainty mean `variance`. Without any label, the picks are the centres of `n`
    clusters; while all labels are alike, they are the core set's. Ties break at random.

    `find` names a class to hunt for, whatever the strategy: the picks are the rows likeliest to be of it. It needs one
    label of that class, and none of any other.

    `estimator` is the learner, a random forest by default. It is cloned and fitted; wrap a fitted one in scikit-learn's
    `FrozenEstimator`. `task` settles whether whole numbers are classes.

    `encoder` embeds `X` first, as in `AutoClassifier`. Without an `estimator`, texts, images, molecules and series are
    embedded anyway. The default learner of embeddings is the linear probe.

    >>> X = np.linspace(0, 1, 101)[:, None]
    >>> y = [None] * 101
    >>> y[0], y[20], y[40], y[100] = "low", "low", "high", "high"
    >>> from sklearn.svm import SVC
    >>> query(X, y, 1, estimator=SVC(kernel="linear", C=1e4))
    array([30])
    """
    if strategy not in STRATEGIES:
        raise InputError(nearest("strategy", strategy, STRATEGIES))
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"n must be a number of rows, not {n!r}")
    X, y = indexable(X), aligned(y, X, "y")
    labels = read_labels(np.full(X.shape[0], np.nan) if y is None else y, unlabeled)
    labeled, begun = labels.labeled, ~labels.missing.all(axis=0)
    if len(labeled) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows but y has {len(labeled)}; an unlabelled row needs a NaN")
    if labeled.any() and not begun.all():  # A target that no row knows yet cannot guide the choice.
        y = pd.DataFrame(indexable(y)).loc[:, begun]
    targets = read_targets(y, task, estimator, unlabeled) if labeled.any() else None
    rng = check_random_state(random_state)
    pool, seed = rng.permutation(np.flatnonzero(~labeled)), rng.randint(2**31 - 1)
    n = min(n, len(pool))
    if find is not None and targets is None:
        raise InputError(f"it takes one row labelled {find!r} to find more")
    if (strategy == "random" and find is None) or n == 0:
        return pool[:n]
    is_embedded = encoder is not None
    if is_embedded:
        X = embedded(X, encoder, both_views=estimator is None)
    if targets is None:
        _check_clusters(n)
        pool = pool[:MAX_CLUSTERED]
        return pool[representatives(as_points(take_rows(X, pool)), n, seed)]
    if find is not None:
        X, estimator = default_learner(X, targets, estimator, is_embedded)
        return pool[np.argsort(-chances(X, targets, pool, find, estimator, seed), kind="stable")[:n]]
    values = targets.values[labeled]
    if strategy == "core_set" or not (np.fmax.reduce(values) > np.fmin.reduce(values)).any():
        if (n_distances := len(pool) * (len(values) + n)) > MAX_DISTANCES:
            raise NotApplicable(
                f"a core set would take {n_distances:,} distances, and the limit is {MAX_DISTANCES:,}; "
                "give a sample of the rows"
            )
        points = as_points(X)
        return pool[farthest_first(points[pool], points[labeled], n)]
    X, estimator = default_learner(X, targets, estimator, is_embedded)
    learner = FittedLearner(estimator, X, targets, seed)
    if learner.numbers and strategy in ("margin", "diverse"):
        _check_clusters(n)
        # The rows of highest variance alone lie close together, and lose to random ones.
        pool = pool[:MAX_CLUSTERED]
        rows = take_rows(X, pool)
        return pool[representatives(as_points(rows), n, seed, learner.uncertainty(rows, "variance"))]
    if strategy != "diverse":
        return pool[np.argsort(-learner.uncertainty(take_rows(X, pool), strategy), kind="stable")[:n]]
    _check_clusters(n)
    uncertainty = learner.uncertainty(take_rows(X, pool), "margin")
    shortlist = np.argsort(-uncertainty, kind="stable")[: SHORTLIST * n]
    return pool[shortlist[representatives(as_points(X)[pool[shortlist]], n, seed, uncertainty[shortlist])]]


def default_learner(X: Any, targets: Targets, estimator: Any = None, is_embedded: bool = False) -> tuple[Any, Any]:
    """Without an `estimator`, embeddings get the linear probe, and texts and images are embedded for it."""
    if estimator is not None or not (is_embedded or Slots().embeds(X)):
        return X, estimator
    probe = LinearProbeRegressor() if targets.outputs.kind == "numbers" else LinearProbeClassifier()
    return X if is_embedded else embedded(X, None, both_views=True), probe


def _check_clusters(n: int) -> None:
    if n > MAX_CLUSTERS:
        raise NotApplicable(f"{n:,} picks by clustering are past the limit of {MAX_CLUSTERS:,}; ask in several batches")
