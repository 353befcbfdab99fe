import pytest

from fewlabel.core.errors import InputError, ReadingNote
from fewlabel.data.catalogue import Dataset


@pytest.fixture
def load(tmp_path):
    def load(*texts, **fields):
        parts = [tmp_path / f"part{at}.txt" for at in range(len(texts))]
        for part, text in zip(parts, texts, strict=True):
            part.write_text(text)
        return Dataset.model_validate({"name": "mine", "parts": parts} | fields).load()

    return load


def test_parts_are_joined_by_name_and_typed_together(load):
    table = load("x,kind,y\n1,u,a\n", "kind,x,y\nv,2,b\n")
    assert (table.X.to_dict("list"), table.y.tolist()) == ({"x": [1, 2], "kind": ["u", "v"]}, ["a", "b"])
    with pytest.raises(InputError, match=r"row 3 of part1\.txt holds 'x'"):
        load("x,y\n1,a\n", "x,y\n2,b\nx,b\n")
    with pytest.raises(InputError, match="the same columns"):
        load("x,y\n1,a\n", "z,y\n2,b\n")


def test_a_sparse_table(load):
    header = "@relation r\n@attribute x real\n@attribute w {NO,YES}\n@attribute y {a,b}\n@data\n"
    assert load(header + "{0 2.5}\n{1 YES, 2 b}", sparse=True).X.toarray().tolist() == [[2.5, 0], [0, 1]]
    with pytest.raises(InputError, match="more than two categories"):
        load("x,y\nu,a\nv,b\nw,a\n", sparse=True)


def test_an_image_shape_must_fit(load):
    assert load("p,q,y\n1,2,a\n", image_shape=[1, 2]).image_shape == (1, 2)
    with pytest.raises(InputError, match="2 pixels"):
        load("p,q,y\n1,2,a\n", image_shape=[2, 2])


def test_a_row_number_that_would_give_sorted_classes_away_is_left_out(load):
    text = "n,x,y\n" + "".join(f"{i},{i * 7 % 5},{'ab'[i // 15]}\n" for i in range(30))
    with pytest.warns(ReadingNote, match="'n' is left out"):
        assert list(load(text).X) == ["x"]
    assert list(load(text, drop_identifiers=False).X) == ["n", "x"]


def test_a_target_cannot_be_dropped(load):
    with pytest.raises(InputError, match="'y' is a target"):
        load("x,y,z\n1,a,2\n", targets="y", drop=["y..z"])
