"""How much a table of series on a network is autocorrelated, in space and in time."""

from contextlib import suppress

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.series import NetworkSeries
from fewlabel.methods.networks.autocorrelation import morans_i
from fewlabel.methods.series.layout import check_layout

# Moran's I is averaged over at most this many time steps.
MAX_TIMES = 200


def in_space(data: NetworkSeries) -> float:
    """Moran's I under inverse-distance weights, averaged over evenly spaced time steps at which it is defined."""
    weights = check_layout(data.Y.columns, data.coordinates, data.graph, data.geographic).inverse_distances()
    stride = len(data.Y) // MAX_TIMES + 1

    statistics = []
    for values in data.Y.to_numpy(float)[::stride]:
        with suppress(InputError):
            statistics.append(morans_i(values, weights, permutations=0).statistic)
    return float(np.mean(statistics)) if statistics else np.nan


def in_time(Y: pd.DataFrame) -> float:
    """The correlation between one row and the next, pooled over the nodes once each has lost its mean."""
    centred = (Y - Y.mean()).sort_index().to_numpy(float)
    return pd.Series(centred[1:].ravel()).corr(pd.Series(centred[:-1].ravel()))
