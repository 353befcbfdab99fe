"""The readers of networks with labelled nodes, and of images, on small files written here."""

import json
import pickle

import h5py
import numpy as np
import pytest
from scipy import sparse

from fewlabel import InputError
from fewlabel.data.catalogue import Dataset, load_dataset
from fewlabel.data.readers import planetoid

NODES = "name,age,club\nann,30,x\nbo,41,\ncy,25,y\ndi,33,y\n"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write


def load(reader, task, **options):
    return Dataset.model_validate({"name": "mine", "reader": reader, "task": task, **options}).load()


def links(table):
    upper = sparse.triu(table.graph).todok()
    assert (table.graph != table.graph.T).nnz == 0
    return {(int(i), int(j)): weight for (i, j), weight in upper.items()}


def linked(write, edges, nodes=NODES, **options):
    return load("linked_table", "binary", path=write("n.csv", nodes), edges=write("e.csv", edges), id="name", **options)


@pytest.mark.parametrize(
    "edges",
    [
        "ann,bo\ndi,bo\n",
        "from,to\nann,bo\ndi,bo\nbo,ann\ncy,cy\n",
        "Source;Target\r\nann; bo\r\n\r\ndi;bo\r\n",
        "ann\tbo\ndi\tbo",
        "Friendships\n\nfrom,to\nann,bo\ndi,bo\n",
    ],
)
def test_an_edge_list_links_the_rows_of_a_table(write, edges):
    table = linked(write, edges)
    assert links(table) == {(0, 1): 1, (1, 3): 1}
    assert list(table.X.columns) == ["age"]
    assert table.known.tolist() == [True, False, True, True]


def test_a_third_column_holds_weights(write):
    assert links(linked(write, "a;b;w\nann;bo;0,5\nbo;ann;0,25\ncy;di;2\n")) == {(0, 1): 0.5, (2, 3): 2}


@pytest.mark.parametrize(
    ("edges", "nodes", "message"),
    [
        ("ann,bo\nann,ed\n", NODES, "row 2.*'ed'"),
        ("ann,ed\nann,bo\n", NODES, "row 1.*'ed'"),
        ("ann,bo,1\ncy,di,-1\n", NODES, "row 2 .*negative"),
        ("ann,bo\ncy,\n", NODES, "row 2 .*empty"),
        ("ann,bo,1,2\ncy,di,1,2\n", NODES, "4 columns"),
        ("ann,bo\n", NODES + "bo,50,x\n", "'bo' is already"),
    ],
)
def test_a_bad_link_is_refused_by_row(write, edges, nodes, message):
    with pytest.raises(InputError, match=message):
        linked(write, edges, nodes)


def test_planetoid_places_shuffled_test_nodes_and_withholds_validation_labels(write, monkeypatch):
    # Nodes 0 and 1 are described first, node 3 is not described at all, and the test nodes come as 4, 2.
    parts = {
        "allx": sparse.csr_matrix([[10.0], [11]]),
        "ally": np.eye(3)[[0, 1]],
        "tx": sparse.csr_matrix([[14.0], [12]]),
        "ty": np.eye(3)[[2, 0]],
        "graph": {0: [1, 1], 1: [0], 2: [2], 3: [4], 4: [3]},
    }
    monkeypatch.setattr(planetoid, "read_pickle", lambda file: pickle.loads(file.read()))
    files = {name: write(name, pickle.dumps(part)) for name, part in parts.items()}
    files["test_index"] = write("index", "4\n2\n")
    table = load("planetoid", "multiclass", **files)
    assert table.X.toarray().ravel().tolist() == [10, 11, 12, 0, 14]
    assert table.y.cat.codes.tolist() == [0, 1, 0, -1, 2]
    assert links(table) == {(0, 1): 1, (3, 4): 1}
    official = load("planetoid", "multiclass", y=write("y", pickle.dumps(np.eye(3)[:1])), **files)
    assert official.y.cat.codes.tolist() == [0, -1, 0, -1, 2]
    assert official.splits[0].labeled.tolist() == [0]


def test_twitch_orders_nodes_by_their_new_id(write):
    network = {
        "edges": write("e.csv", "from,to\n0,2\n"),
        "features": write("f.json", json.dumps({"2": [5, 5], "0": [1], "1": []})),
        "target": write("t.csv", "id,mature,new_id\n77,True,2\n78,False,0\n79,False,1\n77,True,2\n"),
    }
    table = load("twitch", "binary", network=network, test_network=network)
    assert table.y.tolist() == 2 * [False, False, True]
    assert dict(table.X[:3].todok().items()) == {(0, 1): 1, (2, 5): 1}
    assert links(table) == {(0, 2): 1, (3, 5): 1}
    assert (table.splits[0].train.tolist(), table.splits[0].test.tolist()) == ([0, 1, 2], [3, 4, 5])


def test_the_classes_of_two_npz_files_are_matched(tmp_path):
    path = str(tmp_path / "n.npz")
    np.savez(path, node_features=np.eye(3), node_labels=[0, 1, 1], edges=[[0, 1]])
    table = load("npz_network", "multiclass", networks=[{"file": path}], test_network={"file": path, "classes": [2, 0]})
    assert table.y.tolist() == [0, 1, 1, 2, 0, 0]
    assert table.y.dtype == "category"


def test_groups_become_label_sets(write):
    table = load("group_network", "mlc", edges=write("e", "1,2\n2,3\n"), groups=write("g", "1,1\n1,2\n3,2\n"))
    assert table.y.to_numpy().tolist() == [[1, 1], [0, 0], [0, 1]]
    assert links(table) == {(0, 1): 1, (1, 2): 1}


def test_pairs_that_count_from_zero_are_not_taken_for_the_last_node(write):
    with pytest.raises(InputError, match="e, g: a node's number lies outside"):
        load("group_network", "mlc", edges=write("e", "0,1\n1,2\n"), groups=write("g", "1,1\n"))


def test_counties_are_joined_by_code(write):
    borders = '"A"\t01001\t"A"\t01001\n\t\t"B"\t01003\n\t\t"Z"\t09999\n"C"\t02001\t"B"\t01003\n'
    election = "fips,total_2016,dem_2016,gop_2016\n02001,10,6,2\n01001,10,1,9\n01003,10,5,5\n"
    income = 'FIPS,income\n0,"9,000"\n1001,"1,000"\n1003,"2,000"\n2001,"3,000"\n'
    statistics = [{"file": write("i", income), "columns": ["income"]}]
    table = load(
        "counties", "regression", borders=write("b", borders), election=write("e", election), statistics=statistics
    )
    assert table.X["income"].tolist() == [1000, 2000, 3000]
    assert table.y.tolist() == [0.8, 0, -0.4]
    assert links(table) == {(0, 1): 1, (1, 2): 1}


def test_the_groups_of_an_hdf5_file_become_one_table_of_images(tmp_path):
    with h5py.File(tmp_path / "i.h5", "w") as file:
        for k, group in enumerate(["train", "test"]):
            file[f"{group}/data"] = np.full((2, 16), k)
            file[f"{group}/target"] = [k, 2]
    table = load(
        "image_arrays", "multiclass", path=str(tmp_path / "i.h5"), groups=["train", "test"], image_shape=[4, 4]
    )
    assert (table.X.mean(axis=1).tolist(), table.y.tolist()) == ([0, 0, 1, 1], [0, 2, 1, 2])
    assert table.image_shape == (4, 4)


@pytest.mark.parametrize(("name", "share"), [("blocks_homophilous", 0.85), ("blocks_heterophilous", 0.2)])
def test_the_block_model_has_the_homophily_asked_for(name, share):
    table = load_dataset(name)
    starts, ends = table.graph.nonzero()
    assert np.mean(table.strata[starts] == table.strata[ends]) == pytest.approx(share, abs=0.03)


def test_a_bare_network_finds_its_nodes_by_number(write):
    labels = write("labels", "node label\n30 1\n10 0\n20 1\n")
    table = load("bare_network", "binary", edges=write("e", "10 30\n"), labels=labels)
    assert table.y.tolist() == [1, 0, 1]
    assert table.graph.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    with pytest.raises(InputError, match="lies outside"):
        load("bare_network", "binary", edges=write("e", "10 40\n"), labels=labels)
