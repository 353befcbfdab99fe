"""The classic case for asking: learning a threshold h(x) = 1{x ≥ θ} from points that are uniform on [0, 1]."""

from collections.abc import Callable, Iterator

import numpy as np

Oracle = Callable[[float], bool]


def binary_search(oracle: Oracle) -> Iterator[float]:
    """The estimate of θ after each label, asking about the middle of what is left. Its error halves each time.

    >>> from itertools import islice
    >>> list(islice(binary_search(lambda x: x >= 0.3), 3))
    [0.25, 0.375, 0.3125]
    """
    low = 0.0
    high = 1.0
    while True:
        middle = (low + high) / 2
        if oracle(middle):
            high = middle
        else:
            low = middle
        yield (low + high) / 2


def passive_sampling(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The estimate of θ after each of these labelled points: midway between the nearest on either side."""
    low = np.maximum.accumulate(np.where(labels, 0, x))
    high = np.minimum.accumulate(np.where(labels, x, 1))
    return (low + high) / 2
