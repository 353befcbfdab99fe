import numpy as np
import pandas as pd
import pytest

from fewlabel import HeterogeneousNetwork
from fewlabel.core.errors import InputError
from fewlabel.core.types.network_tasks import NodeTask

PAPERS = pd.DataFrame({"id": [10, 11, 12], "year": [2001, 2002, 2003], "topic": ["a", None, "b"]})
WROTE = pd.DataFrame({"Author ID": ["x", "x", "y", "x"], "paper": ["10", "11", "11", "10"]})


def library(papers=PAPERS, wrote=WROTE, authors=("x", "y", "z"), **more):
    return HeterogeneousNetwork({"paper": papers, "author": authors}, {"wrote": wrote}, **more)


def test_links_are_matched_by_id_and_count_once_and_isolated_nodes_stay():
    network = library()
    assert network.links["wrote"].matrix.toarray().tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 0]]
    assert list(network.nodes["paper"].attributes) == ["year", "topic"]
    assert list(PAPERS) == ["id", "year", "topic"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wrote": WROTE.replace("y", "w")}, "table 'wrote', row 2: Author ID 'w' is not in table 'author'"),
        ({"wrote": WROTE.replace("y", None)}, "table 'wrote', row 2: 'Author ID' is blank"),
        ({"papers": PAPERS.replace(12, 10)}, "table 'paper', row 2: id 10 is already that of row 0"),
        ({"papers": PAPERS.assign(id=[10, 11, None])}, "table 'paper', row 2: its id is missing"),
        ({"papers": PAPERS[:0]}, "table 'paper' has no rows"),
        ({"wrote": WROTE[:0], "authors": None}, "'author' has no table, and no link names"),
        ({"wrote": WROTE.set_axis(["a", "b"], axis=1)}, "table 'wrote' needs two columns"),
        ({"ends": {"wrote": {"paper": "papr"}}}, "did you mean 'paper'"),
        ({"ends": {"write": ["author", "paper"]}}, "did you mean 'wrote'"),
        ({"features": {"paper": np.ones((2, 5))}}, "a row for each of its 3 nodes"),
        ({"features": {"paper": [[1], [np.nan], [1]]}}, "features of 'paper', row 1"),
    ],
)
def test_a_fault_is_named_with_its_table_and_row(changes, message):
    with pytest.raises(InputError, match=message):
        library(**changes)


def test_an_empty_table_of_links_is_a_link_type_that_no_path_uses():
    network = library(wrote=WROTE[:0])
    assert network.links["wrote"].matrix.nnz == 0
    assert network.meta_paths("paper", "paper") == []


def test_a_type_without_a_table_takes_one_node_for_each_id_however_it_is_typed():
    links = {"a": pd.DataFrame({"u": [1, 2], "v": [0, 0]}), "b": pd.DataFrame({"u": ["2", "3"], "v": [0, 1]})}
    assert len(HeterogeneousNetwork({"u": None, "v": None}, links).nodes["u"]) == 3


def test_a_link_with_three_ends_becomes_a_node_type():
    sales = pd.DataFrame({"shop": [1, 1], "buyer": ["a", "b"], "item": ["pen", "pen"], "price": [2.0, 3.0]})
    network = HeterogeneousNetwork(dict.fromkeys(["shop", "buyer", "item"]), {"sale": sales})
    assert network.nodes["sale"].attributes.to_dict("list") == {"price": [2.0, 3.0]}
    assert [path.types for path in network.meta_paths("buyer", "item")] == [["buyer", "sale", "item"]]


def test_columns_of_a_node_table_link_to_other_types_and_may_be_blank():
    films = pd.DataFrame({"lead": ["a", "b"], "second": ["b", None]})
    network = HeterogeneousNetwork({"film": films, "actor": None}, ends={"film": ["actor", "actor"]})
    assert network.links["film-actor"].matrix.toarray().tolist() == [[1, 1], [0, 1]]
    assert network.nodes["film"].attributes.shape == (2, 0)


def test_meta_paths_are_the_shortest_and_never_go_to_and_fro():
    links = {a + b: pd.DataFrame({a: [0], b: [0]}) for a, b in ("rd", "rg", "gd", "rm", "md", "gm")}
    network = HeterogeneousNetwork(dict.fromkeys("rdgm"), links)

    def found(*ends, **limits):
        return {"".join(path.types) for path in network.meta_paths(*ends, **limits)}

    assert found("r", "d", n=1) == {"rd"}
    assert found("r", "d", n=2) == found("r", "d") == {"rd", "rgd", "rmd"}
    assert found("r", "d", n=9, max_length=3) == {"rd", "rgd", "rmd", "rgmd", "rmgd"}
    assert found("r", "r") == {"rdr", "rgr", "rmr"}


def test_removing_a_link_within_one_type_removes_its_reverse_and_leaves_the_original():
    pairs = pd.DataFrame([[0, 1], [1, 0], [2, 1], [2, 2]])
    network = HeterogeneousNetwork({"u": range(3)}, {"knows": pairs}, ends={"knows": ["u", "u"]})
    assert network.without_links("knows", np.array([[0, 1]])).links["knows"].pairs().tolist() == [[1, 2]]
    assert network.links["knows"].pairs().tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize("y", ["topic", {12: "b", 10: "a"}, pd.Series(["b", "a"], ["12", "10"]), ["a", None, "b"]])
def test_labels_come_in_any_form_and_leave_the_attributes(y):
    task = NodeTask.from_labels(library(), y, "paper")
    assert task.y.fillna("?").to_dict() == {10: "a", 11: "?", 12: "b"}
    assert list(task.network.nodes["paper"].attributes) == ["year"]


def test_a_marker_of_unlabelled_nodes_does_not_hide_a_copy_of_the_labels():
    task = NodeTask.from_labels(library(PAPERS.assign(topic=[0, 1, 1])), [0, -1, 1], "paper", unlabeled=-1)
    assert task.known.tolist() == [True, False, True] and "topic" not in task.network.nodes["paper"].attributes


@pytest.mark.parametrize(
    ("y", "target", "message"),
    [
        (PAPERS["topic"], "paper", "indexed by row numbers"),
        (PAPERS["topic"].dropna(), "paper", "indexed by row numbers"),
        (pd.Series({10: "x"}, name="author"), "paper", "both the class and a node type"),
        ({13: "a"}, "paper", "table 'y', row 0: index 13 is not in table 'paper'"),
        (["a"], "paper", "3 nodes of type 'paper' but y has 1"),
        ("topc", "paper", "did you mean 'topic'"),
        (["a", "b", "a"], None, "set `target`"),
    ],
)
def test_labels_that_cannot_be_matched_are_refused(y, target, message):
    with pytest.raises(InputError, match=message):
        NodeTask.from_labels(library(), y, target)
