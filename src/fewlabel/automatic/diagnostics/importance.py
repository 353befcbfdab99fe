"""What each candidate and each column adds, as skill on hidden labels."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.diagnostics.estimate import score_of
from fewlabel.automatic.diagnostics.verdict import skill_losses
from fewlabel.automatic.features.rows import Rows
from fewlabel.automatic.members import fit_members
from fewlabel.automatic.out_of_fold import OutOfFold
from fewlabel.automatic.stack import Stack, StackFit
from fewlabel.core.learning.folds import fold_ids
from fewlabel.core.protocol.significance import gain_interval

# The forest that screens the columns of a wide table need only find the twenty most promising.
N_SCREENING_TREES = 50


def candidate_table(fits: list[StackFit], is_gold: np.ndarray) -> pd.DataFrame:
    """By candidate: whether it `uses_unlabeled` rows, its `weight`, and its out-of-fold `skill` and `score`.

    The first of the `fits` is the model's. If there is a second, the first one's encoder has learnt from unlabelled
    rows, and the candidates that rest on it are listed again as they do without.
    """
    gold_rows = np.flatnonzero(is_gold)
    gold = fits[0].out_of_fold.take(gold_rows)
    has_supervised_fit = len(fits) > 1

    lines = {}
    predictions = []
    for fit in fits:
        stack = fit.stack
        for at, member in enumerate(stack.members):
            has_learnt_encoder = has_supervised_fit and stack.table.has_learnt_encoder(member.feature_set)
            if fit is fits[0]:
                lines[member.name] = (member.uses_unlabeled or has_learnt_encoder, stack.blend.weights["gated"][at])
            elif has_learnt_encoder:
                lines[f"{member.name}, encoder of the labelled rows"] = (False, 0.0)
            else:
                continue
            predictions.append(fit.by_member[at, gold_rows])

    table = pd.DataFrame(list(lines.values()), pd.Index(list(lines), name="candidate"), ["uses_unlabeled", "weight"])
    if gold.why_unscorable is not None:
        return table.assign(skill=np.nan, score=np.nan)
    losses, guessed = skill_losses(gold, np.array(predictions))
    skills = 1 - losses.sum(axis=1) / guessed.sum()
    return table.assign(skill=skills, score=[score_of(gold, member) for member in predictions])


def column_importances(stack: Stack, out_of_fold: OutOfFold, n_gold: int, seed: int) -> pd.DataFrame:
    """By column, the largest first: the skill lost by shuffling it as `importance`, between `low` and `high`.

    The supervised candidates of most weight are fitted anew, and the column is shuffled in the hidden rows. Only the
    first `n_gold` rows count, as the labels of the others came from votes.
    """
    table = stack.table
    rows = np.arange(min(n_gold, len(table.labeled), limits.MAX_IMPORTANCE_ROWS))
    scored = out_of_fold.take(rows)
    if scored.why_unscorable is not None:
        return pd.DataFrame(columns=["importance", "low", "high"], dtype=float).rename_axis("column")

    values = table.labeled.values[rows]
    values = values if isinstance(values, np.ndarray) else values.toarray()
    columns = _promising_columns(values, table.columns.names, scored, seed)
    predictions = _shuffled_predictions(stack, scored, values, [np.zeros(0, int), *columns.values()], seed)
    table.forget()

    losses, guessed = skill_losses(scored, predictions)
    intact, *shuffled = losses.mean(axis=1)
    intervals = [
        gain_interval(loss, intact, guessed, scored.groups, n_folds=limits.IMPORTANCE_FOLDS, level=defaults.SCORE_LEVEL)
        for loss in shuffled
    ]
    importances = pd.DataFrame(intervals, pd.Index(list(columns), name="column"))
    importances = importances.set_axis(["importance", "low", "high"], axis=1)

    # Shuffling one of two collinear columns can make a model worse than guessing, but it loses only the skill it has.
    skill = max(1 - intact.sum() / guessed.sum(), 0)
    return importances.sort_values("importance", ascending=False, kind="stable").clip(upper=skill)


def _shuffled_predictions(
    stack: Stack, scored: OutOfFold, values: np.ndarray, columns: list[np.ndarray], seed: int
) -> np.ndarray:
    """Columns × shuffles × rows × outputs: out-of-fold predictions with each of the `columns` shuffled in turn."""
    weights = stack.blend.weights["supervised"].copy()
    weights[np.argsort(-weights, kind="stable")[limits.IMPORTANCE_CANDIDATES :]] = 0
    blend = replace(stack.blend, weights={"supervised": weights / weights.sum()})
    leading = np.flatnonzero(weights).tolist()

    random = np.random.default_rng(seed)
    n_shuffles = math.ceil(defaults.SHUFFLED_ROWS / len(values))
    folds = fold_ids(None, scored.folds, n_folds=limits.IMPORTANCE_FOLDS, random_state=seed)
    predictions = np.empty((len(columns), n_shuffles, *scored.truth.shape))
    for fold in np.unique(folds):
        hidden = np.flatnonzero(folds == fold)
        visible = np.flatnonzero(folds != fold)
        members = [stack.members[at] for at in leading]
        fitted = fit_members(members, stack.table, scored.targets, visible, is_fold=True)
        fold_stack = replace(stack, blend=blend, fitted=dict(zip(leading, fitted, strict=True)))

        for at, features in enumerate(columns):
            shuffled = np.tile(values[hidden], (n_shuffles, 1))
            shuffled[:, features] = values[:, features][random.choice(visible, len(shuffled))]
            predicted = fold_stack.predict(Rows(shuffled), "supervised")
            predictions[at][:, hidden] = predicted.reshape(n_shuffles, len(hidden), -1)
    return predictions


def _promising_columns(values: np.ndarray, names: list[str], scored: OutOfFold, seed: int) -> dict[str, np.ndarray]:
    """The positions of each column's features, many for an embedding. Of a wide table, a forest picks some."""
    columns = pd.Series(names).groupby(names, sort=False).indices
    if len(columns) <= limits.MAX_IMPORTANCE_COLUMNS:
        return columns
    forest = ExtraTreesRegressor(N_SCREENING_TREES, min_samples_leaf=2, max_features="sqrt", random_state=seed)
    forest.fit(stats.rankdata(np.nan_to_num(values), axis=0), np.nan_to_num(scored.truth).squeeze())
    best = pd.Series(forest.feature_importances_).groupby(names).sum().nlargest(limits.MAX_IMPORTANCE_COLUMNS)
    return {name: columns[name] for name in best.index}
