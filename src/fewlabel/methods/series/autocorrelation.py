"""How much a table of series on a network is autocorrelated, in space and in time."""

from contextlib import suppress

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.series import NetworkSeries
from fewlabel.methods.networks.autocorrelation import morans_i
from fewlabel.methods.series.layout import check_layout

MAX_TIMES = 200


def in_space(data: NetworkSeries) -> float:
    """Moran's I under inverse-distance weights, averaged over evenly spaced time steps at which it is defined."""
    weights, found = check_layout(data.Y.columns, data.coordinates, data.graph, data.geographic).inverse_distances(), []
    for values in data.Y.to_numpy(float)[:: len(data.Y) // MAX_TIMES + 1]:
        with suppress(InputError):
            found.append(morans_i(values, weights, permutations=0).statistic)
    return float(np.mean(found)) if found else np.nan


def in_time(Y: pd.DataFrame) -> float:
    """The correlation between one row and the next, pooled over the nodes once each has lost its mean."""
    centred = (Y - Y.mean()).sort_index().to_numpy(float)
    return pd.Series(centred[1:].ravel()).corr(pd.Series(centred[:-1].ravel()))
