"""Files of links as people have them, through every reader of links."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fewlabel import InputError, read_network
from fewlabel.core.errors import ReadingNote
from fewlabel.data.files import File
from fewlabel.data.link_files import read_link_file
from fewlabel.labeling.links import read_links

IDS = pd.Series(list(map(str, range(8))), name="id")
PAIRS = [(3, 1), (0, 5), (7, 2), (4, 6), (1, 2), (5, 7)]
WEIGHTS = [2.0, 1.0, 7.0, 3.0, 3.0, 4.0]
FRAME = pd.DataFrame(PAIRS, columns=["a", "b"])
MATRIX = sparse.coo_array((np.ones(6, int), np.transpose(PAIRS)), shape=(8, 8)).toarray()
LINES = "".join(f"{a} {b}\n" for a, b in PAIRS)
WEIGHTED_LINES = "".join(f"{a} {b} {weight:g}\n" for (a, b), weight in zip(PAIRS, WEIGHTS, strict=True))

pytestmark = pytest.mark.filterwarnings("ignore::fewlabel.core.errors.ReadingNote")


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "links.txt").write_text(text, encoding="utf-8")
        return tmp_path / "links.txt"

    return save


def as_dict(graph):
    return {(int(a), int(b)): weight for (a, b), weight in sparse.triu(graph).todok().items()}


def expected(weights):
    return dict(zip((tuple(sorted(pair)) for pair in PAIRS), weights, strict=True))


def by_command(path, ids=IDS):
    return as_dict(read_links(path, ids, "people.csv"))


def by_study(path, ids=IDS):
    return as_dict(read_link_file(File(path=path), ids, "people.csv").graph)


@pytest.mark.parametrize("read", [by_command, by_study])
@pytest.mark.parametrize(
    ("text", "weights"),
    [
        pytest.param(LINES, [1] * 6, id="no header"),
        pytest.param(FRAME.to_csv(), [1] * 6, id="pandas' index"),
        pytest.param(pd.DataFrame(PAIRS).to_csv(), [1] * 6, id="pandas' index and numbers for names"),
        pytest.param(FRAME.set_axis([5, 3, 0, 1, 7, 2]).to_csv(), [1] * 6, id="a shuffled index"),
        pytest.param(FRAME.set_axis(range(1, 7)).to_csv(index_label=False, sep=" "), [1] * 6, id="R's row names"),
        pytest.param(pd.concat([FRAME] * 2, ignore_index=True).to_csv(header=False), [1] * 6, id="a bare counter"),
        pytest.param("% sym unweighted\n% 6 8 8\n" + LINES, [1] * 6, id="KONECT"),
        pytest.param("# Nodes: 8, Edges: 6\n#From\tTo\n" + LINES.replace(" ", "\t"), [1] * 6, id="SNAP"),
        pytest.param("\ufeff# made today\r\n\r\n" + FRAME.to_csv(index=False), [1] * 6, id="a comment and a header"),
        pytest.param(WEIGHTED_LINES, WEIGHTS, id="weights that look like ids"),
        pytest.param(FRAME.assign(weight=WEIGHTS).to_csv(), WEIGHTS, id="an index and weights"),
        pytest.param(FRAME.assign(Weight=WEIGHTS).iloc[:, ::-1].to_csv(index=False), WEIGHTS, id="weights first"),
    ],
)
def test_the_true_links_are_read(save, read, text, weights):
    assert read(save(text)) == expected(weights)


@pytest.mark.parametrize("read", [by_command, by_study])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (pd.DataFrame(MATRIX).to_csv(), "matrix"),
        (pd.DataFrame(MATRIX).to_csv(index=False), "matrix"),
        (pd.DataFrame(MATRIX).to_csv(index=False, header=False), "matrix"),
        (pd.DataFrame(MATRIX + 0.5).to_csv(), "matrix"),
        (FRAME.T.to_csv(index=False, header=False), "each column were a link"),
        (FRAME.T.to_csv(), "each column were a link"),
        ("1 0 4 5\n0 1 2 3\n2 0 6 7\n3 0 4 7\n", "4 columns"),
        (FRAME.to_csv(header=False), "may number the rows"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n8 8 6\n" + LINES, "Matrix Market"),
        ("a,b,weight\n0,1,-1\n1,2,1\n2,3,\n", "rows 2, 4 have an empty or negative weight"),
        ('a,b,weight\n0,1,"1,200"\n1,2,950\n', "may be a decimal mark"),
    ],
)
def test_what_is_no_list_of_links_is_refused(save, read, text, cause):
    with pytest.raises(InputError, match=f"links.txt.*{cause}"):
        read(save(text))


@pytest.mark.parametrize("text", ['from,to,weight\n0,1,"1,200"\n1,2,12.5\n', "from;to;weight\n0;1;1.200\n1;2;12,5\n"])
def test_weights_are_read_as_any_number_is(save, text):
    assert by_command(save(text)) == by_study(save(text)) == {(0, 1): 1200, (1, 2): 12.5}


@pytest.mark.parametrize(
    ("ids", "text"),
    [
        (["#ai", "#ml", "#nlp"], "#ai,#ml\n#ml,#nlp\n"),
        (["0998", "0999", "1000"], "from,to\n998,999\n999,1000\n"),
        ([1.0, 2.0, 3.0], "1 2\n2 3\n"),
    ],
)
def test_ids_are_found_in_any_spelling(save, ids, text):
    assert by_command(save(text), pd.Series(ids, name="id")) == {(0, 1): 1, (1, 2): 1}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (WEIGHTED_LINES, "join 'column 1' and 'column 2', with the weights in 'column 3'"),
        ("% konect\n" + WEIGHTED_LINES.replace("\n", " 1700000000\n"), "in 'column 3'; not used: 'column 4'"),
        (FRAME.assign(since=2020).to_csv(), "join 'a' and 'b', without weights; not used: 'since'"),
        ("kind,Target,Source\n1,2,3\n1,4,5\n", "join 'Source' and 'Target'"),
    ],
)
def test_the_commands_name_the_columns_that_they_use(save, text, said):
    with warnings.catch_warnings(record=True, action="always", category=ReadingNote) as notes:
        by_command(save(text))
    assert [said in str(note.message) for note in notes] == [True]


def network_links(path, **options):
    network = read_network({"user": None, "film": None}, {"saw": {"path": path, **options}})
    users, films = network.links["saw"].matrix.nonzero()
    return set(zip(network.nodes["user"].ids[users], network.nodes["film"].ids[films], strict=True))


BY_PLACE = {"ends": ["user", "film"]}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("% bip unweighted\n% 6 8\n" + LINES, BY_PLACE | {"header": False}),
        ("# saved today\nuser film\n" + LINES, {}),
        ("# user,film\n" + LINES.replace(" ", ","), {}),
        (FRAME.to_csv(), BY_PLACE | {"header": 1}),
    ],
)
def test_a_network_of_several_types_gets_the_true_links(save, text, options):
    assert network_links(save(text), **options) == {(str(a), str(b)) for a, b in PAIRS}


def test_a_network_of_several_types_refuses_a_matrix_and_says_that_it_drops_weights(save):
    with pytest.raises(InputError, match="it is a matrix"):
        network_links(save(pd.DataFrame(MATRIX[:6]).add_prefix("film").to_csv()), **BY_PLACE, header=1)
    with pytest.raises(InputError, match="each column were a link"):
        network_links(save(FRAME.T.to_csv(index=False, header=False)), **BY_PLACE, header=False)
    with pytest.warns(ReadingNote, match="they have no weights"):
        network_links(save(WEIGHTED_LINES), **BY_PLACE, header=False)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_links_in_other_formats(tmp_path, suffix):
    path = Path(tmp_path, f"links.{suffix}")
    frame = FRAME.assign(weight=WEIGHTS)
    frame.to_excel(path) if suffix == "xlsx" else frame.to_parquet(path)
    assert by_command(path) == expected(WEIGHTS)
