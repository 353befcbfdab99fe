import numpy as np
from scipy.io import savemat

from fewlabel.data.catalogue import Dataset


def test_official_splits_count_from_one(tmp_path):
    savemat(tmp_path / "data.mat", {"X": np.arange(8.0).reshape(4, 2), "y": [[-1], [1], [1], [-1]]})
    savemat(tmp_path / "splits.mat", {"idxLabs": np.uint16([[4, 1], [2, 3]]), "idxUnls": np.uint16([[2, 3], [1, 4]])})
    entry = {"name": "tiny", "reader": "chapelle", "path": tmp_path / "data.mat", "splits": [tmp_path / "splits.mat"]}
    table = Dataset.model_validate(entry).load()
    assert table.y.tolist() == [-1, 1, 1, -1]
    assert [(s.labeled.tolist(), s.unlabeled.tolist()) for s in table.splits] == [([0, 3], [1, 2]), ([1, 2], [0, 3])]
