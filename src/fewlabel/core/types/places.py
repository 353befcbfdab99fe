"""Places on the Earth."""

import re

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError

EARTH_RADIUS_KM = 6371
_LATITUDE = re.compile(r"latitud|(?<![a-z])(lat|y)(?![a-z])", re.IGNORECASE)
_LONGITUDE = re.compile(r"longitud|(?<![a-z])(lon|long|lng|x)(?![a-z])", re.IGNORECASE)


def on_sphere(name: str, degrees: pd.DataFrame) -> np.ndarray:
    """Rows of latitude and longitude as unit vectors, whose distances rise with those along the surface.

    The latitude comes first, unless the names of the columns say otherwise.
    """
    if degrees.shape[1] != 2 or not all(map(pd.api.types.is_numeric_dtype, degrees.dtypes)):
        raise InputError(f"{name}: a place is two numbers, a latitude and a longitude in degrees")
    first, second = (re.sub("(?<=[a-z])(?=[A-Z])", " ", str(column)) for column in degrees.columns)
    if _LONGITUDE.search(first) or _LATITUDE.search(second):
        degrees = degrees.iloc[:, ::-1]

    angles = degrees.to_numpy(float, na_value=np.nan)
    is_outside = (np.abs(angles) > (90, 360)).any(axis=1)
    if is_outside.any():
        row = is_outside.argmax()
        raise InputError(f"{name}, row {degrees.index[row]}: {angles[row].tolist()} is no latitude and longitude")

    latitude, longitude = np.radians(angles).T
    across = np.cos(latitude)
    return np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])


def great_circle_km(chords: np.ndarray) -> np.ndarray:
    """The distance along the surface, from that between unit vectors. This equals the haversine formula."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))
