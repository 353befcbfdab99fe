"""Molecules, written as SMILES, as fingerprints."""

from collections.abc import Sequence

import numpy as np

N_BITS = 1024
RADIUS = 2
LONG_MOLECULE = r"(Cl|Br|\[[^\]]+\]|[-BCNOPSFIbcnops\d()=#+@/\\%.*:]){5,}( \|.*)?"
MAX_MOLECULES = 200_000
MAX_LENGTH = 5000  # characters; RDKit's time and stack grow quickly with a molecule's size


def fingerprints(molecules: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Morgan fingerprints of radius 2 (ECFP4) as a molecules × 1,024 array of bits, and which molecules are valid.

    >>> bits, valid = fingerprints(["CCO", "OCC", "C1CC"])
    >>> bool((bits[0] == bits[1]).all()), valid.tolist()
    (True, [True, True, False])
    """
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdFingerprintGenerator

    generator = rdFingerprintGenerator.GetMorganGenerator(radius=RADIUS, fpSize=N_BITS)
    bits, valid = np.zeros((len(molecules), N_BITS), np.uint8), np.zeros(len(molecules), bool)
    with rdBase.BlockLogs():
        for row, text in enumerate(molecules):
            # RDKit takes what follows a space for a name, and would read "CC O" as ethane. It skips non-ASCII too.
            is_plain = text.isascii() and len(text) <= MAX_LENGTH and len(text.partition(" |")[0].split()) == 1
            if is_plain and (molecule := Chem.MolFromSmiles(text)) is not None:
                bits[row], valid[row] = generator.GetFingerprintAsNumPy(molecule), True
    return bits, valid
