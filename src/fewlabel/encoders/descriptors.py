"""RDKit's descriptors of molecules: size, lipophilicity, polarity and shape, of which fingerprints say little."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fewlabel.encoders import morgan

if TYPE_CHECKING:
    from rdkit.Chem.rdMolDescriptors import Properties

# A study encodes the same molecules in every fit. This many rows take about 30 MB.
N_REMEMBERED = 2**15


def descriptors(molecules: Sequence[str]) -> np.ndarray:
    """Molecules × descriptors. An invalid SMILES, and a descriptor that is undefined, give 0.

    They are RDKit's `Properties`, and the surface areas by lipophilicity, refractivity and partial charge
    (Labute, 2000). The rest of RDKit's list would take ten times as long.

    >>> ethanol, empty = descriptors(["CCO", ""])
    >>> round(float(ethanol[0]), 2), bool(empty.any())
    (46.04, False)
    """
    rows = np.zeros((len(molecules), n_descriptors()))
    for row, smiles in enumerate(molecules):
        rows[row] = _describe(smiles)
    return rows


def n_descriptors() -> int:
    """The number of descriptors of a molecule, which depends on RDKit's version."""
    return len(_describe("C"))


@lru_cache(maxsize=N_REMEMBERED)
def _describe(smiles: str) -> np.ndarray:
    from rdkit import rdBase
    from rdkit.Chem import rdMolDescriptors

    molecule = morgan.parse(smiles)
    if molecule is None:
        return np.zeros(1)

    with rdBase.BlockLogs():
        values = list(_properties().ComputeProperties(molecule))
        values += rdMolDescriptors.SlogP_VSA_(molecule)
        values += rdMolDescriptors.SMR_VSA_(molecule)
        values += rdMolDescriptors.PEOE_VSA_(molecule)
    # Sums over atoms round by the atoms' order, and two spellings of a molecule must give one row.
    return np.nan_to_num(values, posinf=0, neginf=0).round(6)


@cache
def _properties() -> "Properties":
    from rdkit.Chem import rdMolDescriptors

    return rdMolDescriptors.Properties()
