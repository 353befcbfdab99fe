import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from fewlabel import InputError, MoleculeEncoder
from fewlabel.encoders import morgan

SMILES = ["CCO", "CCN", "c1ccccc1O", "CC(=O)Oc1ccccc1C(=O)O", "CN1C=NC2=C1C(=O)N(C(=O)N2C)C"]
STEREOISOMERS = [
    ("C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"),
    ("CCCC[C@H](O)CCCCC", "CCCC[C@@H](O)CCCCC"),  # The two chains look alike within the radius.
    ("C[S@](=O)c1ccccc1", "C[S@@](=O)c1ccccc1"),
    ("C[C@H]1CC[C@H](C)CC1", "C[C@@H]1CC[C@H](C)CC1"),
    ("C/C=C/C", "C/C=C\\C"),
]


def ecfp4(smiles):
    return rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024).GetFingerprint(Chem.MolFromSmiles(smiles))


def test_products_are_the_cosine_similarities_of_rdkit():
    prints = [ecfp4(smiles) for smiles in SMILES]
    rows = MoleculeEncoder().fit_transform(SMILES)
    np.testing.assert_allclose(rows @ rows.T, [DataStructs.BulkCosineSimilarity(one, prints) for one in prints])


def test_plain_bits_are_those_of_rdkit():
    bits = MoleculeEncoder(normalize=False).transform(SMILES)
    np.testing.assert_array_equal(bits, [list(ecfp4(smiles)) for smiles in SMILES])


@pytest.mark.parametrize("pair", STEREOISOMERS)
def test_stereoisomers_differ_however_they_are_written(pair):
    encoder = MoleculeEncoder(normalize=False)
    one, other = encoder.transform(pair)
    assert (one != other).any()
    assert (np.minimum(one, other) >= list(ecfp4(pair[0]))).all()
    spellings = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(pair[0]), 10, randomSeed=1)
    assert (encoder.transform(spellings) == one).all()


def test_an_empty_cell_gives_zeros_and_all_invalid_ones_are_named():
    assert MoleculeEncoder().fit_transform(["CCO", None]).any(axis=1).tolist() == [True, False]
    with pytest.raises(InputError, match="'C1CC' in row 2 is no valid SMILES"):
        MoleculeEncoder().fit_transform(["CCO", "C1CC"])
    with pytest.raises(InputError, match=r"3 cells .* 'C1CC' in row 1, 'CC O' in row 4, 'C>>N' in row 5 \(a reaction"):
        MoleculeEncoder().fit_transform(["C1CC", "CCO", "", "CC O", "C>>N"])


def test_reactions_are_refused_as_such():
    with pytest.raises(InputError, match="2 of the cells hold a reaction SMILES"):
        MoleculeEncoder().fit_transform(["CCO>>CC=O", "[CH3:1]Br.N->[Cu]>O>[CH3:1]N |f:0.1|"])


def test_a_molecule_is_parsed_once(monkeypatch):
    parsed = []
    parse = Chem.MolFromSmiles
    monkeypatch.setattr(Chem, "MolFromSmiles", lambda smiles: parsed.append(smiles) or parse(smiles))
    morgan._set_bits.cache_clear()
    assert morgan.are_molecules(SMILES).all()
    MoleculeEncoder().transform(SMILES)[:] = 7
    assert MoleculeEncoder().transform(SMILES).max() < 1
    assert parsed == SMILES
