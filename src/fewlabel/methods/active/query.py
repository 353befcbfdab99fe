"""Pool-based active learning: which unlabelled rows to label next."""

from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fewlabel.columns.encoder_choice import Slots
from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.learning.inputs import aligned, indexable, take_rows
from fewlabel.core.learning.labels import read_labels
from fewlabel.core.learning.params import Seed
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
    """Pool-based active learning: choose the unlabelled rows to label next.

    The strategies pick:

    - `margin`, `least_confidence`, `entropy`: the rows whose class probabilities are least decided;
    - `committee`, `variance`: those on which the votes, or the predictions, of a committee differ most;
    - `core_set`: those farthest from all labelled rows and from each other;
    - `diverse`: one row from each of `n` clusters of the 10·`n` rows with the smallest margin;
    - `random`: the baseline.

    Numbers have no margin. There `margin` and `diverse` cluster the whole pool, weighted by the committee's variance,
    and the other measures of uncertainty mean `variance`. Without any label, the picks are the centres of `n`
    clusters; while all labels are alike, they are the core set's. Ties break at random.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The labelled and the unlabelled rows.
    y : array-like of shape (n_rows,) or (n_rows, n_targets), or None
        Classes or numbers, missing where a row has no label.
    n : int
        The number of rows to pick.
    strategy : str, default="margin"
        One of those above.
    random_state : int, RandomState or None, default=None
        The seed.
    estimator : estimator, default=None
        The learner: a random forest by default, and the linear probe for embeddings. It is cloned and fitted; wrap a
        fitted one in scikit-learn's `FrozenEstimator`.
    encoder : transformer, default=None
        Embeds `X` first, as in `AutoClassifier`. Without an `estimator`, texts, images, molecules and series are
        embedded anyway.
    find : scalar, default=None
        A class to hunt for, whatever the strategy: the picks are the rows likeliest to be of it. It needs one label of
        that class, and none of any other.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or numbers. "auto" takes whole numbers that look like codes for classes.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Returns
    -------
    ndarray of shape (n,)
        The positions of the picks, the most useful first; of all unlabelled rows, if fewer are left.

    Examples
    --------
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
