"""Which columns matter: the skill that is lost on hidden labels when a column is shuffled."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.ensemble import ExtraTreesRegressor

from fewlabel.automatic.blend import Blend
from fewlabel.automatic.estimate import LEVEL
from fewlabel.automatic.out_of_fold import OutOfFoldScores
from fewlabel.automatic.portfolio import Portfolio
from fewlabel.automatic.verdict import losses_and_guess

MAX_COLUMNS = 20
MAX_ROWS = 600
N_CANDIDATES = 3
N_FOLDS = 3
N_TREES = 20
# With few labels, each is shuffled several times, to make up this many.
SHUFFLED_ROWS = 300


def column_importances(
    portfolio: Portfolio, blend: Blend, validated: OutOfFoldScores, values: Any, names: list[str], seed: int
) -> pd.DataFrame:
    """By column, the largest first: the `importance`, and the `low` and `high` ends of its interval.

    `values` are those of the labelled rows. The three supervised candidates of most weight are fitted anew.
    """
    found = pd.DataFrame(columns=["importance", "low", "high"], dtype=float).rename_axis("column")
    validated = validated.take(np.arange(min(len(validated.groups), MAX_ROWS)))
    if validated.obstacle:
        return found
    values, folds = values[: len(validated.groups)], validated.folds % N_FOLDS
    values = values.toarray() if sparse.issparse(values) else values
    columns = _promising(values, names, validated, seed)
    weights = blend.weights["supervised"].copy()
    weights[np.argsort(-weights, kind="stable")[N_CANDIDATES:]] = 0
    blend = Blend(blend.outputs, blend.base, blend.trust, {"supervised": weights / weights.sum()})
    rng, n_shuffles = np.random.default_rng(seed), -(-SHUFFLED_ROWS // len(folds))
    scores = np.empty((len(columns) + 1, n_shuffles, *validated.truth.shape))
    for fold in np.unique(folds):
        hidden, visible = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        models = {k: portfolio.fit(k, visible, N_TREES, seed) for k in np.flatnonzero(weights).tolist()}
        for at, own in enumerate([np.zeros(0, int), *columns.values()]):
            shuffled = np.tile(values[hidden], (n_shuffles, 1))
            shuffled[:, own] = values[:, own][rng.choice(visible, len(shuffled))]
            rows = portfolio.place(shuffled, weights > 0)
            predicted = blend({k: model(rows) for k, model in models.items()}, "supervised")
            scores[at][:, hidden] = predicted.reshape(n_shuffles, len(hidden), -1)
    losses, guessed = losses_and_guess(validated, scores)
    lost = pd.DataFrame((losses[1:] - losses[0]).mean(axis=1).T / guessed.sum(), columns=list(columns))
    by_group = lost.groupby(validated.groups).sum()
    margin = stats.t.ppf((1 + LEVEL) / 2, len(by_group) - 1) * np.sqrt(2 * len(by_group) * by_group.var())
    found = found.assign(importance=lost.sum(), low=lost.sum() - margin, high=lost.sum() + margin)
    return found.rename_axis("column").sort_values("importance", ascending=False, kind="stable")


def _promising(values: np.ndarray, names: list[str], validated: OutOfFoldScores, seed: int) -> dict[str, np.ndarray]:
    """The positions of each column's values, which are many for an embedding. Of a wide table, a forest picks some."""
    columns = pd.Series(names).groupby(names, sort=False).indices
    if len(columns) <= MAX_COLUMNS:
        return columns
    forest = ExtraTreesRegressor(50, min_samples_leaf=2, max_features="sqrt", random_state=seed)
    forest.fit(stats.rankdata(np.nan_to_num(values[:, : len(names)]), axis=0), np.nan_to_num(validated.truth).squeeze())
    best = pd.Series(forest.feature_importances_).groupby(names).sum().nlargest(MAX_COLUMNS)
    return {name: columns[name] for name in best.index}
