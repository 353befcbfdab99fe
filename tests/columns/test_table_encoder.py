import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.utils import estimator_checks

from fewlabel import KNeighborsClassifier
from fewlabel.columns.table_encoder import MAX_CATEGORIES, TableEncoder


def test_scaling_equals_scikit_learns():
    X = np.random.default_rng(0).normal(size=(20, 3)) * [1, 1000, 0] + 0.1
    np.testing.assert_allclose(TableEncoder().fit_transform(X), MinMaxScaler().fit_transform(X), atol=1e-12)
    np.testing.assert_allclose(TableEncoder("standard").fit_transform(X), StandardScaler().fit_transform(X), atol=1e-12)


def test_categories_dates_and_missing_values():
    frame = pd.DataFrame({
        "colour": ["red", "blue", None, "red"],
        "day": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-02"]),
        "empty": np.nan,
    })  # fmt: skip
    expected = [[0, 0, 0, 1], [0.5, 0, 1, 0], [1, 0, 1 / 3, 2 / 3], [0.5, 0, 0, 1]]
    np.testing.assert_allclose(TableEncoder().fit_transform(frame) * np.sqrt([1, 1, 2, 2]), expected, atol=1e-9)


def test_a_column_of_ids_does_not_make_a_square_matrix():
    ids = pd.DataFrame({"id": [f"row {k}" for k in range(5000)]})
    assert TableEncoder().fit_transform(ids).shape == (5000, MAX_CATEGORIES)


def mixed_table(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({
        "site": rng.choice(list("abcdefg"), 200, p=rng.dirichlet(np.full(7, 3))),
        "mass": rng.normal(50, 5, 200),
        "sex": rng.choice(["f", "m"], 200),
        "soil": rng.integers(40, size=200).astype(str),
    })  # fmt: skip


@pytest.mark.parametrize("scale", ["range", "standard"])
@pytest.mark.parametrize("seed", range(3))
def test_distances_are_the_same_however_a_category_is_coded_or_stored(seed, scale):
    table = mixed_table(seed)
    expected, dummies = pdist(TableEncoder(scale).fit_transform(table)), pd.get_dummies(table)
    for coded in (
        dummies,
        sparse.csr_array(dummies.astype(float)),
        pd.get_dummies(table, columns=["site"], drop_first=True),
    ):
        np.testing.assert_allclose(pdist(TableEncoder(scale).fit_transform(coded)), expected, atol=1e-9)


def test_two_levels_weigh_as_a_column_of_zero_and_one():
    table = mixed_table(0)
    as_switch = table.assign(sex=table["sex"] == "f")
    np.testing.assert_allclose(*(pdist(TableEncoder().fit_transform(X)) for X in (table, as_switch)))


@pytest.mark.parametrize("code", [-99, -999, -9999, 9999, -32768])
def test_a_code_for_a_gap_is_a_gap_at_fit_and_later(code):
    X = np.random.default_rng(0).normal(20, 5, (100, 3))
    gaps = np.random.default_rng(1).random(X.shape) < [0.01, 0.3, 0]
    encoder = TableEncoder().fit(np.where(gaps, code, X))
    expected = TableEncoder().fit(np.where(gaps, np.nan, X)).transform(np.where(gaps[:, ::-1], np.nan, X))
    np.testing.assert_array_equal(encoder.transform(np.where(gaps[:, ::-1], code, X)), expected)


def test_the_same_number_among_its_like_is_a_value():
    np.testing.assert_allclose(TableEncoder().fit_transform([[-1200], [-999], [-200]]).ravel(), [0, 0.201, 1])


def test_a_wild_value_sets_no_scale_and_stays_at_the_edge():
    encoded = TableEncoder().fit_transform(np.array([[*range(11), 3e7]]).T)
    np.testing.assert_allclose(encoded.ravel(), [*np.linspace(0, 1, 11), 1.5])


def test_an_embedding_keeps_its_shape():
    series = list(np.random.default_rng(0).normal(size=(30, 4)) * [1, 10, 100, 1])
    encoded = TableEncoder(series=FunctionTransformer(np.stack)).fit_transform(
        pd.DataFrame({"s": series, "x": range(30)})
    )
    ratios = pdist(encoded[:, 1:]) / pdist(series)
    np.testing.assert_allclose(ratios, ratios[0])
    assert encoded[:, 1:].var(axis=0).sum() == pytest.approx(encoded[:, 0].var())


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_names_and_containers_follow_scikit_learn(check):
    check("TableEncoder", TableEncoder())


def test_each_output_column_is_named_after_what_it_holds():
    soil = ["clay", "sand", "peat", "clay"]
    frame = pd.DataFrame({"series": list(np.eye(4)[:, :2]), "soil": soil, "mass": [1, 2, 3, 5]})
    frame = frame.join(pd.get_dummies(list("abca"), prefix="site"))
    encoded = TableEncoder(series=FunctionTransformer(np.stack)).set_output(transform="pandas").fit_transform(frame)
    assert list(encoded) == [
        "mass",
        "soil_clay",
        "soil_peat",
        "soil_sand",
        "site_a",
        "site_b",
        "site_c",
        "series_0",
        "series_1",
    ]
    assert (encoded["soil_peat"] > 0).tolist() == (encoded["site_c"] > 0).tolist() == [False, False, True, False]


def test_estimators_work_where_all_transformers_give_frames():
    frame = pd.DataFrame({"smiles": ["CCO", "CCCO", "c1ccccc1", "Cc1ccccc1"], "mass": [1, 2, 3, 4]})
    with sklearn.config_context(transform_output="pandas"):
        assert KNeighborsClassifier(1).fit(frame, list("aabb")).predict(frame).tolist() == list("aabb")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.random.default_rng(0).normal(size=(50, 40)), (0, False, False)),
        (np.column_stack([np.arange(60), np.eye(30)[np.arange(60) % 30]]), (1, False, False)),
        (np.random.default_rng(0).poisson(0.1, size=(50, 40)), (0, True, False)),
        (np.random.default_rng(0).choice([-1, 1], size=(50, 64)) / 8, (0, False, True)),
    ],
)
def test_the_guess_about_a_bare_array_is_stored_and_holds_for_any_of_its_rows(values, expected):
    columns = TableEncoder().fit(values).columns_
    coding = columns.coding
    assert (len(coding.dummies), coding.word_counts, coding.embedding) == expected
    on_two_rows = TableEncoder().fit_checked(values[:2].astype(float), columns)
    assert (len(on_two_rows.dummies_), on_two_rows.are_counts_) == expected[:2]
