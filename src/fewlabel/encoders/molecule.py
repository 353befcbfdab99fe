"""Molecules, written as SMILES, as fingerprints."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Count, check_params
from fewlabel.encoders.base import ColumnEncoder, as_strings

N_BITS = 1024
RADIUS = 2
MAX_MOLECULES = 200_000
MAX_LENGTH = 5000  # characters; RDKit's time and stack grow quickly with a molecule's size


class MoleculeEncoder(ColumnEncoder):
    """Turns a column of SMILES into Morgan fingerprints of length 1. An empty cell gives zeros.

    The product of two rows is then their cosine similarity, shared bits / √(bits of one · bits of the other), which
    orders neighbours much as Tanimoto's does. On plain bits, small molecules would be near each other whatever they
    hold. The default `radius` of 2 and `n_bits` of 1,024 give ECFP4.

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


def fingerprints(molecules: Sequence[str], radius: int = RADIUS, n_bits: int = N_BITS) -> tuple[np.ndarray, np.ndarray]:
    """Morgan fingerprints as a molecules × `n_bits` array of bits, and which molecules are valid.

    >>> bits, valid = fingerprints(["CCO", "OCC", "C1CC"])
    >>> bool((bits[0] == bits[1]).all()), valid.tolist()
    (True, [True, True, False])
    """
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdFingerprintGenerator

    if len(molecules) > MAX_MOLECULES:
        raise InputError(f"there are {len(molecules):,} molecules, and the limit is {MAX_MOLECULES:,}")
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=radius, fpSize=n_bits)
    bits, valid = np.zeros((len(molecules), n_bits), np.uint8), np.zeros(len(molecules), bool)
    with rdBase.BlockLogs():
        for row, text in enumerate(molecules):
            # RDKit takes what follows a space for a name, and would read "CC O" as ethane. It skips non-ASCII too.
            is_plain = text.isascii() and len(text) <= MAX_LENGTH and len(text.partition(" |")[0].split()) == 1
            if is_plain and (molecule := Chem.MolFromSmiles(text)) is not None:
                bits[row], valid[row] = generator.GetFingerprintAsNumPy(molecule), True
    return bits, valid
