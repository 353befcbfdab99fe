"""One-sided rules drafted from a few labelled rows, as a stand-in for rules that a person would write."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.types.votes import ABSTAIN

QUANTILES = (0.1, 0.2, 0.3, 0.4)  # of each tail


@dataclass(frozen=True)
class Rule:
    """Votes for the class with the code `label` where `column` is "<=", ">=" or "==" `value`."""

    column: Any
    comparison: str
    value: Any
    label: int = ABSTAIN

    def fires(self, X: pd.DataFrame) -> np.ndarray:
        """Which rows meet the condition. A missing value meets none."""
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
    conditions = list(_conditions(X))
    fires = np.array([condition.fires(X) for condition in conditions]).reshape(-1, len(X))
    support, rules = fires.sum(axis=1), []
    for label in np.unique(codes).tolist():
        precision = (fires & (codes == label)).sum(axis=1) / np.maximum(support, 1)
        share = np.mean(codes == label)
        merit = (precision - share) * np.sqrt(support) * ((support >= 3) & (precision > min(0.5, 3 * share)))
        best: dict[Any, Rule] = {}
        for at in np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)]:
            found = conditions[at]
            best.setdefault(found.column, Rule(found.column, found.comparison, found.value, label))
        rules += list(best.values())[:per_class]
    return rules


def _conditions(X: pd.DataFrame) -> Iterator[Rule]:
    for name, column in X.items():
        known = column.dropna()
        if not pd.api.types.is_numeric_dtype(known) or known.nunique() <= 2:
            yield from (Rule(name, "==", value) for value in known.unique())
            continue
        values = np.sort(known.to_numpy())
        for at in (np.array(QUANTILES) * len(values)).astype(int):
            yield Rule(name, "<=", values[at])
            yield Rule(name, ">=", values[-1 - at])
