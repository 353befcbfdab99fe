import numpy as np
import pytest

from fewlabel import InputError
from fewlabel.data.catalogue import Dataset

FILES = {
    "wide.csv": "day,007,12\n2020-01-02,3,\n2020-01-01,1,2\n2020-01-04,5,6\n",
    "long.csv": "day,site,n\n2020-01-02,007,3\n2020-01-01,007,1\n2020-01-01,12,2\n2020-01-04,12,6\n2020-01-04,007,5\n",
    "places.csv": "site,x,y\n99,9,9\n12,1,1.5\n007,0,0.5\n",
    "edges.csv": "from,to,weight\n12,007,0.5\n",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda **entry: Dataset.model_validate({"name": "sites", "reader": "network_series", **entry}).load()


@pytest.mark.parametrize("entry", [{"path": "wide.csv"}, {"path": "long.csv", "id": "site", "series": "n"}])
def test_times_are_sorted_and_nodes_matched_by_id(load, entry):
    data = load(**entry, time="day", coordinates="places.csv", edges="edges.csv")
    np.testing.assert_array_equal(data.Y, [[1, 2], [3, np.nan], [5, 6]])
    assert (data.Y.index / data.Y.index[1]).tolist() == [0, 1, 3]
    assert data.coordinates.to_numpy().tolist() == [[0, 0.5], [1, 1.5]]
    assert data.graph.toarray().tolist() == [[0, 0.5], [0.5, 0]]


@pytest.mark.parametrize(
    ("entry", "message"), [({"path": "wide.csv"}, "name it as `time`"), ({"path": "long.csv", "time": "day"}, "row 4")]
)
def test_a_misread_table_is_refused(load, entry, message):
    with pytest.raises(InputError, match=message):
        load(**entry, coordinates="places.csv")
