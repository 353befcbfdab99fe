import hashlib
import os
import pickle
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.data.download import Source
from fewlabel.data.files import File
from fewlabel.data.formats.pickles import read_pickle


@pytest.fixture
def pinned(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path))
    monkeypatch.setenv("FEWLABEL_MIRROR", str(tmp_path))

    def pinned(value, protocol=5):
        data = pickle.dumps(value, protocol)
        source = Source(url="http://127.0.0.1/value.pkl", sha256=hashlib.sha256(data).hexdigest())
        source.path.write_bytes(data)
        return File(source=source)

    return pinned


@pytest.mark.parametrize("protocol", [2, 5])
def test_plain_data_loads(pinned, protocol):
    frame = pd.DataFrame({"x": [1.5, 2.5]}).set_axis(pd.Index(["x"], dtype=object), axis=1)
    values = [np.arange(3), sparse.csr_matrix(np.eye(2)), defaultdict(list, {1: [2]}), frame]
    array, matrix, links, loaded = read_pickle(pinned(values, protocol))
    assert (array.tolist(), matrix.nnz, links, loaded.equals(frame)) == ([0, 1, 2], 2, {1: [2]}, True)


def test_a_pickle_cannot_call_a_function(pinned, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(InputError, match="mkdir, which is not plain data"):
        read_pickle(pinned(MakesFolder()))
    assert not (tmp_path / "made").exists()


def test_a_changed_or_unpinned_pickle_is_not_loaded(pinned, read):
    file = pinned([1])
    file.source.path.write_bytes(pickle.dumps([2]))
    with pytest.raises(InputError, match="pinned SHA-256"):
        read_pickle(file)
    with pytest.raises(InputError, match="only from a pinned source"):
        read(pickle.dumps([1]))
