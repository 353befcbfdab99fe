"""Labels for the items without a vote, from a classifier that learns the other items' labels from their features."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from fewlabel.columns.frames import with_declared_types
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.columns.types import ColumnType, Image, Text
from fewlabel.core.errors import InputError
from fewlabel.core.learning.folds import fold_ids
from fewlabel.core.protocol.significance import gain_interval
from fewlabel.data.tables.schema import infer_features
from fewlabel.encoders.text import TextEncoder
from fewlabel.labeling.screening import ColumnScreen
from fewlabel.labeling.votes import VoteTable
from fewlabel.methods.weak.end_model import class_probabilities, fit_pipeline

# The classifier is used if cross-validation shows, at this level of confidence, that it beats a constant.
LEVEL = 0.95
N_FOLDS = 3
# Fewer items with a vote could not show that, and more would only take longer.
MIN_CHECKED = 20
MAX_CHECKED = 3000


@dataclass(frozen=True)
class Classified:
    """What the classifier made of the `features`.

    `probabilities` are those of the `rows` of items that it labels. `agreement` is how often, in cross-validation, it
    gave the label of the votes. If it labels nothing, `why_none` says why, and `error` what could not be read.
    """

    features: list[str]
    rows: np.ndarray
    probabilities: np.ndarray
    agreement: float = np.nan
    why_none: Literal["no_features", "unreadable", "too_few_items", "no_skill"] | None = None
    error: str = ""


def classify_unvoted(table: VoteTable, soft_labels: np.ndarray, seed: int = 0) -> Classified:
    """Predict the items that have neither a vote nor a gold label, from the items × classes `soft_labels` of the rest.

    Gold items stay out of training. Otherwise their labels would spread to similar items, and a later `fill` that is
    scored on them would look better than it is.
    """
    has_gold = pd.notna(table.gold)
    is_training = table.votes.covered & ~has_gold
    is_wanted = ~table.votes.covered & ~has_gold
    no_rows = np.empty(0, int)
    no_labels = soft_labels[no_rows]

    try:
        types, X = _read_features(table, ~is_wanted)
        # An item whose features are all missing teaches nothing, and nothing can be said of it.
        has_features = np.any([table.items[name].filled for name in types], axis=0)
        training = np.flatnonzero(is_training & has_features)
        wanted = np.flatnonzero(is_wanted & has_features)
        if not len(wanted):
            return Classified([], no_rows, no_labels, why_none="no_features")
        if len(training) < MIN_CHECKED:
            return Classified(list(types), no_rows, no_labels, why_none="too_few_items")

        checked = np.random.default_rng(seed).permutation(training)[:MAX_CHECKED]
        has_skill, agreement = _cross_validate(X.iloc[checked], types, soft_labels[checked], seed)
        if not has_skill:
            return Classified(list(types), no_rows, no_labels, agreement, why_none="no_skill")

        probabilities = _fit_and_predict(X.iloc[training], types, soft_labels[training], X.iloc[wanted])
    except InputError as error:
        # The votes' labels are worth having even if a column beside them is unusable.
        return Classified([], no_rows, no_labels, why_none="unreadable", error=str(error))
    return Classified(list(types), wanted, probabilities, agreement)


def _read_features(table: VoteTable, has_label: np.ndarray) -> tuple[dict[str, ColumnType], pd.DataFrame]:
    """The features' types and values, as `fill` would read them. Images need a pretrained model, and are left to it."""
    screen = ColumnScreen(table.items, pd.DataFrame({table.label_name: has_label}), {}, None)
    # Sorted, so that moving a column changes no label.
    types, _, X = infer_features(table.items, sorted(table.feature_names), screen, needs_one=False)
    types = {name: column_type for name, column_type in types.items() if not isinstance(column_type, Image)}
    return types, with_declared_types(X[list(types)], types)


def _cross_validate(
    X: pd.DataFrame, types: dict[str, ColumnType], soft_labels: np.ndarray, seed: int
) -> tuple[bool, float]:
    """Whether the classifier clearly beats a constant in squared error, and how often it gives the votes' label."""
    codes = soft_labels.argmax(axis=1)
    folds = fold_ids(codes, n_folds=N_FOLDS, random_state=seed)
    predicted = np.empty_like(soft_labels)
    for fold in range(N_FOLDS):
        is_held_out = folds == fold
        predicted[is_held_out] = _fit_and_predict(X[~is_held_out], types, soft_labels[~is_held_out], X[is_held_out])

    constant_loss = np.square(soft_labels - soft_labels.mean(axis=0)).sum(axis=1)
    loss = np.square(soft_labels - predicted).sum(axis=1)
    gain = gain_interval(constant_loss, loss, constant_loss, n_folds=N_FOLDS, level=LEVEL)
    # Where the votes name one class only, there is nothing to tell apart but their certainty.
    has_skill = gain.sign > 0 and len(set(codes)) > 1
    return has_skill, float(np.mean(predicted.argmax(axis=1) == codes))


def _fit_and_predict(
    X: pd.DataFrame, types: dict[str, ColumnType], soft_labels: np.ndarray, new_X: pd.DataFrame
) -> np.ndarray:
    """Fit an end model that needs no download, and return its probabilities for `new_X`."""
    n_classes = soft_labels.shape[1]
    if len(types) == 1 and isinstance(types[X.columns[0]], Text):
        return class_probabilities(fit_pipeline(X.iloc[:, 0], soft_labels), new_X.iloc[:, 0], n_classes)
    return class_probabilities(fit_pipeline(X, soft_labels, _table_estimator()), new_X, n_classes)


def _table_estimator() -> Pipeline:
    return make_pipeline(TableEncoder("standard", text=TextEncoder("ngrams")), LogisticRegression(max_iter=1000))
