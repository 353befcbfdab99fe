"""Molecules, written as SMILES, as fingerprints."""

from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Count, check_params
from fewlabel.encoders.base import ColumnEncoder, as_strings
from fewlabel.encoders.morgan import N_BITS, RADIUS, fingerprints


class MoleculeEncoder(ColumnEncoder):
    """Turns a column of SMILES into Morgan fingerprints of length 1. An empty cell gives zeros.

    The product of two rows is then their cosine similarity, shared bits / √(bits of one · bits of the other), which
    orders neighbours much as Tanimoto's does. On plain bits, small molecules would be near each other whatever they
    hold. The defaults give ECFP4. It learns nothing, so it needs no `fit`.

    Parameters
    ----------
    radius : int, default=2
        How many bonds a substructure reaches from its atom.
    n_bits : int, default=1024
        The columns of the result.

    Examples
    --------
    >>> ethanol, same, benzene = MoleculeEncoder().fit_transform(["CCO", "OCC", "c1ccccc1"])
    >>> round(float(ethanol @ same), 6), float(ethanol @ benzene)
    (1.0, 0.0)
    """

    kind = "molecule"

    def __init__(self, *, radius: Count = RADIUS, n_bits: Count = N_BITS) -> None:
        self.radius = radius
        self.n_bits = n_bits

    def fit(self, X: Any, y: Any = None) -> Self:
        """There is nothing to learn."""
        check_params(self)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Molecules × `n_bits`."""
        molecules = as_strings(X, "SMILES")
        bits, valid = fingerprints(molecules, self.radius, self.n_bits)
        for row in np.flatnonzero(~valid & list(map(bool, molecules))):
            raise InputError(f"{molecules[row][:50]!r} in row {row + 1} is no valid SMILES; mend it, or leave it empty")
        return normalize(bits.astype(np.float64))

    def __sklearn_is_fitted__(self) -> bool:
        return True
