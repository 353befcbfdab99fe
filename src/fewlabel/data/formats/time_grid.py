"""Values with time stamps become series in equal steps. All series of a file share one step."""

from dataclasses import dataclass

import numpy as np

from fewlabel.core.errors import note
from fewlabel.core.types.series import LONGEST_PAUSE
from fewlabel.data.limits import check_cells

# A pause this close to a whole number of steps counts as that number. February is 0.9 of a long month.
STEP_TOLERANCE = 0.15


@dataclass(frozen=True)
class StampedValues:
    """Rows of `values`, each with its time, and with the numbers from 0 of its case and of its source.

    A source, such as a sensor, gives one channel for each column of `values`.
    """

    values: np.ndarray
    times: np.ndarray
    cases: np.ndarray
    sources: np.ndarray
    n_sources: int

    def usual_pause(self) -> float:
        """The median time from one value of a case's source to the next."""
        _, pauses = self._successors()
        return float(np.quantile(pauses, 0.5, method="lower")) if len(pauses) else 1.0

    def repeats(self) -> np.ndarray:
        """The pairs of rows that have the same case, source and time."""
        pairs, pauses = self._successors()
        return pairs[pauses == 0]

    def on_grid(self, time_step: float) -> list[np.ndarray]:
        """Each case's channels × time. A step without a value is NaN, and one with several has their mean."""
        places = self._places(time_step)
        n_steps = int(places.max()) + 1
        check_cells(n_steps * self.n_sources * self.values.shape[1])

        grid = np.full((self.values.shape[1], self.n_sources * n_steps), np.nan)
        cells = self.sources.astype(np.int64) * n_steps + places
        n_merged = 0
        for means, values in zip(grid, self.values.T, strict=True):
            is_known = ~np.isnan(values)
            counts = np.bincount(cells[is_known], minlength=len(means))
            sums = np.bincount(cells[is_known], values[is_known], minlength=len(means))
            np.divide(sums, counts, out=means, where=counts > 0)
            n_merged += counts[counts > 1].sum()
        if n_merged:
            note(f"{n_merged:,} values follow each other within the usual time step, and are averaged in each step")

        ends = np.zeros(self.cases.max() + 1, np.int64)
        np.maximum.at(ends, self.cases, places + 1)
        return np.split(grid.reshape(-1, n_steps), ends[:-1], axis=1)

    def _successors(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of rows that follow each other in one case and source, and the time between them."""
        order = np.lexsort((self.times, self.sources, self.cases))
        is_pair = (np.diff(self.cases[order]) == 0) & (np.diff(self.sources[order]) == 0)
        pairs = np.column_stack([order[:-1], order[1:]])
        return pairs[is_pair], np.diff(self.times[order])[is_pair]

    def _places(self, time_step: float) -> np.ndarray:
        """Each row's step, with the cases laid end to end."""
        order = np.lexsort((self.times, self.cases))
        starts = np.flatnonzero(np.diff(self.cases[order])) + 1
        places = np.empty(len(order), np.int64)
        first = 0
        for rows in np.split(order, starts):
            steps = _steps_from_start(np.diff(self.times[rows]) / time_step)
            places[rows] = first + steps
            first += steps[-1] + 1
        return places


def _steps_from_start(pauses: np.ndarray) -> np.ndarray:
    """Convert the pauses of one case, in time steps, to each value's whole step from the start.

    Pauses are rounded one by one only if all are nearly whole, as months are. Otherwise their running sum is.

    >>> _steps_from_start(np.array([0.9, 1, 2.1])).tolist(), _steps_from_start(np.full(4, 1.4)).tolist()
    ([0, 1, 2, 4], [0, 1, 3, 4, 6])
    """
    pauses = np.minimum(pauses, LONGEST_PAUSE)
    whole = np.where(pauses > 0, np.maximum(np.rint(pauses), 1), 0)
    if (np.abs(pauses - whole) <= STEP_TOLERANCE).all():
        pauses = whole
    return np.floor(np.append(0, pauses.cumsum()) + 0.5).astype(np.int64)
