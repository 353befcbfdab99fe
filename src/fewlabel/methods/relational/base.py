"""What the relational estimators share: from a database to the grower's columns, and from its rankings back."""

from collections import defaultdict
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fewlabel.columns.features import Columns
from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.learning.params import Count, check_params
from fewlabel.core.learning.targets import Targets, check_classes, check_numbers
from fewlabel.core.task import TaskHint, holds_numbers
from fewlabel.core.types.database import Database, Examples
from fewlabel.core.types.schema import find_name
from fewlabel.methods.base import Classifier, Regressor
from fewlabel.methods.relational.features import Feature
from fewlabel.methods.relational.paths import count_steps
from fewlabel.methods.relational.table import find_features
from fewlabel.methods.trees.base import PCTBase

Steps = Annotated[int, Field(ge=0, le=5)]

# The features in the impurity. Every test that a node tries adds them up over its rows, so many rows allow fewer.
MAX_DESCRIPTIVE, MIN_DESCRIPTIVE, MAX_DESCRIPTIVE_CELLS = 200, 16, 2_000_000


class RelationalBase(PCTBase):
    """Predictive clustering trees whose columns are a database's aggregates, for one target of either kind."""

    _many_targets = False
    feature_weighting = False
    task: TaskHint
    max_steps: Steps
    max_aggregates: Count
    unlabeled: Any

    def _check_fit(self, X: Any, y: Any) -> tuple[np.ndarray, Targets]:
        check_params(self)
        if isinstance(X, Database):
            if not isinstance(y, str | tuple):
                raise InputError("with a Database, y names the target, as in 'table.column'")
            X, y = X.examples(y)
        X = _as_examples(X)
        if isinstance(y, pd.Series | pd.DataFrame):
            for name in X.database.tables[X.table].columns.intersection(pd.DataFrame(y).columns):
                raise InputError(f"y is named {name!r}, as a feature is; use database.examples('{X.table}.{name}')")
        self.task_ = "regression" if holds_numbers(y, self.unlabeled, self.task) else "classification"
        targets = self._check_targets(y, len(X))
        self.features_ = find_features(X.database, X.table, self.max_steps, self.max_aggregates)
        # With nothing to test, a constant column leaves the root, which predicts the mean or the majority.
        self.columns_ = self.features_.columns if self.features_.features else Columns(["no feature"], {})
        self.n_features_in_ = len(self.columns_.names)
        return self._values(X), targets

    def _read_targets(self, y: Any) -> Targets:
        return (check_classes if self._predicts_classes() else check_numbers)(y, self.unlabeled)

    def _check_predict(self, X: Any) -> np.ndarray:
        return self._values(self._examples(X))

    def _examples(self, X: Any) -> Examples:
        check_is_fitted(self, "features_")
        if isinstance(X, Database):
            table = find_name("table", self.features_.table, X.tables)
            return Examples(X, table, np.arange(X.n_rows(table)))
        return _as_examples(X)

    def _values(self, X: Examples) -> np.ndarray:
        return self.features_.values(X) if self.features_.features else np.zeros((len(X), 1))

    def _descriptive(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """A fixed sample of the features, in which each number of steps has an equal share."""
        size = np.clip(MAX_DESCRIPTIVE_CELLS // len(values), MIN_DESCRIPTIVE, MAX_DESCRIPTIVE)
        if values.shape[1] <= size:
            return None
        steps = pd.Series([count_steps(feature.path) for feature in self.features_.features])
        turns = steps.sample(frac=1, random_state=0).pipe(lambda shuffled: shuffled.groupby(shuffled).cumcount())
        chosen = np.sort(turns.sort_values(kind="stable").index[:size])
        return values[:, chosen], self.columns_.n_categories[chosen]

    def _predicts_classes(self) -> bool:
        return getattr(self, "task_", self.task) != "regression"

    @available_if(_predicts_classes)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Examples × classes."""
        return self._predict_scores(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy or R² on the labelled rows."""
        if isinstance(X, Database) and isinstance(y, str | tuple):
            X, y = X.examples(y)
        kind: Any = Classifier if self._predicts_classes() else Regressor
        return kind.score(self, X, y, sample_weight)

    def aggregates(self, X: Any) -> pd.DataFrame:
        """The features that the model may test, one row for each example, with sentences as column names."""
        examples = self._examples(X)
        return self.features_.frame(examples)

    def ranking(self, of: str = "features", score: str = "genie3") -> pd.Series:
        """Rank the features, or their parts, by importance.

        Parameters
        ----------
        of : {"features", "relations", "attributes", "aggregates"}, default="features"
            What to rank. A feature's score is shared equally among the tables on its path, or among its aggregates.
        score : {"genie3", "symbolic"}, default="genie3"
            The impurity that a feature's tests remove, or the rows that reach them.

        Returns
        -------
        Series
            The importances, highest first, with a sum of 1.
        """
        for what, given, valid in ("ranking", of, ["features", *_PARTS]), ("score", score, ["genie3", "symbolic"]):
            if given not in valid:
                raise InputError(nearest(what, given, valid))
        totals: dict[str, float] = defaultdict(float)
        importances = self._importances(symbolic=score == "symbolic")
        for feature, name, importance in zip(self.features_.features, self.columns_.names, importances, strict=False):
            parts = [name] if of == "features" else _PARTS[of](feature)
            for part in parts:
                totals[part] += importance / len(parts)
        return pd.Series(totals, dtype=float, name=score).rename_axis(of).sort_values(ascending=False, kind="stable")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.input_tags.sparse = False
        if getattr(self, "task_", self.task) != "auto":
            if self._predicts_classes():
                tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
            else:
                tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def _relations(feature: Feature) -> list[str]:
    return [hop.end for hop in feature.path] or [feature.table]


def _attributes(feature: Feature) -> list[str]:
    return [f"{feature.end} (rows)" if feature.column is None else f"{feature.end}.{feature.column}"]


def _aggregates(feature: Feature) -> list[str]:
    return list(feature.aggregates) or ["none"]


_PARTS = {"relations": _relations, "attributes": _attributes, "aggregates": _aggregates}


def _as_examples(X: Any) -> Examples:
    if not isinstance(X, Examples):
        raise NotApplicable("a relational method learns from a Database, or from the X of its `examples`")
    return X
