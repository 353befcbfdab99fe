"""Fill a table of series on a network, from autocorrelation in space and in time."""

import math
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.optimize import nnls
from sklearn.utils import check_random_state

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.conformal import conformal_quantile
from fewlabel.core.learning.folds import fold_ids
from fewlabel.core.learning.params import Seed
from fewlabel.methods.series.baselines import NetworkImputer, Positions
from fewlabel.methods.series.estimates import NAMES, Estimates
from fewlabel.methods.series.gaps import Gaps, find_gaps
from fewlabel.methods.series.layout import Layout
from fewlabel.methods.trees.forest import PCTForestRegressor

N_FOLDS, MIN_KNOWN, MAX_HELD_OUT, BATCH = 10, 20, 30_000, 1_000_000


class NetworkSeriesRegressor(NetworkImputer):
    """Fills a time × nodes table from few known cells, with a prediction interval for each.

    It stacks five estimates: inverse distance, interpolation in time, kriging in space, and two krigings in space and
    time. Known cells are hidden in ten folds, in the shape of the real gaps. Their errors give the weights, a forest
    that corrects the blend, and conformal intervals whose width follows a second forest.

    Parameters
    ----------
    coverage : float, default=0.9
        The share of true values that the intervals should hold.
    geographic : bool, default=False
        Whether coordinates are latitude and longitude in degrees.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    transduction_ : ndarray or DataFrame of shape (n_times, n_nodes)
        `Y` with an estimate in each unknown cell.
    lower_ : ndarray or DataFrame of shape (n_times, n_nodes)
        `Y` with the lower end of the interval in each unknown cell.
    upper_ : ndarray or DataFrame of shape (n_times, n_nodes)
        The same with the upper end.
    blend_ : DataFrame of shape (n_kinds, 5)
        For each kind of gap, the weight of each estimate.

    Examples
    --------
    >>> wave = np.sin(np.arange(100)[:, None] / 5 + np.arange(12) / 4)
    >>> Y = np.where(np.random.default_rng(0).random(wave.shape) < 0.3, wave, np.nan)
    >>> model = NetworkSeriesRegressor().fit(Y, coordinates=np.arange(12))
    >>> bool(np.abs(model.transduction_ - wave).mean() < 0.05), model.lower_.shape
    (True, (100, 12))
    """

    def __init__(
        self, *, coverage: Annotated[float, Field(gt=0, lt=1)] = 0.9, geographic: bool = False, random_state: Seed = 0
    ) -> None:
        self.coverage = coverage
        self.geographic = geographic
        self.random_state = random_state

    def _fill(self, Z: np.ndarray, cells: Positions, layout: Layout, X: np.ndarray) -> dict[str, np.ndarray]:
        if (n_known := np.sum(~np.isnan(Z))) < MIN_KNOWN:
            raise NotApplicable(f"Y has {n_known} known cells, and {MIN_KNOWN} are needed; use InverseDistance")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**30))
        estimates, wanted, weights = Estimates(Z, layout, X), np.zeros(Z.shape, bool), {}
        wanted[cells] = True
        filled, margins = np.zeros((2, *Z.shape))
        for name, gaps in find_gaps(Z, wanted).items():
            stack = Stack(_held_out(Z, gaps, estimates, rng), self.coverage, int(rng.integers(2**30)))
            weights[name] = stack.weights
            for times, nodes in np.array_split(np.argwhere(gaps.mask).T, math.ceil(gaps.mask.sum() / BATCH), axis=1):
                filled[times, nodes], margins[times, nodes] = stack(*estimates(Z, times, nodes))
        self.blend_ = pd.DataFrame(list(weights.values()), list(weights), NAMES)
        return {
            "transduction_": filled[cells],
            "lower_": (filled - margins)[cells],
            "upper_": (filled + margins)[cells],
        }


def _held_out(Z: np.ndarray, gaps: Gaps, estimates: Estimates, rng: np.random.Generator) -> list[np.ndarray]:
    """For a sample of known cells, each hidden with its hole: the estimates, surroundings, true values and holes."""
    times, nodes = np.nonzero(~np.isnan(Z))
    holes = gaps.holes(times, nodes)
    if not holes.any():  # One hole would hide all there is.
        holes = np.arange(len(times))
    folds = fold_ids(None, holes, n_folds=N_FOLDS, random_state=int(rng.integers(2**31)))
    sampled = rng.permutation(len(times)) < MAX_HELD_OUT

    parts = []
    for fold in np.unique(folds[sampled]):
        visible = Z.copy()
        hidden = folds == fold
        visible[times[hidden], nodes[hidden]] = np.nan
        at = times[hidden & sampled], nodes[hidden & sampled]
        parts.append((*estimates(visible, *at), Z[at], holes[hidden & sampled]))
    return [np.concatenate(own) for own in zip(*parts, strict=True)]


class Stack:
    """A blend of held-out estimates with weights ≥ 0, a forest's correction of it, and the intervals of the result."""

    def __init__(self, held_out: list[np.ndarray], coverage: float, seed: int) -> None:
        estimates, surroundings, truth, holes = held_out
        self.weights = nnls(estimates, truth)[0]
        features, errors = self._features(estimates, surroundings), truth - estimates @ self.weights
        self.correction = CrossFittedForest(features, errors, holes, n_trees=15, leaf=15, seed=seed)
        corrections = self.correction.held_out
        self.trust = np.clip(corrections @ errors / (corrections @ corrections + 1e-12), 0, 1)
        misses = np.abs(errors - self.trust * corrections)
        self.scale = CrossFittedForest(features, misses, holes, n_trees=8, leaf=30, seed=seed)
        self.least_scale = 0.1 * misses.mean() + 1e-12
        scaled_misses = misses / (self.scale.held_out + self.least_scale)
        self.factor = min(conformal_quantile(scaled_misses, coverage), scaled_misses.max())

    def __call__(self, estimates: np.ndarray, surroundings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of new cells, and half the widths of their intervals."""
        features = self._features(estimates, surroundings)
        values = estimates @ self.weights + self.trust * self.correction(features)
        return values, self.factor * (self.scale(features) + self.least_scale)

    def _features(self, estimates: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
        blend = estimates @ self.weights
        return np.column_stack([blend, estimates - blend[:, None], surroundings])


class CrossFittedForest:
    """Two forests, each on half of the holes. `held_out` is each one's prediction for the other's cells."""

    def __init__(
        self, features: np.ndarray, y: np.ndarray, holes: np.ndarray, n_trees: int, leaf: int, seed: int
    ) -> None:
        self.forests, self.held_out = [], np.zeros(len(y))
        halves = fold_ids(None, holes, n_folds=2, random_state=seed)
        for seen in (halves == 0, halves == 1):
            forest = PCTForestRegressor(
                1.0, n_estimators=n_trees, min_samples_leaf=leaf, max_features=0.3, unlabeled=np.nan, random_state=seed
            )
            self.forests.append(forest.fit(features[seen], y[seen]))
            self.held_out[~seen] = _predict(forest, features[~seen])

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """The mean of both."""
        return np.mean([_predict(forest, features) for forest in self.forests], axis=0)


def _predict(forest: PCTForestRegressor, features: np.ndarray) -> np.ndarray:
    """Clipping changes no tree's answer, and spares the user a warning about far rows that are not theirs."""
    return forest.predict(np.clip(features, *np.asarray(forest.columns_.bounds)))
