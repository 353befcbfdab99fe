"""Morgan fingerprints of SMILES. RDKit is imported at the first call, so importing this module is quick."""

import re
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fewlabel.core.errors import InputError

if TYPE_CHECKING:
    from rdkit.Chem import Mol
    from rdkit.Chem.rdFingerprintGenerator import FingerprintGenerator64

N_BITS = 1024
RADIUS = 2
MAX_MOLECULES = 200_000
# In characters. RDKit's time and stack grow quickly with a molecule's size.
MAX_LENGTH = 5000
# A study encodes the same molecules in every fit. This many fingerprints take about 40 MB.
N_REMEMBERED = 2**16
# About a second of ranking substituents, by RDKit's documentation. Only highly symmetric cages need more.
MAX_CIP_ITERATIONS = 1_250_000

_STEREO_MARK = re.compile(r"[@/\\|]")
# The ">" of a dative bond, "->", is not a reaction arrow.
_REACTION_ARROW = re.compile(r"(?<!-)>")


def fingerprints(molecules: Sequence[str], radius: int = RADIUS, n_bits: int = N_BITS) -> tuple[np.ndarray, np.ndarray]:
    """Morgan fingerprints as a molecules × `n_bits` array of bits, and which molecules are valid.

    >>> bits, is_valid = fingerprints(["CCO", "OCC", "C1CC"])
    >>> bool((bits[0] == bits[1]).all()), is_valid.tolist()
    (True, [True, True, False])
    """
    if len(molecules) > MAX_MOLECULES:
        raise InputError(f"there are {len(molecules):,} molecules, and the limit is {MAX_MOLECULES:,}")

    bits = np.zeros((len(molecules), n_bits), np.uint8)
    is_valid = np.zeros(len(molecules), bool)
    for row, smiles in enumerate(molecules):
        positions = _set_bits(smiles, radius, n_bits)
        if positions is not None:
            bits[row, positions] = 1
            is_valid[row] = True
    return bits, is_valid


def are_molecules(texts: Iterable[str]) -> np.ndarray:
    """Which texts are valid SMILES of a molecule. Their fingerprints are remembered, so nothing is parsed twice.

    >>> are_molecules(["CCO", "C1CC", "CCO>>CC=O", ""]).tolist()
    [True, False, False, False]
    """
    return np.array([_set_bits(text, RADIUS, N_BITS) is not None for text in texts], dtype=bool)


def are_reactions(texts: Iterable[str]) -> np.ndarray:
    """Which texts are reaction SMILES: `reactants>agents>products`, of which the agents may be left out.

    >>> are_reactions(["CCO>>CC=O", "CCO>[Pt]>CC=O", "CCO", "home>garden>tools"]).tolist()
    [True, True, False, False]
    """
    return np.array([_is_reaction(text) for text in texts], dtype=bool)


def _is_reaction(text: str) -> bool:
    parts = _REACTION_ARROW.split(text.partition(" |")[0])
    if len(parts) != 3:
        return False
    reactants, agents, products = parts
    return all(parse(part) is not None for part in (reactants, agents or products, products))


@lru_cache(maxsize=N_REMEMBERED)
def _set_bits(smiles: str, radius: int, n_bits: int) -> np.ndarray | None:
    """The positions of the ones in a molecule's fingerprint, or None if the SMILES is invalid."""
    molecule = parse(smiles)
    if molecule is None:
        return None

    positions = list(_generator(radius, n_bits).GetFingerprint(molecule).GetOnBits())
    if _STEREO_MARK.search(smiles):
        positions += _stereo_bits(molecule, radius, n_bits)
    return np.array(positions, dtype=np.int32)


def parse(smiles: str) -> "Mol | None":
    """The molecule of a SMILES, or None if it is invalid."""
    from rdkit import Chem, rdBase

    # RDKit takes what follows a space for a name, and would read "CC O" as ethane. It skips non-ASCII too.
    is_one_word = len(smiles.partition(" |")[0].split()) == 1
    if not is_one_word or not smiles.isascii() or len(smiles) > MAX_LENGTH:
        return None
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles)


def _stereo_bits(molecule: "Mol", radius: int, n_bits: int) -> list[int]:
    """One more bit for each substructure around a stereocentre or a stereo bond, joined with its R, S, E or Z.

    RDKit's own `includeChirality` misses a centre whose substituents differ only beyond the radius, and sulfoxides.
    """
    from rdkit.Chem import rdCIPLabeler, rdFingerprintGenerator

    with suppress(RuntimeError):  # Past the limit, the centres that were ranked keep their labels.
        rdCIPLabeler.AssignCIPLabels(molecule, maxRecursiveIterations=MAX_CIP_ITERATIONS)
    labels = [(atom.GetIdx(), atom.GetProp("_CIPCode")) for atom in molecule.GetAtoms() if atom.HasProp("_CIPCode")]
    for bond in molecule.GetBonds():
        if bond.HasProp("_CIPCode"):
            labels += [(end, bond.GetProp("_CIPCode")) for end in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())]

    details = rdFingerprintGenerator.AdditionalOutput()
    details.AllocateAtomToBits()
    _generator(radius, n_bits, every_substructure=True).GetFingerprint(molecule, additionalOutput=details)
    bits_of_atom = details.GetAtomToBits()
    return [zlib.crc32(f"{bit} {label}".encode()) % n_bits for atom, label in labels for bit in bits_of_atom[atom]]


@lru_cache(maxsize=8)
def _generator(radius: int, n_bits: int, every_substructure: bool = False) -> "FingerprintGenerator64":
    """RDKit's generator. By default it credits a substructure that two atoms share to only one of them."""
    from rdkit.Chem import rdFingerprintGenerator

    return rdFingerprintGenerator.GetMorganGenerator(
        radius=radius, fpSize=n_bits, includeRedundantEnvironments=every_substructure
    )
