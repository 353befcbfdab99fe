"""Why unlabelled rows sometimes hurt: one thing at a time is changed from a clean baseline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal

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


@dataclass(frozen=True)
class Condition:
    """The number of `unlabeled` rows, and how far the three other factors are from the clean 0."""

    unlabeled: int
    mismatch: float = 0
    shift: float = 0
    irrelevant: float = 0


@dataclass(frozen=True)
class Draw:
    """The rows that all conditions of one repeat share.

    The unlabelled rows of a condition are the first of `familiar`, whose classes have labels, and of `foreign`, whose
    classes no other row has. With the one `seed`, a higher level therefore only adds to a lower one.
    """

    table: Table
    labeled: np.ndarray
    test: np.ndarray
    familiar: np.ndarray
    foreign: np.ndarray
    repeat: int
    seed: int

    def under(self, condition: Condition) -> tuple[Table, Split]:
        """A table of the labelled, the test and then the unlabelled rows, and its split."""
        n_foreign = round(condition.mismatch * condition.unlabeled)
        unlabeled = [
            _first(condition.unlabeled - n_foreign, self.familiar, "the labelled classes"),
            _first(n_foreign, self.foreign, "other classes"),
        ]
        rows = np.concatenate([self.labeled, self.test, *unlabeled])
        labeled, test, others = np.split(np.arange(len(rows)), np.cumsum([len(self.labeled), len(self.test)]))
        split = Split(labeled, others, test, self.repeat, len(labeled))
        X, rng = self.table.X.iloc[rows].reset_index(drop=True), np.random.default_rng(self.seed)
        if condition.shift:
            X = shifted(X, split, condition.shift, rng)
        if condition.irrelevant:
            X = with_irrelevant_columns(X, split, condition.irrelevant, rng)
        return Table(X, self.table.y.iloc[rows].reset_index(drop=True)), split


def _first(n: int, rows: np.ndarray, classes: str) -> np.ndarray:
    if len(rows) < n:
        raise NotApplicable(f"it has too few rows of {classes} for {n} unlabelled ones")
    return rows[:n]


def shifted(X: pd.DataFrame, split: Split, deviations: float, rng: np.random.Generator) -> pd.DataFrame:
    """Move each numeric column of the unlabelled rows up or down by so many of its standard deviations."""
    numbers = X.select_dtypes("number", exclude="timedelta").astype(float)
    if numbers.empty:
        raise NotApplicable("it has no numeric column to shift")
    steps = deviations * numbers.iloc[split.train].std().fillna(0) * rng.choice([-1, 1], numbers.shape[1])
    moved = X.copy()
    moved[numbers.columns] = numbers + np.outer(np.isin(np.arange(len(X)), split.unlabeled), steps)
    return moved


def with_irrelevant_columns(X: pd.DataFrame, split: Split, ratio: float, rng: np.random.Generator) -> pd.DataFrame:
    """Add `ratio` columns for each real one. Each cell is that of a random training row in the real column."""
    sources = np.resize(rng.permutation(X.shape[1]), int(np.ceil(ratio * X.shape[1])))
    added = {f"irrelevant {k}": X.iloc[:, j].array[rng.choice(split.train, len(X))] for k, j in enumerate(sources)}
    return pd.concat([X.rename(columns=str), pd.DataFrame(added)], axis=1)


class Harm(Experiment):
    """Each method and its twin are scored on the same test rows, at the baseline and at each level of each factor."""

    tasks = ("binary", "multiclass")
    uses_splits = False  # Which rows may be labelled depends on the classes that a repeat sets aside.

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
        """Each condition by its entry in the `variant` column."""
        baseline = Condition(self.n_unlabeled)
        changes: dict[str, Any] = {
            f"{factor}={level:g}": {factor: level}
            for factor in ("mismatch", "shift", "irrelevant", "unlabeled")
            for level in getattr(self, factor)
            if level != getattr(baseline, factor)
        }
        return {"baseline": baseline} | {variant: replace(baseline, **change) for variant, change in changes.items()}

    def fits_per_method(self) -> int:
        """One for each condition of each draw."""
        return super().fits_per_method() * len(self.conditions())

    def draw_rows(self, evaluation: Evaluation, n_labeled: int, repeat: int) -> Draw:
        """Set a third of the classes aside, and split the rows of the others as a comparison does."""
        table, rng = evaluation.data, np.random.default_rng(evaluation.seed(repeat, "classes"))
        if not isinstance(table.X, pd.DataFrame):
            raise NotApplicable("it is not a plain table")
        classes, n_classes = table.strata, table.y.nunique()
        aside = np.isin(classes, rng.permutation(n_classes)[: n_classes // 3])
        kept = np.flatnonzero(table.known & ~aside)
        plan = self.model_copy(update={"n_labeled": (n_labeled,), "repeats": 1})
        splits = plan.make(Table(table.X.iloc[kept], table.y.iloc[kept]), evaluation.seed(repeat, "rows"))
        if not splits:
            raise NotApplicable(f"too few rows for {n_labeled} labels and {self.min_unlabeled} rows (min_unlabeled)")
        labeled, unlabeled, test = (kept[rows] for rows in (splits[0].labeled, splits[0].unlabeled, splits[0].test))
        # A class that drew no label would be a mismatch in the baseline itself.
        unlabeled, test = (rows[np.isin(classes[rows], classes[labeled])] for rows in (unlabeled, test))
        familiar, foreign = rng.permutation(unlabeled), rng.permutation(np.flatnonzero(aside))
        return Draw(table, labeled, test, familiar, foreign, repeat, evaluation.seed(repeat, "columns"))

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method and each twin runs unchanged under each condition."""
        evaluation.save_plot_data("baseline", pd.DataFrame({"unlabeled": [self.n_unlabeled]}))
        draws = product(range(self.repeats), sorted(set(self.n_labeled)))
        for (repeat, count), method, (name, condition) in product(draws, evaluation.methods, self.conditions().items()):
            fit = FitId(method.name, method.twin_label, name, count, repeat=repeat)
            yield Fit(fit, partial(self._fit, evaluation, method, count, repeat, condition))

    def _fit(
        self, evaluation: Evaluation, method: Method, n_labeled: int, repeat: int, condition: Condition
    ) -> list[Predictions]:
        draw = self.draw_rows(evaluation, n_labeled, repeat)
        table, split = draw.under(condition)
        if method.unlabeled == "drop" or method.name in {other.twin for other in evaluation.methods}:
            # Some twins scale their columns over all training rows, and would share the harm.
            split = replace(split, unlabeled=split.unlabeled[:0])
        model = FittedModel(replace(evaluation, data=table), method, split)
        # The rows of that table are the labelled ones and then the test rows.
        in_dataset = np.concatenate([draw.labeled, draw.test])
        found = model.predict(["inductive"], complete=self.keep_predictions)
        return [replace(own, rows=in_dataset[own.rows]) for own in found]
