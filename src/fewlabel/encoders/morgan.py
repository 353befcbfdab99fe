"""Morgan fingerprints. Readers import this, so it needs no heavy library until it is called."""

from collections.abc import Sequence

import numpy as np

from fewlabel.core.errors import InputError

N_BITS = 1024
RADIUS = 2
MAX_MOLECULES = 200_000
MAX_LENGTH = 5000  # characters; RDKit's time and stack grow quickly with a molecule's size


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
