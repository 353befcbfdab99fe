"""Tests whether the labelled rows look like a random sample of the table."""

from dataclasses import replace

import numpy as np

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.diagnostics.two_sample import Predictions, two_sample_test
from fewlabel.automatic.folds import one_of_each
from fewlabel.automatic.records import Difference
from fewlabel.automatic.stack import StackFit
from fewlabel.core.typing import Matrix


class PopulationTest:
    """Compares labelled rows with the others.

    `values` and `groups` are those of the rows that the `fit` tested: the labelled ones, and then the probes.
    """

    def __init__(self, fit: StackFit, values: Matrix, groups: np.ndarray, is_gold: np.ndarray, seed: int) -> None:
        self.fit = fit
        self.values = values
        self.groups = groups
        self.is_gold = is_gold
        self.seed = seed
        self._results: dict[bytes, Difference] = {}

    def compare(self, is_chosen: np.ndarray) -> Difference:
        """Compare the labelled rows that a mask marks with the rows that have no gold label.

        If they know only some targets, those that know the rarest are also compared with the rest of them.
        """
        key = is_chosen.tobytes()
        if key not in self._results:
            self._results[key] = self._compare(np.flatnonzero(is_chosen))
        return self._results[key]

    def _compare(self, chosen: np.ndarray) -> Difference:
        probes = np.arange(len(self.is_gold), len(self.groups))
        others = np.concatenate([probes, np.flatnonzero(~self.is_gold)])
        known = ~np.isnan(self.fit.out_of_fold.targets.values[chosen])
        has_rarest = known[:, known.sum(axis=0).argmin()]

        tests = [self._test(chosen, others), self._test(chosen[has_rarest], chosen[~has_rarest])]
        results = [result for result in tests if result is not None]
        if not results:
            return Difference()
        clearest = min(results, key=lambda result: result.p_value)
        return replace(clearest, p_value=min(1.0, len(results) * clearest.p_value))  # Bonferroni's correction

    def _test(self, first: np.ndarray, second: np.ndarray) -> Difference | None:
        first = self._independent(first)
        second = self._independent(second)
        if min(len(first), len(second)) < defaults.MIN_OTHER_ROWS:
            return None
        by_candidate = self.fit.by_member[:, np.concatenate([first, second])]
        predictions = Predictions(by_candidate, self.fit.out_of_fold.outputs)
        columns = self.fit.stack.table.columns
        return two_sample_test(self.values[first], self.values[second], columns, self.seed, predictions)

    def _independent(self, rows: np.ndarray) -> np.ndarray:
        return rows[one_of_each(self.groups[rows])[: limits.MAX_COMPARED_ROWS]]
