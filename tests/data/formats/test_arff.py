import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io.arff import loadarff

from fewlabel.core.errors import InputError
from fewlabel.data.formats.arff import read_arff
from fewlabel.data.tables.read import read_table
from fuzzing import examples

HEADER = "@relation '{}'\n@attribute a {{0,1}}\n@attribute b {{0,1}}\n@attribute c {{0,1}}\n@data\n0,1,0\n1,?,1\n"
RICH = r"""% A comment
@RELATION "all kinds"
@ATTRIBUTE 'leaf size'  REAL [0.0, 9.9]  % in cm
@attribute kind{ 'a, b', "it's", 'say \'hi\'', '?', 50%}
@attribute note string
@attribute seen date "dd/MM/yyyy"
@attribute class hierarchical 0,0/1,2/3
@data
1.5, 'a, b', 'x % y', 02/01/1970, 0/1@2  % checked
?,"it's",?,?,?

{0 -2e1, 1 'say \'hi\'', 3 "01/02/1970", 4 2/3}
.5	'?'	z	?	none
3,50%,z,?,0,
"""


def test_quotes_comments_and_every_type(read):
    table = read(RICH, name="t.arff")
    expected = {
        "leaf size": [1.5, None, -20, 0.5, 3],
        "kind": pd.Categorical.from_codes(range(5), ["a, b", "it's", "say 'hi'", "?", "50%"]),
        "note": pd.Categorical(["x % y", None, None, "z", "z"]),
        "seen": [1, None, 31, None, None],
    }
    pd.testing.assert_frame_equal(table.X, pd.DataFrame(expected))
    assert list(table.y) == list(table.hierarchy.classes) == ["0", "0/1", "2", "2/3"]
    np.testing.assert_array_equal(table.y, [[1, 1, 1, 0], [np.nan] * 4, [0, 0, 1, 1], [0, 0, 0, 0], [1, 0, 0, 0]])


def test_a_dag_loses_its_root_and_labels_gain_all_ancestors(read):
    edges = "a/c,root/a,root/b,b/c,c/d"
    table = read(f"@relation r\n@attribute x real\n@attribute y hierarchical {edges}\n@data\n1,d\n2,b")
    assert table.hierarchy.parents == {"a": (), "b": (), "c": ("a", "b"), "d": ("c",)}
    assert table.y.to_dict("list") == {"a": [1, 0], "b": [1, 1], "c": [1, 0], "d": [1, 0]}


def test_paths_of_two_steps_are_a_tree_if_the_rows_use_paths(read):
    table = read("@relation r\n@attribute x real\n@attribute y hierarchical a/1,b/1\n@data\n1,b/1")
    assert table.y.to_dict("list") == {"a": [0], "a/1": [0], "b": [1], "b/1": [1]}


@pytest.mark.parametrize(("relation", "targets"), [("r: -C 2", ["a", "b"]), ("r: -I 0 -C -2 -split 1", ["b", "c"])])
def test_meka_names_the_first_or_last_labels(read, relation, targets):
    y = read(HEADER.format(relation)).y
    assert list(y) == targets
    np.testing.assert_array_equal(y["b"], [1, np.nan])


def test_other_ways_to_the_target(read):
    assert read(HEADER.format("vitamin-C 2")).y.name == "c"
    assert read(HEADER.format("r: -C 2"), "a").y.name == "a"
    assert read(HEADER.format("keel").replace("@data", "@inputs b, c\n@outputs a\n@data")).y.name == "a"


def test_mulans_list_wins_over_an_outdated_option(tmp_path):
    path = tmp_path / "set-train.arff"
    path.write_text(HEADER.format("r: -C 2-weka.filters.unsupervised.attribute.Reorder-R3,1,2"))
    with pytest.raises(InputError, match="a filter has moved the attributes"):
        read_table(path)
    (tmp_path / "set.xml").write_text('<labels xmlns="urn:labels"><label name="c"/><label name="a"/></labels>')
    table = read_table(path)
    assert (table.y.to_dict("list"), table.hierarchy) == ({"a": [0, 1], "c": [0, 1]}, None)
    (tmp_path / "set.xml").write_text('<labels><label name="c"><label name="b"/></label></labels>')
    table = read_table(path)
    assert (table.y["c"].tolist(), table.hierarchy.parents) == ([1, 1], {"b": ("c",), "c": ()})
    for xml, message in [("<labels>", "not well-formed"), ("<a><label name='d'/></a>", "unknown column 'd'")]:
        (tmp_path / "set.xml").write_text(xml)
        with pytest.raises(InputError, match=rf"set\.xml: .*{message}"):
            read_table(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5,", "n.d.,", r"line 9 gives 'leaf size' the value 'n\.d\.'"),
        ("1.5,", "1e999,", "not a finite number"),
        ("3,50%", "3,60%", "line 14 gives 'kind' the value '60%', which is not declared"),
        ("z,?,0,", "z,0", "line 14 has 4 values for 5"),
        ("z,?,0,", "z,?,0,{2}", "row weights"),
        ("{0 -2e1", "{5 -2e1", "line 12 is not a row"),
        ("{0 -2e1", "{1 -2e1", "distinct indices"),
        ("02/01/1970", "30/02/1970", "not a date of its pattern"),
        ("0/1@2", "0/9", "row 9 holds '0/9', but the hierarchy has no class '0/9'"),
        ("note string", "note relational", "line 5 gives 'note' the type 'relational'"),
        ("@data\n", "", "line 8 should declare"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(RICH.replace(old, new))


def test_a_cycle_is_refused_by_name(read):
    with pytest.raises(InputError, match=r"cycle: .*a → b"):
        read("@relation r\n@attribute x real\n@attribute y hierarchical root/a,a/b,b/a\n@data\n1,b")


@pytest.mark.parametrize("seed", range(5))
def test_dense_and_sparse_rows_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    header = "@relation r\n@attribute a real\n@attribute b {v,u,w}\n@attribute c integer\n@data\n"
    options = [["0", "?", *map(str, rng.normal(size=5))], ["v", "u", "w", "?"], ["0", "7", "-3"]]
    rows = [[rng.choice(values) for values in options] for _ in range(30)]
    dense = header + "\n".join(",".join(row) for row in rows)
    stated = [[f"{j} {value}" for j, value in enumerate(row) if value not in ("0", "v")] for row in rows]
    expected = pd.DataFrame(loadarff(io.StringIO(dense))[0])
    for text in (dense, header + "\n".join("{" + ", ".join(row) + "}" for row in stated)):
        frame = read_arff(text).frame
        np.testing.assert_array_equal(frame[["a", "c"]], expected[["a", "c"]])
        assert frame["b"].astype(object).fillna("?").tolist() == expected["b"].str.decode("ascii").tolist()


@examples(40)
@given(st.lists(st.text(st.sampled_from(list("a1 ,%{}?'\"\\é")), max_size=5), min_size=1, max_size=4, unique=True))
def test_any_quoted_value_is_read_back(values):
    quoted = ["'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'" for value in values]
    header = f"@relation r\n@attribute {quoted[0]} {{{','.join(quoted)}}}\n@attribute other string\n@data\n"
    for pattern in ("{0} , {0}", "{{0 {0},1 {0}}}"):
        frame = read_arff(header + "\n".join(map(pattern.format, quoted))).frame
        assert frame.to_dict("list") == {values[0]: values, "other": values}


@pytest.mark.parametrize(
    ("declared", "row", "expected"),
    [
        ('date "M/d/yyyy"', "1/2/1970,a", 1),
        ('date "dd MMMM yyyy"', "'02 January 1970',a", 1),
        ('date "yyyy-MM-dd HH:mm:ss.SSS"', "'1970-01-02 12:00:00.000',a", 1.5),
        ("date \"yyyy-MM-dd'T'HH:mm:ssZ\"", "1970-01-02T13:00:00+0100,a", 1.5),
        ('date "yyyy-MM-dd hh:mm a"', "'1970-01-02 06:00 PM',a", 1.75),
        ('date "EEE MMM dd HH:mm:ss zzz yyyy"', "'Fri Jan 02 12:00:00 UTC 1970',a", 1.5),
        ("real% in cm", "1,a% checked", 1),
        ("{u v w}% three", "v a", "v"),
        ("real\n@attribute z real", "1 2,a", 1),
        ("string", r"'caf\u00e9 \101',a", "café A"),
    ],
)
def test_what_weka_reads(declared, row, expected):
    frame = read_arff(f"@relation r\n@attribute x {declared}\n@attribute c {{a,b}}\n@data\n{row}").frame
    assert (frame["x"].item(), frame["c"].item()) == (expected, "a")
