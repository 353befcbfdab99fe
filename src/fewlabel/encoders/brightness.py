"""Which values are black and white in images that are not stored as 0 to 255."""

import numpy as np

# The values of black and of white.
Range = tuple[float, float]

BYTE_RANGE: Range = (0.0, 255.0)
# The depths that cameras and scanners have.
BIT_DEPTHS = (1, 8, 10, 12, 14, 16)
# Values that stay below this, such as the 0 to 16 of scikit-learn's digits, are not taken for dark 8-bit ones.
MIN_BYTE_WHITE = 128


def extremes(values: np.ndarray) -> np.ndarray:
    """The least and the greatest of 0 and the finite values, in their own type."""
    is_finite = np.isfinite(values) if values.dtype.kind == "f" else True
    return np.array([values.min(where=is_finite, initial=0), values.max(where=is_finite, initial=0)], values.dtype)


def full_range(values: np.ndarray) -> Range:
    """Black and white: from 0, or the least value if negative, to the first of 1, 255, 1,023… that holds them all.

    A 12-bit camera fills a sixteenth of a 16-bit file, and would look black on the range of its type.

    >>> full_range(np.array([0.2, 0.7])), full_range(np.array([0, 16])), full_range(np.array([9, 4000]))
    ((0.0, 1.0), (0.0, 16.0), (0.0, 4095.0))
    """
    low, high = map(float, extremes(values))
    if values.dtype == np.uint8 and high > 1:
        return BYTE_RANGE
    if low < 0 or 1 < high < MIN_BYTE_WHITE:
        return low, high
    return 0.0, next((2.0**bits - 1 for bits in BIT_DEPTHS if high < 2**bits), high)


def as_bytes(values: np.ndarray, value_range: Range | None) -> tuple[np.ndarray, float]:
    """An image as 0 to 255, and the share of white that 255 stands for. A missing value is black.

    That share is below 1 for a dim image among deep ones, whose detail would otherwise be rounded away.
    """
    if value_range is None:
        is_16_bit = values.dtype.kind == "u" and values.itemsize == 2
        value_range = (0.0, 65535.0) if is_16_bit else full_range(values)
    black, white = value_range
    if values.dtype == np.uint8 and value_range == BYTE_RANGE:
        return values, 1.0

    brightest = min(white, max(full_range(values)[1], BYTE_RANGE[1]))
    scaled = (values - black) * (255 / (brightest - black))
    return np.nan_to_num(scaled).clip(0, 255).round().astype(np.uint8), (brightest - black) / (white - black)
