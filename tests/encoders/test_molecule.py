import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from fewlabel import InputError, MoleculeEncoder

SMILES = ["CCO", "CCN", "c1ccccc1O", "CC(=O)Oc1ccccc1C(=O)O", "CN1C=NC2=C1C(=O)N(C(=O)N2C)C"]


def test_products_are_the_cosine_similarities_of_rdkit():
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
    prints = [generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in SMILES]
    rows = MoleculeEncoder().fit_transform(SMILES)
    np.testing.assert_allclose(rows @ rows.T, [DataStructs.BulkCosineSimilarity(own, prints) for own in prints])


def test_an_empty_cell_gives_zeros_and_an_invalid_one_is_named():
    assert MoleculeEncoder().fit_transform(["CCO", None]).any(axis=1).tolist() == [True, False]
    with pytest.raises(InputError, match="'C1CC' in row 2 is no valid SMILES"):
        MoleculeEncoder().fit_transform(["CCO", "C1CC"])
