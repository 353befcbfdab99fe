"""Self-training of forests for one or several numbers (Levatić, Ceci, Kocev and Džeroski, 2017)."""

import math
import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.utils import _safe_indexing as take
from sklearn.utils import check_random_state, gen_batches

from fewlabel.core.learning.inputs import indexable
from fewlabel.core.learning.params import Count, Fraction, Seed
from fewlabel.methods.base import Regressor
from fewlabel.methods.classic.reliability import (
    Aggregation,
    Normalization,
    automatic_threshold,
    proximity_errors,
    reliabilities,
)
from fewlabel.methods.trees.base import MaxFeatures
from fewlabel.methods.trees.forest import PCTForestRegressor

SEARCHED = (0.99, 0.9, 0.8, 0.7, 0.6, 0.5)
TOP_SHARE = 0.05


@dataclass(frozen=True)
class _Round:
    """A training set, its forest, and that forest's out-of-bag errors on the given labels, NaN elsewhere."""

    y: np.ndarray
    weights: np.ndarray
    forest: PCTForestRegressor
    errors: np.ndarray
    threshold: float

    @property
    def error(self) -> float:
        known = self.errors[~np.isnan(self.errors)]
        return float(np.sqrt(np.mean(known**2))) if len(known) else np.inf


class SelfTrainingRegressor(Regressor):
    """Self-training of a random forest, for one or several numbers.

    Fit a supervised forest, add the unlabelled rows whose reliability r reaches τ with their predictions, repeat.

    Parameters
    ----------
    reliability : {"variance", "proximity", "random"}, default="variance"
        A row's raw score for a target. "variance" is the spread of the trees' predictions, "proximity" the out-of-bag
        error of the labelled rows that share its leaves, and "random" a baseline.
    normalization : {"minmax", "rank", "standard"}, default="minmax"
        How each target's raw scores are brought to one scale.
    aggregation : {"mean", "min", "max"}, default="mean"
        How they are joined over the targets into r, in [0, 1].
    threshold : float or {"auto", "auto_once", "top", "search"}, default="auto"
        τ. "auto" finds it each round from the out-of-bag errors, and "auto_once" in the first. "top" fixes it at the
        mean r of the best 5%. "search" tries six values a round, and keeps the lowest out-of-bag error.
    k_best : int or float, default=None
        The most rows that a round adds, as a count or a share of the unlabelled rows.
    weighted : bool, default=False
        Whether an added row weighs r, and not 1.
    patience : int or None, default=0
        How many rounds may have a worse out-of-bag error than the best forest, which is kept. None never stops.
    max_iter : int, default=10
        The most rounds.
    n_estimators : int, default=100
        The number of trees.
    min_samples_leaf : int, default=2
        The fewest rows in a leaf.
    max_features : int, float, str or None, default="sqrt"
        How many features a node tries, as in `PCTForestRegressor`.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    n_jobs : int, default=None
        The number of threads, −1 for all cores. The result does not depend on it.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    forest_ : PCTForestRegressor
        The kept forest.
    labeled_iter_ : ndarray of shape (n_rows,)
        The round that added each row to that forest: 0 if given, −1 if never.
    history_ : DataFrame of shape (n_rounds, 5)
        Each `round`, with its `threshold`, the rows `added`, the `oob_error` and whether it was `kept`.
    termination_condition_ : str
        "all_labeled", "max_iter", "below_threshold" or "out_of_bag".

    Examples
    --------
    >>> X = np.linspace(0, 1, 200)[:, None]
    >>> y = np.where(np.arange(200) % 5 == 0, 10 * X[:, 0], np.nan)
    >>> SelfTrainingRegressor(threshold=0.8).fit(X, y).predict([[0.3], [0.7]]).round()
    array([3., 7.])
    """

    _many_targets = True

    def __init__(
        self,
        *,
        reliability: Literal["variance", "proximity", "random"] = "variance",
        normalization: Normalization = "minmax",
        aggregation: Aggregation = "mean",
        threshold: Fraction | Literal["auto", "auto_once", "top", "search"] = "auto",
        k_best: Count | Annotated[float, Field(gt=0, lt=1)] | None = None,
        weighted: bool = False,
        patience: Annotated[int, Field(ge=0)] | None = 0,
        max_iter: Count = 10,
        n_estimators: Count = 100,
        min_samples_leaf: Count = 2,
        max_features: MaxFeatures = "sqrt",
        unlabeled: Any = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.reliability = reliability
        self.normalization = normalization
        self.aggregation = aggregation
        self.threshold = threshold
        self.k_best = k_best
        self.weighted = weighted
        self.patience = patience
        self.max_iter = max_iter
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.unlabeled = unlabeled
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Run the rounds."""
        _, targets = self._check_fit(X, y)
        X, given = indexable(X), targets.values
        rounds, best = [self._train(X, given, given, np.ones(len(given)), np.nan)], 0
        rng = check_random_state(self.random_state)
        while not (reason := self._reason_to_stop(rounds, best)):
            following = self._next_round(X, given, rounds[-1], rng)
            if following is None:
                reason = "below_threshold"
                break
            rounds.append(following)
            if self.patience is None or following.error <= rounds[best].error:
                best = len(rounds) - 1
        if reason == "below_threshold" and len(rounds) == 1:
            warnings.warn("No prediction was reliable enough to add, so the forest is supervised", stacklevel=2)
        self.forest_, self.termination_condition_, self.n_iter_ = rounds[best].forest, reason, len(rounds)
        self._record(rounds, best)
        return self

    def _reason_to_stop(self, rounds: list[_Round], best: int) -> str:
        if self.patience is not None and len(rounds) - 1 - best > self.patience:
            return "out_of_bag"
        if not _unlabeled(rounds[-1].y).any():
            return "all_labeled"
        return "max_iter" if len(rounds) > self.max_iter else ""

    def _train(self, X: Any, given: np.ndarray, y: np.ndarray, weights: np.ndarray, threshold: float) -> _Round:
        shared = ("n_estimators", "min_samples_leaf", "max_features", "n_jobs", "random_state")
        forest = PCTForestRegressor(1, oob_score=True, **{name: getattr(self, name) for name in shared})
        forest.fit(X, y, sample_weight=weights)
        # In units of each target's spread, so that no target decides alone.
        spread = pd.DataFrame(given).std(ddof=0).to_numpy()
        errors = np.abs(forest.oob_prediction_ - given) / np.where(spread > 0, spread, 1)
        return _Round(y, weights, forest, errors, threshold)

    def _next_round(self, X: Any, given: np.ndarray, last: _Round, rng: np.random.RandomState) -> _Round | None:
        left, judged = np.flatnonzero(_unlabeled(last.y)), np.flatnonzero(~_unlabeled(last.errors))
        # Both kinds of row are normalised together, so that a threshold means the same for both.
        raw = self._raw_scores(X, last, np.concatenate([judged, left]), len(judged), rng)
        of_judged, r = np.split(reliabilities(raw, self.normalization, self.aggregation), [len(judged)])
        most = (
            self.k_best if self.k_best is None or self.k_best >= 1 else math.ceil(self.k_best * _unlabeled(given).sum())
        )
        order, options = np.argsort(-r, kind="stable")[:most], []
        for threshold in self._thresholds(last, of_judged, last.errors[judged], r):
            if len(chosen := order[r[order] >= threshold]):
                y, weights = last.y.copy(), last.weights.copy()
                y[left[chosen]] = last.forest.predict(take(X, left[chosen]))
                weights[left[chosen]] = r[chosen] if self.weighted else 1
                options.append(self._train(X, given, y, weights, threshold))
        return min(options, key=lambda option: option.error, default=None)

    def _raw_scores(self, X: Any, last: _Round, rows: np.ndarray, n_judged: int, rng: Any) -> np.ndarray:
        """Rows × targets unreliabilities. The first `n_judged` rows have labels, and use their out-of-bag trees."""
        if self.reliability == "random":
            return rng.uniform(size=(len(rows), last.y.shape[1]))
        voting = last.forest.oob_mask_[:, rows]
        voting[:, n_judged:] = True
        if self.reliability == "proximity":
            leaves = last.forest.apply(take(X, rows))
            return proximity_errors(leaves, voting.T, np.arange(n_judged), last.errors[rows[:n_judged]])
        return np.vstack([
            last.forest.predict_trees(take(X, rows[batch])).std(axis=0, where=voting[:, batch, None])
            for batch in gen_batches(len(rows), 2048)
        ])  # fmt: skip

    def _thresholds(self, last: _Round, of_judged: np.ndarray, errors: np.ndarray, r: np.ndarray) -> tuple[float, ...]:
        if not isinstance(self.threshold, str):
            return (self.threshold,)
        if self.threshold == "search":
            return SEARCHED
        if self.threshold != "auto" and not np.isnan(last.threshold):
            return (last.threshold,)
        if self.threshold == "top":
            return (np.sort(r)[-math.ceil(TOP_SHARE * len(r)) :].mean(),)
        return (automatic_threshold(of_judged, np.sqrt(np.nanmean(errors**2, axis=1))),)

    def _record(self, rounds: list[_Round], best: int) -> None:
        held = np.array([~_unlabeled(own.y) for own in rounds])
        self.labeled_iter_ = np.where(held[best], held.argmax(axis=0), -1)
        self.history_ = pd.DataFrame({
            "round": range(len(rounds)),
            "threshold": [own.threshold for own in rounds],
            "added": np.diff(held.sum(axis=1), prepend=held[0].sum()),
            "oob_error": [own.error for own in rounds],
            "kept": np.arange(len(rounds)) <= best,
        })  # fmt: skip

    def _scores(self, values: Any) -> np.ndarray:
        return self.forest_._scores(values)


def _unlabeled(y: np.ndarray) -> np.ndarray:
    return np.isnan(y).all(axis=1)
