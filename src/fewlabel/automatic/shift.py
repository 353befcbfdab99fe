"""Are new rows like the rows that a model was fitted on?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, stats

from fewlabel.automatic.estimate import Estimate
from fewlabel.automatic.novelty import WILD, Novelty, are_many, ranges_outside
from fewlabel.automatic.population import MIN_ROWS, column_gaps, draw_splits
from fewlabel.automatic.views import Scaling
from fewlabel.columns.features import Columns, bounds_of

# Under 5%, to leave room for the two other signs.
ALPHA = 0.02
MAX_NAMED = 5


@dataclass(frozen=True)
class Shift:
    """The `columns` in which new rows differ, the clearest first, and the share of the rows that are `novel`.

    `cause` says in words how they differ, or is empty. `estimate` is the score to expect on them, and has no figures if
    they differ.
    """

    columns: list[str]
    novel: float
    cause: str
    estimate: Estimate

    @property
    def differs(self) -> bool:
        """Whether the model's own score must not be taken to hold for the new rows."""
        return bool(self.cause)


def find_shift(
    old: Any, new: Any, columns: Columns, novelty: Novelty, may_drift: bool, estimate: Estimate, seed: int
) -> Shift:
    """Compare samples of independent rows. If the model was tested on rows that `may_drift`, only novel ones count."""
    is_novel = novelty(new) > 0
    shifted = shifted_columns(old, new, columns, seed) if min(old.shape[0], new.shape[0]) >= MIN_ROWS else []
    causes = []
    if are_many(is_novel):
        causes.append(f"{is_novel.mean():.0%} of them are unlike any labelled row")
    elif _are_farther(novelty.distances(new), novelty.usual):
        causes.append("they lie farther from the labelled rows than those do from each other")
    cause = ""
    if causes or (shifted and not may_drift):
        more = f" and {len(shifted) - MAX_NAMED} more" if len(shifted) > MAX_NAMED else ""
        where = f" in {', '.join(map(repr, shifted[:MAX_NAMED]))}{more}" if shifted else ""
        cause = "; ".join([f"the new rows differ from the training rows{where}", *causes])
    return Shift(shifted, float(is_novel.mean()), cause, Estimate(estimate.metric, reason=cause) if cause else estimate)


def shifted_columns(old: Any, new: Any, columns: Columns, seed: int) -> list[str]:
    """Those whose level, spread or share of gaps differs more than any column's does by chance (Westfall and Young)."""
    values = sparse.vstack([sparse.csr_array(old), new], "csr") if sparse.issparse(new) else np.vstack([old, new])
    scaling = Scaling(values, columns)
    points, origins = scaling(values).ranged, scaling.origins
    if not sparse.issparse(values):  # A category that is new counts as a gap, too.
        have_gaps = np.flatnonzero(np.isnan(values).any(axis=0))
        points, origins = np.hstack([points, np.isnan(values[:, have_gaps])]), np.append(origins, have_gaps)
    gaps = column_gaps(draw_splits(len(points), old.shape[0], seed)[1], points)
    by_chance = np.quantile(gaps.max(axis=1), 1 - ALPHA, method="higher")
    clearest = np.argsort(-gaps[0], kind="stable")[: np.sum(gaps[0] > by_chance + 1e-9)]
    return list(dict.fromkeys(columns.names[j] for j in (*_wild_columns(old, new), *origins[clearest])))


def _wild_columns(old: Any, new: Any) -> np.ndarray:
    """Ranks miss a new unit in a column of mostly zeros. But so many of the largest values are seldom all new."""
    if sparse.issparse(new):
        return np.zeros(0, int)
    n_wild = (ranges_outside(new, bounds_of(old)) > WILD).sum(axis=0)
    return np.flatnonzero((len(new) / (len(new) + len(old))) ** n_wild < ALPHA / 4 / new.shape[1])


def _are_farther(distances: np.ndarray, usual: np.ndarray) -> bool:
    test = stats.mannwhitneyu(distances.round(4), usual.round(4), alternative="greater")
    return bool(test.pvalue < 0.001 and test.statistic > 0.7 * len(distances) * len(usual))
