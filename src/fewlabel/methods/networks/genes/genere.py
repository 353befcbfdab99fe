"""GENERE, which learns to combine base methods' scores of regulatory links."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Count, Seed
from fewlabel.methods.networks.genes.base import ScoreCombiner
from fewlabel.methods.networks.genes.positive_unlabeled import ensemble_size, positive_unlabeled_scores


class Genere(ScoreCombiner):
    """Multi-view positive-unlabelled learning of a gene network (Ceci, Pio, Kuzmanovski and Džeroski, 2015).

    The examples are ordered pairs of genes, and their features are the base methods' ranks. L is the known links or,
    without any, the top share δ of links by mean rank. The methods are clustered into views. In each round, view v
    learns f_v from L_v against samples of the other links, and then

        L_v ← L ∪ {the top share δ of links by the mean of f_z over the views z ≠ v}.

    Parameters
    ----------
    n_views : int, default=4
        The most views.
    view_builder : {"kmeans", "pca"}, default="kmeans"
        How the base methods are clustered into views.
    fraction : float, default=0.005
        δ, at most 0.5.
    coverage : float, default=0.99
        γ. A view has as many classifiers as cover this share of the links.
    n_iter : int, default=2
        The number of rounds.
    max_estimators : int, default=1000
        The most classifiers of a view.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    scores_ : Series of shape (n_pairs,)
        The mean of f_v, indexed by (regulator, target). It ranks links, and is no probability.
    staged_scores_ : list of ndarray of shape (n_pairs,)
        That mean after each round.
    views_ : list of list
        Each view's base methods.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> expression = pd.DataFrame(rng.normal(size=(60, 8)), columns=list("abcdefgh"))
    >>> expression["b"] += 2 * expression["a"]
    >>> sorted(Genere().fit(expression).new_links(2)["target"])
    ['a', 'b']
    """

    def __init__(
        self,
        n_views: Count = 4,
        *,
        view_builder: Literal["kmeans", "pca"] = "kmeans",
        fraction: Annotated[float, Field(gt=0, le=0.5)] = 0.005,
        coverage: Annotated[float, Field(gt=0, lt=1)] = 0.99,
        n_iter: Count = 2,
        max_estimators: Count = 1000,
        random_state: Seed = 0,
    ) -> None:
        self.n_views = n_views
        self.view_builder = view_builder
        self.fraction = fraction
        self.coverage = coverage
        self.n_iter = n_iter
        self.max_estimators = max_estimators
        self.random_state = random_state

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        rng = check_random_state(self.random_state)
        n_top = max(2, math.ceil(self.fraction * len(ranks)))
        if is_known.sum() + 2 * n_top > len(ranks):
            raise InputError(f"{len(ranks)} candidate links, {is_known.sum()} of them known, leave too few unlabelled")
        views = self._build_views(ranks, rng)
        self.views_ = [[self.methods_[column] for column in view] for view in views]
        L = is_known if is_known.any() else _top(ranks.mean(axis=1), n_top, rng)
        positives, self.staged_scores_ = [L] * len(views), []
        for _ in range(self.n_iter):
            f = np.array([self._learn(ranks[:, view], L_v, rng) for view, L_v in zip(views, positives, strict=True)])
            self.staged_scores_.append(f.mean(axis=0))
            others = f.sum(axis=0) - f if len(views) > 1 else f
            positives = [L | _top(scores, n_top, rng) for scores in others]
        return self.staged_scores_[-1]

    def _learn(self, X: np.ndarray, is_positive: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        size = ensemble_size(is_positive.sum(), (~is_positive).sum(), self.coverage)
        return positive_unlabeled_scores(X, is_positive, min(size, self.max_estimators), rng)

    def _build_views(self, ranks: np.ndarray, rng: np.random.RandomState) -> list[np.ndarray]:
        """Both builders need only the methods' covariance, which is small whatever the number of links."""
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(ranks, rowvar=False)))
        if self.view_builder == "pca":
            labels = np.abs(axes[:, -self.n_views :]).argmax(axis=1)
        else:
            # All columns have the mean ½, so these points lie as far apart as the columns do.
            points = (axes * np.sqrt(variances.clip(0))).round(6)
            n_views = min(self.n_views, len(np.unique(points, axis=0)))
            labels = KMeans(n_views, n_init=10, random_state=rng).fit_predict(points)
        return [np.flatnonzero(labels == label) for label in pd.unique(labels)]

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """The scores after each round."""
        return ((f"round {number}", scores) for number, scores in enumerate(self.staged_scores_, start=1))


def _top(scores: np.ndarray, n: int, rng: np.random.RandomState) -> np.ndarray:
    """Mark the n best. Chance breaks ties, as the order of the links may give the truth away."""
    least = np.partition(scores, -n)[-n]
    is_top = scores > least
    is_top[rng.choice(np.flatnonzero(scores == least), n - is_top.sum(), replace=False)] = True
    return is_top
