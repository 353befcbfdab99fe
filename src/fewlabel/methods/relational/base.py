"""The base class of the relational estimators, which turns a database into columns for the trees, and ranks them.

The *examples* are the rows of the table whose target is predicted.
"""

from collections import defaultdict
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fewlabel.columns.features import Columns
from fewlabel.core.errors import InputError, NotApplicable, check_known
from fewlabel.core.learning.params import Count, check_params
from fewlabel.core.learning.targets import Targets, check_classes, check_numbers
from fewlabel.core.task import TaskHint, holds_numbers
from fewlabel.core.types.database import Database, Examples
from fewlabel.core.types.schema import find_name
from fewlabel.core.typing import ArrayLike, Estimator
from fewlabel.methods.base import Classifier, Regressor
from fewlabel.methods.relational.features import Feature
from fewlabel.methods.relational.paths import count_steps
from fewlabel.methods.relational.table import find_features
from fewlabel.methods.trees.base import PCTBase

Steps = Annotated[int, Field(ge=0, le=5)]

# The descriptive features are those in the impurity. Every test that a node tries adds them up over its rows, so their
# number is as large as rows × features allows, within two limits.
MAX_DESCRIPTIVE_CELLS = 2_000_000
MIN_DESCRIPTIVE = 16
MAX_DESCRIPTIVE = 200


class RelationalBase(PCTBase):
    """Base class of the relational estimators: trees on a database's aggregates, for one class or one number."""

    _many_targets = False
    feature_weighting = False
    task: TaskHint
    max_steps: Steps
    max_aggregates: Count
    unlabeled: object

    def _check_fit(self, X: Database | Examples, y: ArrayLike) -> tuple[np.ndarray, Targets]:
        """Check the input, find the features, and return their values with the targets."""
        check_params(self)
        if isinstance(X, Database):
            if not isinstance(y, str | tuple):
                raise InputError("with a Database, y names the target, as in 'table.column'")
            X, y = X.examples(y)
        examples = _as_examples(X)
        _refuse_target_among_features(examples, y)

        self.task_ = "regression" if holds_numbers(y, self.unlabeled, self.task) else "classification"
        targets = self._check_targets(y, len(examples))

        self.features_ = find_features(examples.database, examples.table, self.max_steps, self.max_aggregates)
        # With nothing to test, a constant column leaves the root, which predicts the mean or the majority.
        self.columns_ = self.features_.columns if self.features_.features else Columns(["no feature"], {})
        self.n_features_in_ = len(self.columns_.names)
        return self._feature_values(examples), targets

    def _read_targets(self, y: ArrayLike) -> Targets:
        if self._predicts_classes():
            return check_classes(y, self.unlabeled)
        return check_numbers(y, self.unlabeled)

    def _check_predict(self, X: Database | Examples) -> np.ndarray:
        return self._feature_values(self._examples_to_predict(X))

    def _examples_to_predict(self, X: Database | Examples) -> Examples:
        """Return `X` as `Examples`. A database stands for all rows of the table that the model was fitted on."""
        check_is_fitted(self, "features_")
        if isinstance(X, Database):
            table = find_name("table", self.features_.table, X.tables)
            return Examples(X, table, np.arange(X.n_rows(table)))
        return _as_examples(X)

    def _feature_values(self, examples: Examples) -> np.ndarray:
        """Examples × features, or one constant column if there is no feature."""
        if not self.features_.features:
            return np.zeros((len(examples), 1))
        return self.features_.values(examples)

    def _descriptive(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Choose the features that count in the impurity, and return their values and their numbers of categories.

        They are a fixed sample, in which paths with each number of one-to-many steps have an equal share. The result is
        None if all features count.
        """
        n_descriptive = np.clip(MAX_DESCRIPTIVE_CELLS // len(values), MIN_DESCRIPTIVE, MAX_DESCRIPTIVE)
        if values.shape[1] <= n_descriptive:
            return None

        # The numbers of steps take turns, and each offers its features in a random order.
        steps = pd.Series([count_steps(feature.path) for feature in self.features_.features])
        shuffled = steps.sample(frac=1, random_state=0)
        turns = shuffled.groupby(shuffled).cumcount()
        chosen = np.sort(turns.sort_values(kind="stable").index[:n_descriptive])
        return values[:, chosen], self.columns_.n_categories[chosen]

    def _predicts_classes(self) -> bool:
        """Whether the model predicts classes or, before `fit`, still may."""
        return getattr(self, "task_", self.task) != "regression"

    @available_if(_predicts_classes)
    def predict_proba(self, X: Database | Examples) -> np.ndarray:
        """The class probabilities, as examples × classes."""
        return self._predict_raw(X)

    def score(self, X: Database | Examples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy or R² on the labelled rows."""
        if isinstance(X, Database) and isinstance(y, str | tuple):
            X, y = X.examples(y)
        # The task is known only after `fit`, so the method is borrowed and not inherited.
        base_class: Estimator = Classifier if self._predicts_classes() else Regressor
        return base_class.score(self, X, y, sample_weight)

    def aggregates(self, X: Database | Examples) -> pd.DataFrame:
        """The features that the model may test, one row for each example, with sentences as column names."""
        examples = self._examples_to_predict(X)
        return self.features_.frame(examples)

    def ranking(self, of: str = "features", score: str = "genie3") -> pd.Series:
        """Rank the features, or their parts, by importance.

        Parameters
        ----------
        of : {"features", "relations", "attributes", "aggregates"}, default="features"
            What to rank. A feature's importance is shared equally among the tables on its path, or its aggregates.
        score : {"genie3", "symbolic"}, default="genie3"
            The impurity that a feature's tests remove, or the rows that reach them.

        Returns
        -------
        Series
            The importances, highest first, with a sum of 1.
        """
        check_known("ranking", of, ["features", *_PARTS_OF_FEATURE])
        check_known("score", score, ["genie3", "symbolic"])

        importances = self._importances(symbolic=score == "symbolic")
        totals: dict[str, float] = defaultdict(float)
        # A model without features still has one column, so the lengths may differ.
        for feature, name, importance in zip(self.features_.features, self.columns_.names, importances, strict=False):
            parts = [name] if of == "features" else _PARTS_OF_FEATURE[of](feature)
            for part in parts:
                totals[part] += importance / len(parts)
        return pd.Series(totals, dtype=float, name=score).rename_axis(of).sort_values(ascending=False, kind="stable")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.sparse = False

        if getattr(self, "task_", self.task) == "auto":
            return tags
        if self._predicts_classes():
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags()
        else:
            tags.estimator_type = "regressor"
            tags.regressor_tags = RegressorTags()
        return tags


def _relations_of(feature: Feature) -> list[str]:
    """The tables on a feature's path, or its own table if it has no path."""
    return [hop.end for hop in feature.path] if feature.path else [feature.table]


def _attributes_of(feature: Feature) -> list[str]:
    """The column that a feature reads."""
    return [f"{feature.end} (rows)" if feature.column is None else f"{feature.end}.{feature.column}"]


def _aggregates_of(feature: Feature) -> list[str]:
    """A feature's aggregates, or "none"."""
    return list(feature.aggregates) if feature.aggregates else ["none"]


_PARTS_OF_FEATURE = {"relations": _relations_of, "attributes": _attributes_of, "aggregates": _aggregates_of}


def _as_examples(X: object) -> Examples:
    """Return `X`, or refuse it if it is not the examples of a database."""
    if not isinstance(X, Examples):
        raise NotApplicable("a relational method learns from a Database, or from the X of its `examples`")
    return X


def _refuse_target_among_features(examples: Examples, y: ArrayLike) -> None:
    """Refuse a `y` that has the name of a column of the examples' table, since the trees would read it there."""
    if not isinstance(y, pd.Series | pd.DataFrame):
        return
    shared_names = examples.database.tables[examples.table].columns.intersection(pd.DataFrame(y).columns)
    if len(shared_names):
        name = shared_names[0]
        raise InputError(f"y is named {name!r}, as a feature is; use database.examples('{examples.table}.{name}')")
