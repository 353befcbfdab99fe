"""The kind `harm`: why unlabelled rows sometimes hurt. One factor at a time is changed from a clean baseline.

A method's *twin* is its supervised counterpart: the same method without unlabelled rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.table import Table
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method

Level = Annotated[float, Field(gt=0, allow_inf_nan=False)]
FACTORS = ("mismatch", "shift", "irrelevant", "unlabeled")


@dataclass(frozen=True)
class Condition:
    """One level of each factor. The clean baseline has 0 for all but the first.

    Attributes
    ----------
    unlabeled : int
        The number of unlabelled rows.
    mismatch : float
        The share of them that come from classes without a label.
    shift : float
        How many standard deviations their numeric columns are moved by.
    irrelevant : float
        How many columns of noise are added for each real one.
    """

    unlabeled: int
    mismatch: float = 0
    shift: float = 0
    irrelevant: float = 0


@dataclass(frozen=True)
class RepeatRows:
    """The rows that all conditions of one repeat share.

    The unlabelled rows of a condition are the first of `familiar`, whose classes have labels, and of `foreign`, whose
    classes no other row has. With one `seed`, a higher level therefore only adds to a lower one.
    """

    table: Table
    labeled: np.ndarray
    test: np.ndarray
    familiar: np.ndarray
    foreign: np.ndarray
    repeat: int
    seed: int

    def under(self, condition: Condition) -> tuple[Table, Split]:
        """Build the condition's table, of the labelled, the test and then the unlabelled rows, and its split."""
        n_foreign = round(condition.mismatch * condition.unlabeled)
        familiar = _first_rows(self.familiar, condition.unlabeled - n_foreign, "the labelled classes")
        foreign = _first_rows(self.foreign, n_foreign, "other classes")
        rows = np.concatenate([self.labeled, self.test, familiar, foreign])

        boundaries = np.cumsum([len(self.labeled), len(self.test)])
        labeled, test, unlabeled = np.split(np.arange(len(rows)), boundaries)
        split = Split(labeled, unlabeled, test, self.repeat, len(labeled))

        X = self.table.X.iloc[rows].reset_index(drop=True)
        y = self.table.y.iloc[rows].reset_index(drop=True)
        rng = np.random.default_rng(self.seed)
        if condition.shift:
            X = with_shifted_columns(X, split, condition.shift, rng)
        if condition.irrelevant:
            X = with_irrelevant_columns(X, split, condition.irrelevant, rng)
        return Table(X, y), split


def _first_rows(rows: np.ndarray, n_rows: int, description: str) -> np.ndarray:
    """Take the first `n_rows` rows, or skip the fit if there are too few. `description` names their classes."""
    if len(rows) < n_rows:
        raise NotApplicable(f"it has too few rows of {description} for {n_rows} unlabelled ones")
    return rows[:n_rows]


def with_shifted_columns(X: pd.DataFrame, split: Split, deviations: float, rng: np.random.Generator) -> pd.DataFrame:
    """Move each numeric column of the unlabelled rows up or down by `deviations` of its standard deviations."""
    numbers = X.select_dtypes("number", exclude="timedelta").astype(float)
    if numbers.empty:
        raise NotApplicable("it has no numeric column to shift")

    spreads = numbers.iloc[split.train].std().fillna(0)
    directions = rng.choice([-1, 1], numbers.shape[1])
    steps = deviations * spreads * directions
    is_unlabeled = np.isin(np.arange(len(X)), split.unlabeled)

    moved = X.copy()
    moved[numbers.columns] = numbers + np.outer(is_unlabeled, steps)
    return moved


def with_irrelevant_columns(X: pd.DataFrame, split: Split, ratio: float, rng: np.random.Generator) -> pd.DataFrame:
    """Add `ratio` columns for each real one. Each cell is that of a random training row in the real column."""
    n_added = int(np.ceil(ratio * X.shape[1]))
    source_columns = np.resize(rng.permutation(X.shape[1]), n_added)

    added = {}
    for number, column in enumerate(source_columns):
        random_rows = rng.choice(split.train, len(X))
        added[f"irrelevant {number}"] = X.iloc[:, column].array[random_rows]
    return pd.concat([X.rename(columns=str), pd.DataFrame(added)], axis=1)


class Harm(Experiment):
    """Experiment that scores each method and its twin on the same test rows, at each level of each factor."""

    tasks = ("binary", "multiclass")
    uses_splits = False  # Which rows may be labelled depends on the classes that a repeat sets aside.
    case_keys = (*Experiment.case_keys, *FACTORS)

    n_labeled: tuple[PositiveInt, ...] = Field((50,), min_length=1)
    test_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.3
    draw: Literal["uniform", "per_class"] = "uniform"
    folds: None = None
    # The number of unlabelled rows at the baseline, and then the other levels of each factor.
    n_unlabeled: PositiveInt = 300
    mismatch: tuple[Annotated[Level, Field(le=1)], ...] = (0.25, 0.5, 0.75)
    shift: tuple[Level, ...] = (0.5, 1, 2)
    irrelevant: tuple[Level, ...] = (1, 2, 4)
    unlabeled: tuple[PositiveInt, ...] = (30, 100, 900)
    views: tuple[str, ...] = ("harm",)

    def conditions(self) -> dict[str, Condition]:
        """List the baseline and each change of one factor, by their names in the `variant` column."""
        baseline = Condition(self.n_unlabeled)
        conditions = {"baseline": baseline}
        for factor in FACTORS:
            for level in getattr(self, factor):
                if level != getattr(baseline, factor):
                    conditions[f"{factor}={level:g}"] = replace(baseline, **{factor: level})
        return conditions

    def fits_per_method(self) -> int:
        """Count one fit for each condition, label count and repeat."""
        return super().fits_per_method() * len(self.conditions())

    def draw_rows(self, evaluation: Evaluation, n_labeled: int, repeat: int) -> RepeatRows:
        """Set a third of the classes aside, and split the rows of the others as a comparison does."""
        table = evaluation.data
        if not isinstance(table.X, pd.DataFrame):
            raise NotApplicable("it is not a plain table")

        rng = np.random.default_rng(evaluation.seed(repeat, "classes"))
        classes = table.strata
        n_classes = table.y.nunique()
        is_foreign = np.isin(classes, rng.permutation(n_classes)[: n_classes // 3])
        kept = np.flatnonzero(table.known & ~is_foreign)

        split_plan = self.model_copy(update={"n_labeled": (n_labeled,), "repeats": 1})
        splits = split_plan.make(Table(table.X.iloc[kept], table.y.iloc[kept]), evaluation.seed(repeat, "rows"))
        if not splits:
            raise NotApplicable(f"too few rows for {n_labeled} labels and {self.min_unlabeled} rows (min_unlabeled)")
        labeled = kept[splits[0].labeled]
        unlabeled = kept[splits[0].unlabeled]
        test = kept[splits[0].test]

        # A class that drew no label would be a mismatch in the baseline itself.
        class_has_label = np.isin(classes, classes[labeled])
        unlabeled = unlabeled[class_has_label[unlabeled]]
        test = test[class_has_label[test]]

        familiar = rng.permutation(unlabeled)
        foreign = rng.permutation(np.flatnonzero(is_foreign))
        return RepeatRows(table, labeled, test, familiar, foreign, repeat, evaluation.seed(repeat, "columns"))

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method and each twin under each condition."""
        evaluation.save_plot_data("baseline", pd.DataFrame({"unlabeled": [self.n_unlabeled]}))
        label_counts = sorted(set(self.n_labeled))
        for repeat, n_labeled, method in product(range(self.repeats), label_counts, evaluation.methods):
            for variant, condition in self.conditions().items():
                detail = f"{condition}, supervised: {_is_supervised(evaluation, method)}"
                fit_id = FitId(
                    method.name, method.twin_label, variant, n_labeled, repeat=repeat, methods=(method,), detail=detail
                )
                yield Fit(fit_id, partial(self._fit, evaluation, method, n_labeled, repeat, condition))

    def _fit(
        self, evaluation: Evaluation, method: Method, n_labeled: int, repeat: int, condition: Condition
    ) -> list[Predictions]:
        """Fit a method under a condition, and predict the test rows."""
        rows = self.draw_rows(evaluation, n_labeled, repeat)
        table, split = rows.under(condition)

        if _is_supervised(evaluation, method):
            # Some twins scale their columns over all training rows, and would share the harm.
            split = replace(split, unlabeled=split.unlabeled[:0])
        model = FittedModel(replace(evaluation, data=table), method, split)
        outputs = model.predict(["inductive"], complete=self.keep_predictions)

        # The predictions name rows of the condition's table, which starts with the labelled and the test rows.
        dataset_rows = np.concatenate([rows.labeled, rows.test])
        return [replace(predictions, rows=dataset_rows[predictions.rows]) for predictions in outputs]


def _is_supervised(evaluation: Evaluation, method: Method) -> bool:
    """Whether the method drops the unlabelled rows, or is the twin of another."""
    return method.unlabeled == "drop" or any(other.twin == method.name for other in evaluation.methods)
