"""Feature sets and their kernels. Nothing here sees a label.

    linear      k(a, b) = a·b
    gaussian    k(a, b) = exp(−‖a − b‖² / m), where m is the median squared distance between unlike rows
    tanimoto    k(a, b) = a·b / (a·a + b·b − a·b), which for bits is shared bits / bits of either

Each kernel is divided by the rows' variance under it, mean k(a, a) − mean k(a, b), so that weights are comparable.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from fewlabel.core.typing import Matrix
from fewlabel.encoders.base import KernelName

# The rows whose pairs give a kernel's width and variance. Both are then known to within a few percent.
MAX_MEASURED_ROWS = 400
# A distance or a variance below this share of the rows' squared length is rounding.
ROUNDING = 1e-10


@dataclass(frozen=True)
class NamedFeatures:
    """A feature set: one description of all `rows`, dense or sparse, and the `kernels` that compare them."""

    name: str
    rows: Matrix
    kernels: tuple[KernelName, ...] = ("linear",)


@dataclass(frozen=True)
class Products:
    """The inner products `between` two sets of rows, and the rows' squared lengths. All kernels follow from them."""

    between: np.ndarray
    left: np.ndarray
    right: np.ndarray

    @property
    def squared_distances(self) -> np.ndarray:
        """‖a − b‖² for each pair."""
        return np.maximum(self.left + self.right - 2 * self.between, 0)


@dataclass(frozen=True)
class Kernel:
    """A kernel with its `width`, which only the Gaussian one uses, and the `variance` that it is divided by."""

    name: KernelName
    width: float = 1.0
    variance: float = 1.0

    def __call__(self, products: Products) -> np.ndarray:
        """The kernel's value for each pair."""
        if self.name == "linear":
            return products.between / self.variance
        if self.name == "gaussian":
            return np.exp(products.squared_distances / -self.width) / self.variance

        either = products.left + products.right - products.between
        # Two empty rows are alike.
        return np.divide(products.between, either, out=np.ones(either.shape), where=either > 0) / self.variance


class FittedKernels:
    """The kernels of one feature set, measured on its rows. A kernel under which all rows are alike is left out."""

    def __init__(self, features: NamedFeatures) -> None:
        self.name = features.name
        sample = features.rows[spaced(features.rows.shape[0], MAX_MEASURED_ROWS)]

        # Far from the origin, rounding would swallow the distances. Only Tanimoto's kernel depends on the origin.
        self.origin = None
        if not sparse.issparse(sample) and "tanimoto" not in features.kernels:
            self.origin = sample[0].astype(float)

        sample = self.prepared(sample)
        products = inner_products(sample, sample)
        distances = products.squared_distances
        unlike = distances[distances > ROUNDING * products.left.mean()]

        self.kernels = []
        if len(unlike):
            width = float(np.median(unlike))
            for name in features.kernels:
                values = Kernel(name, width)(products)
                self.kernels.append(Kernel(name, width, float(values.diagonal().mean() - values.mean())))

    def prepared(self, rows: Matrix) -> Matrix:
        """Rows of this feature set, as `inner_products` takes them."""
        if sparse.issparse(rows):
            return sparse.csr_array(rows, dtype=float)
        return np.asarray(rows, dtype=float) if self.origin is None else rows - self.origin


def inner_products(left: Matrix, right: Matrix) -> Products:
    """The products of each row of `left` with each row of `right`."""
    between = safe_sparse_dot(left, right.T, dense_output=True)
    return Products(between, row_norms(left, squared=True)[:, None], row_norms(right, squared=True)[None, :])


def self_products(rows: Matrix) -> Products:
    """The product of each row with itself."""
    squared_lengths = row_norms(rows, squared=True)
    return Products(squared_lengths, squared_lengths, squared_lengths)


def spaced(n_rows: int, limit: int) -> np.ndarray:
    """At most `limit` positions, evenly spaced, so that a sorted table gives a fair sample."""
    return np.linspace(0, n_rows - 1, min(n_rows, limit)).round().astype(int)
