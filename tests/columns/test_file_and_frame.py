"""A file and the frame that pandas makes of it give the same model."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fewlabel import InputError, KNeighborsClassifier, PCTForestClassifier, TableEncoder, read_table
from fewlabel.columns.types import COLUMN_TYPES, Tick

N_ROWS = 60
WORDS = ["calm", "quiet", "soft", "loud", "harsh", "wild", "green", "stone"]
MOLECULES = [a + b + c for a in ("C", "CC", "CO", "N") for b in ("C(=O)", "C=C") for c in ("O", "c1ccccc1", "N")]


def days(rng):
    """They include days past the twelfth, which show the order of day and month."""
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.permutation(400)[:N_ROWS], "D")


def amounts(rng):
    return rng.normal(50, 20, N_ROWS).round(2)


# Each way to spell a column: the type that it must get, and its cells.
COLUMNS = {
    "fractions": ("number", lambda rng: amounts(rng)),
    "counts": ("number", lambda rng: rng.integers(0, 50, N_ROWS)),
    "thousands": ("number", lambda rng: [f"{1000 * x:,.1f}" for x in amounts(rng)]),
    "percent": ("number", lambda rng: [f"{x}%" for x in amounts(rng)]),
    "money": ("number", lambda rng: [f"${abs(x):.2f}" for x in amounts(rng)]),
    "mass": ("number", lambda rng: [f"{x} kg" for x in amounts(rng)]),
    "iso_date": ("date", lambda rng: days(rng).strftime("%Y-%m-%d")),
    "european_date": ("date", lambda rng: days(rng).strftime("%d/%m/%Y")),
    "american_moment": ("date", lambda rng: days(rng).strftime("%m/%d/%Y 14:30")),
    "clock": ("time", lambda rng: [f"{rng.integers(24)}:{rng.integers(60):02}" for _ in range(N_ROWS)]),
    "answer": ("category", lambda rng: rng.choice(["Yes", "yes", "yes ", "No", "maybe"], N_ROWS)),
    "level": ("category", lambda rng: rng.permutation(np.resize(["0", "1", "2", "3+"], N_ROWS))),
    "element": ("category", lambda rng: rng.choice(["Na", "K", "Mg"], N_ROWS)),
    "flag": ("boolean", lambda rng: rng.choice(["True", "False"], N_ROWS)),
    "shouted_flag": ("boolean", lambda rng: rng.choice(["TRUE", "FALSE"], N_ROWS)),
    "ticked": ("tick", lambda rng: rng.choice(["x", ""], N_ROWS)),
    "ticked_one": ("tick", lambda rng: rng.choice(["1", ""], N_ROWS)),
    "remark": ("text", lambda rng: [" ".join(rng.choice(WORDS, 5)) for _ in range(N_ROWS)]),
    "structure": ("molecule", lambda rng: rng.choice(MOLECULES, N_ROWS)),
    "photo": ("image", lambda rng: [f"{at}.png" for at in rng.integers(6, size=N_ROWS)]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The working folder, with the images that the tables name."""
    folder = tmp_path_factory.mktemp("tables")
    for at, pixels in enumerate(np.random.default_rng(0).integers(256, size=(6, 16, 16), dtype=np.uint8)):
        Image.fromarray(pixels).save(folder / f"{at}.png")
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.chdir(folder)
        yield folder


def write_table(path, names, seed, gap):
    rng = np.random.default_rng(seed)
    cells = pd.DataFrame({name: np.asarray(COLUMNS[name][1](rng), object) for name in names})
    if gap is not None:
        cells = cells.mask(rng.random(cells.shape) < 0.1, gap)
    cells["size"] = rng.normal(size=N_ROWS).round(3)
    cells["y"] = np.where(np.arange(N_ROWS) < 30, rng.choice(["oak", "fern"], N_ROWS), "")
    cells.to_csv(path, index=False)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    names=st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=6, unique=True),
    seed=st.integers(0, 1000),
    gap=st.sampled_from([None, "", "NA", "?", "null"]),
)
def test_a_file_and_its_frame_give_the_same_model(folder, names, seed, gap):
    write_table(folder / "table.csv", names, seed, gap)
    table = read_table(folder / "table.csv", "y")
    frame = pd.read_csv(folder / "table.csv")
    X, y = frame.drop(columns="y"), frame["y"]

    for model in KNeighborsClassifier(), PCTForestClassifier(n_estimators=3, random_state=0):
        from_file = model.fit(table.X, table.y).predict_proba(table.X)
        np.testing.assert_allclose(model.fit(X, y).predict_proba(X), from_file, atol=1e-9)


@pytest.mark.parametrize("gap", [None, "", "?"])
def test_every_column_gets_its_type_and_the_same_features(folder, gap):
    write_table(folder / "all.csv", list(COLUMNS), 0, gap)
    from_file = TableEncoder().set_output(transform="pandas").fit_transform(read_table(folder / "all.csv", "y").X)
    frame = pd.read_csv(folder / "all.csv").drop(columns="y")
    encoder = TableEncoder().set_output(transform="pandas")

    pd.testing.assert_frame_equal(encoder.fit_transform(frame), from_file)
    for position, column_type in encoder.columns_.types.items():
        assert column_type.name == COLUMNS.get(frame.columns[position], ["number"])[0]


def test_the_generated_tables_have_every_type_that_a_text_file_can_hold():
    names = {column_type.name for column_type in (*COLUMN_TYPES, Tick)}
    assert {name for name, _ in COLUMNS.values()} == names - {"series"}


def test_molecules_stay_one_column_and_do_not_drown_the_others(tmp_path):
    rng = np.random.default_rng(0)
    cells = pd.DataFrame({"temp": rng.uniform(10, 40, 300), "smiles": rng.choice(MOLECULES, 300)})
    is_hot = (cells["temp"] > 25).to_numpy()
    cells.assign(y=np.where(np.arange(300) < 60, is_hot, np.nan)).to_csv(tmp_path / "t.csv", index=False)
    table = read_table(tmp_path / "t.csv", "y")
    assert table.X["smiles"].tolist() == cells["smiles"].tolist()
    assert KNeighborsClassifier().fit(table.X, table.y).score(table.X[60:], is_hot[60:]) > 0.85


def test_a_declared_type_reaches_the_estimator_in_any_rows(tmp_path):
    cells = pd.DataFrame({"title": ["red oak", "tall fern"] * 10, "solvent": ["CO", "O"] * 10, "y": 1})
    cells.to_csv(tmp_path / "t.csv", index=False)
    X = read_table(tmp_path / "t.csv", "y", text="title", smiles="solvent").X

    def types(frame):
        return [column_type.name for column_type in TableEncoder().fit(frame).columns_.types.values()]

    assert types(X.iloc[:6].reset_index(drop=True)) == ["text", "molecule"]
    assert types(X.astype("category")) == types(cells.drop(columns="y")) == ["category", "category"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "03/04/2024"] * 10, "may give the day or the month first"),
        ([*(f"{x}.5" for x in range(19)), "n.d."], "row 19 holds 'n.d.'"),
    ],
)
def test_a_frame_is_refused_as_its_file_is_with_a_remedy_for_frames(cells, cause):
    with pytest.raises(InputError, match=f"column 'x': .*{cause}.*pd.to_datetime or astype"):
        TableEncoder().fit(pd.DataFrame({"x": cells}))
    assert TableEncoder().fit(pd.DataFrame({"x": cells}, dtype="category")).columns_.categories


def test_later_rows_keep_the_order_of_dates_and_the_decimal_mark():
    first = pd.DataFrame({"day": ["13/01/1970", "21/02/1970"], "mass": ["0,5", "2,25"]})
    later = pd.DataFrame({"day": ["01/02/1970"], "mass": ["1,234"]})
    assert TableEncoder(None).fit(first).transform(later).tolist() == [[31, 1.234]]


def test_a_tick_is_one_and_nothing_is_zero_and_another_value_is_a_gap():
    encoder = TableEncoder(None).fit(pd.DataFrame({"seen": ["x", None, None, None]}))
    with pytest.warns(UserWarning, match="1 other values count as missing"):
        assert encoder.transform(pd.DataFrame({"seen": ["X", None, "no"]})).ravel().tolist() == [1, 0, 0.25]


def test_a_new_code_is_not_taken_for_one_in_another_case():
    encoder = TableEncoder(None).fit(pd.DataFrame({"genotype": ["AA", "Aa"]}))
    assert encoder.transform(pd.DataFrame({"genotype": ["aa"]})).tolist() == [[0.5, 0.5]]


def test_na_in_y_is_no_label_as_in_a_file_unless_it_looks_like_the_classes():
    X = np.arange(6.0)[:, None]
    with pytest.warns(UserWarning, match="'NA' is read as no label"):
        assert KNeighborsClassifier().fit(X, ["oak", "fern", "NA"] * 2).classes_.tolist() == ["fern", "oak"]
    with pytest.raises(InputError, match="holds 'NA' in 2 of 6 rows"):
        KNeighborsClassifier().fit(X, ["EU", "AS", "NA"] * 2)
    assert KNeighborsClassifier(unlabeled=np.nan).fit(X, ["EU", "NA"] * 3).classes_.tolist() == ["EU", "NA"]
    assert KNeighborsClassifier().fit(X, ["K", "Na"] * 3).classes_.tolist() == ["K", "Na"]
