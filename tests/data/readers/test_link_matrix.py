"""The reader `link_matrix`."""

import numpy as np
import pytest
from scipy.io import savemat

from fewlabel import InputError
from fewlabel.data.catalogue import Dataset

LINKS = "\tflu\tgout\tacne\nd1\t0\t1\t0\nd2\t1\t1\t0\n"
SIMILARITY = ",d2,d1\nd2,1,0.25\nd1,0.5,1\n"


def load(folder, links=LINKS, similarity=SIMILARITY, **options):
    (folder / "links.txt").write_text(links)
    (folder / "alike.csv").write_text(similarity)
    entry = {
        "name": "d",
        "task": "link_prediction",
        "reader": "link_matrix",
        "ends": ["drug", "disease"],
        "links": {"path": folder / "links.txt"},
        "similarities": {"drug": {"path": folder / "alike.csv"}},
    }
    return Dataset.model_validate(entry | options).load().network


def test_matrices_are_matched_by_their_names_or_on_request_by_position(tmp_path):
    network = load(tmp_path, features={"drug": {"path": tmp_path / "alike.csv"}})
    assert list(network.nodes["disease"].ids) == ["flu", "gout", "acne"]
    assert network.links["associated"].matrix.toarray().tolist() == [[0, 1, 0], [1, 1, 0]]
    assert network.nodes["drug"].similarity.toarray().tolist() == [[1, 0.5], [0.25, 1]]
    assert network.nodes["drug"].features.toarray().tolist() == [[0.5, 1], [1, 0.25]]

    by_position = load(tmp_path, similarities={"drug": {"path": tmp_path / "alike.csv", "by_position": True}})
    assert by_position.nodes["drug"].similarity.toarray().tolist() == [[1, 0.25], [0.5, 1]]


def test_variables_of_a_matlab_file(tmp_path):
    path = tmp_path / "all.mat"
    savemat(path, {"known": np.eye(2, 3), "alike": [[1, 0.5], [0.25, 1]]})
    entry = {"name": "d", "task": "link_prediction", "reader": "link_matrix", "ends": ["drug", "disease"]}
    entry["links"] = {"path": path, "variable": "known"}
    entry["similarities"] = {"drug": {"path": path, "variable": "alike"}}
    network = Dataset.model_validate(entry).load().network
    assert network.links["associated"].pairs().tolist() == [[0, 0], [1, 1]]
    assert network.nodes["drug"].similarity[1, 0] == 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"links": LINKS.replace("0\n", "2\n")}, "only 0 and 1"),
        ({"similarity": SIMILARITY.replace("d2", "d3")}, "'d3'"),
        ({"ends": ["drug", "drug"]}, "two types"),
    ],
)
def test_a_misfit_is_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, **options)
