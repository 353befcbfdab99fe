"""One-sided rules drafted from a few labelled rows, as a stand-in for rules that a person would write."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.types.votes import ABSTAIN

# The shares of the rows that a rule may cut off at either end of a numeric column.
QUANTILES = (0.1, 0.2, 0.3, 0.4)
# A condition must hold for this many labelled rows.
MIN_SUPPORT = 3
# Among those rows its class must have more than this share, or more than this multiple of its usual share.
MIN_PRECISION = 0.5
MIN_LIFT = 3


@dataclass(frozen=True)
class Rule:
    """A rule that votes for the class with the code `label` where `column` is "<=", ">=" or "==" `value`."""

    column: Hashable
    comparison: str
    value: Any
    label: int = ABSTAIN

    def fires(self, X: pd.DataFrame) -> np.ndarray:
        """Mark the rows that meet the condition. A missing value meets none."""
        column = X[self.column]
        compare = {"<=": column.le, ">=": column.ge, "==": column.eq}[self.comparison]
        return compare(self.value).to_numpy(bool, na_value=False)

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {self.value} → {self.label}"


def draft_rules(X: pd.DataFrame, codes: np.ndarray, per_class: int) -> list[Rule]:
    """For each class code, the conditions on one column that mark it best, each on another column.

    A condition is a category or a tail of a numeric column. It must hold for at least three rows, among which the
    class has over half, or over three times its usual share. Its merit is the rise in that share times √rows.

    >>> X = pd.DataFrame({"soil": ["clay"] * 3 + ["sand"] * 3})
    >>> list(map(str, draft_rules(X, np.array([0, 0, 0, 1, 1, 1]), per_class=2)))
    ['soil == clay → 0', 'soil == sand → 1']
    """
    conditions = list(_candidate_conditions(X))
    fires = np.array([condition.fires(X) for condition in conditions]).reshape(-1, len(X))
    support = fires.sum(axis=1)

    rules = []
    for label in np.unique(codes).tolist():
        precision = (fires & (codes == label)).sum(axis=1) / np.maximum(support, 1)
        share = np.mean(codes == label)
        is_eligible = (support >= MIN_SUPPORT) & (precision > min(MIN_PRECISION, MIN_LIFT * share))
        merit = np.where(is_eligible, (precision - share) * np.sqrt(support), 0)

        best_by_column: dict[Hashable, Rule] = {}
        for position in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)]:
            condition = conditions[position]
            best_by_column.setdefault(condition.column, replace(condition, label=label))
        rules += list(best_by_column.values())[:per_class]
    return rules


def _candidate_conditions(X: pd.DataFrame) -> Iterator[Rule]:
    """Yield a rule without a class for each category, and for each tail of a numeric column."""
    for name, column in X.items():
        known = column.dropna()
        if not pd.api.types.is_numeric_dtype(known) or known.nunique() <= 2:
            yield from (Rule(name, "==", value) for value in known.unique())
            continue

        values = np.sort(known.to_numpy())
        for rank in (np.array(QUANTILES) * len(values)).astype(int):
            yield Rule(name, "<=", values[rank])
            yield Rule(name, ">=", values[-1 - rank])
