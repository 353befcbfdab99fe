import numpy as np
import pandas as pd
import pytest

from fewlabel import InputError
from fewlabel.core.types.series import as_column, check_series

CUBE = np.random.default_rng(0).normal(size=(4, 2, 6))
PANEL = pd.concat({name: pd.DataFrame(case.T) for name, case in zip("dcba", CUBE, strict=True)})


@pytest.mark.parametrize(
    "X",
    [
        list(CUBE),
        CUBE.tolist(),
        as_column(CUBE),
        as_column(CUBE).to_frame(),
        [pd.DataFrame(case.T) for case in CUBE],
        [case for _, case in PANEL.groupby(level=0, sort=False)],
        as_column(CUBE).to_frame().set_axis(pd.MultiIndex.from_product([[0, 1], [0, 1]])),
        pd.DataFrame({c: as_column(CUBE[:, c]) for c in range(2)}),
        np.pad(CUBE, ((0, 0), (0, 0), (1, 3)), constant_values=np.nan),
        np.ma.masked_equal(np.pad(CUBE, ((0, 0), (0, 0), (0, 3)), constant_values=-9), -9),
    ],
)
def test_every_form_gives_the_same_series(X):
    series = check_series(X)
    np.testing.assert_array_equal(series.values, np.hstack(list(CUBE)))
    assert series.lengths.tolist() == [6] * 4


def test_frames_may_have_more_channels_than_time_steps():
    assert check_series([pd.DataFrame(case) for case in CUBE]).lengths.tolist() == [2] * 4


def test_a_table_holds_a_series_a_row():
    frame = pd.DataFrame([[1, 2, None], [3, None, 7]], dtype="Int64")
    assert check_series(frame).values.tolist() == [[1, 2, 3, 5, 7]]


def test_a_missing_series_has_no_length_and_a_missing_channel_takes_the_median():
    series = check_series([None, [[1, 2, 3], [4, 4, 4]], [[1, 2, 3], [np.nan] * 3]])
    assert series.lengths.tolist() == [0, 3, 3]
    assert series.scaled(*series.channel_scales()).values[1].tolist() == [0] * 6


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([], "empty"),
        ("waves.ts", "X is a str"),
        ([1.0, 2.0], "single value"),
        ([[1, 2], ["a", 3]], "series 1 must hold numbers"),
        ([[1, 2], [np.inf, 3]], "series 1 contains infinity"),
        ([CUBE[0], CUBE[1].T], "series 1 has 6 channels, and the first has 2"),
        (CUBE[None], "has the shape"),
        (CUBE.transpose(0, 2, 1), r"6 channels, but only 2 time steps .* \[case.T for case in X\]"),
        (CUBE[:, 0, :, None], "as in tslearn"),
        (pd.Series([case.T for case in CUBE]), "as in tslearn"),
        ([CUBE[0].T, CUBE[1, :, 1:].T], "as in tslearn"),
        (PANEL, "sktime's panels"),
        (PANEL[0], "sktime's panels"),
    ],
)
def test_bad_series_are_named(X, message):
    with pytest.raises(InputError, match=message):
        check_series(X)
