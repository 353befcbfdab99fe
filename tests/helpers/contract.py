"""What every estimator promises. A family's tests subclass a contract and set `estimator`:

class TestMine(ClassifierContract):
    estimator = Mine(random_state=0)
"""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from fewlabel import InputError, InputWarning, SemiSupervisedKFold


def two_blobs(n=60):
    """Far apart, and in the order 0, 1, 0, 1, …"""
    X, blob = make_blobs(n, centers=[[0, 0], [10, 10]], shuffle=False, random_state=0)
    order = np.arange(n).reshape(2, -1).T.ravel()
    return X[order], blob[order]


def mixed_frame():
    X, blob = two_blobs()
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "colour": np.where(blob, "red", "blue")})
    frame.loc[[3, 40], "a"] = np.nan
    frame.loc[[5, 41], "colour"] = None
    return frame, blob


def keep_first(y, n):
    return np.where(np.arange(len(y)) < n, y, np.nan)


def spoiled_wine():
    """Wine with 40 labels, as it is and in four forms that should change little."""
    X, cultivar = load_wine(return_X_y=True, as_frame=True)
    rng = np.random.default_rng(0)
    hidden, with_site = rng.permutation(len(X)) >= 40, X.assign(site=rng.integers(60, size=len(X)).astype(str))
    forms = {"plain": X, "codes": X.mask(rng.random(X.shape) < 0.01, -9999), "category": with_site}
    return forms | {"dummies": pd.get_dummies(with_site), "sparse": sparse.csr_array(X)}, cultivar.to_numpy(), hidden


class Contract:
    estimator = None
    # scikit-learn's checks that contradict this estimator by design, each with the reason.
    expected_failed_checks = None

    def fit(self, X, y, **params):
        return clone(self.estimator).set_params(**params).fit(X, y)

    def scores(self, model, X):
        return getattr(model, "predict_proba", model.predict)(X)

    @pytest.mark.filterwarnings("ignore")
    def test_passes_the_checks_of_scikit_learn(self):
        results = check_estimator(self.estimator, expected_failed_checks=self.expected_failed_checks, on_fail=None)
        assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}

    def test_no_label_is_a_clear_error(self):
        with pytest.raises(InputError, match="no labelled row"):
            self.fit(two_blobs()[0], np.full(60, np.nan))

    def test_columns_are_matched_by_name(self):
        frame, blob = mixed_frame()
        model = self.fit(frame, keep_first(blob, 20))
        np.testing.assert_array_equal(self.scores(model, frame[["colour", "b", "a"]]), self.scores(model, frame))
        with pytest.raises(ValueError, match="feature names"):
            model.predict(frame.rename(columns={"a": "other"}))

    def test_a_new_category_gets_finite_scores_and_far_rows_no_certainty(self):
        frame, blob = mixed_frame()
        model = self.fit(frame, keep_first(blob, 20))
        assert np.isfinite(self.scores(model, frame.assign(colour="green"))).all()
        with pytest.warns(InputWarning, match="50 of 60 rows lie far"):
            far = self.scores(model, frame.assign(a=frame["a"].mask(frame.index >= 10, 1e6)))
        assert np.isfinite(far).all()
        if is_classifier(model):
            assert far[10:].max() <= 0.6
        else:
            assert np.abs(far[10:] - 0.5).max() <= 1.5  # The targets are 0 and 1, and a line would run off with `a`.

    def test_every_container_gives_the_same_model(self):
        frame, blob = mixed_frame()
        y = keep_first(blob, 20)
        expected = self.scores(self.fit(frame, y), frame)
        for X, labels in [
            (pl.from_pandas(frame), pl.Series(y, nan_to_null=True)),
            (pa.Table.from_pandas(frame), pa.array(y, from_pandas=True)),
            (frame.convert_dtypes(dtype_backend="pyarrow"), np.ma.masked_array(blob, np.isnan(y))),
            (frame.astype(object).fillna({"a": "?"}), ["" if np.isnan(label) else label for label in y]),
        ]:
            np.testing.assert_allclose(self.scores(self.fit(X, labels), X), expected, atol=1e-6)

    def test_a_masked_cell_is_missing_and_storage_changes_nothing(self):
        X, blob = two_blobs()
        y, gaps = keep_first(blob, 20), np.arange(120).reshape(60, 2) % 17 == 0
        filled = np.where(gaps, np.nan, X)
        expected = self.scores(self.fit(filled, y), filled)
        for stored in np.ma.masked_array(X, gaps), sparse.coo_array(filled):
            np.testing.assert_allclose(self.scores(self.fit(stored, y), stored), expected, atol=1e-6)

    def test_pandas_labels_are_matched_or_refused(self):
        X, blob = two_blobs()
        frame = pd.DataFrame(X * [1, 3], index=[f"r{row}" for row in range(60)])
        y = pd.Series(keep_first(blob, 20), frame.index)
        model, shuffled = self.fit(frame, y), y.sample(frac=1, random_state=0)
        expected = self.scores(model, frame)
        np.testing.assert_array_equal(self.scores(self.fit(frame, shuffled), frame[[1, 0]]), expected)
        assert model.score(frame, shuffled) == model.score(frame, y)
        with pytest.raises(InputError, match=r"y.loc\[X.index\]"):
            self.fit(frame.reset_index(drop=True), y.reset_index(drop=True)[::-1])

    def test_later_rows_are_read_as_at_fit(self):
        X, blob = two_blobs()
        days = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(np.arange(60) + 100 * blob, "D"))
        frame = pd.DataFrame({"site": np.where(blob, "10", "20"), "size": X[:, 0], "day": days.dt.date})
        model = self.fit(frame, keep_first(blob, 20))
        retyped = frame.astype({"site": float, "size": str}).assign(day=days.dt.to_period("D"))
        np.testing.assert_allclose(self.scores(model, retyped), self.scores(model, frame))
        with pytest.raises(InputError, match=r"'size'.*'day'"):
            model.predict(frame.assign(size="large", day=44927))

    def test_a_column_of_sentences_is_read_by_its_words(self):
        _, blob = two_blobs()
        words = ["calm quiet soft and gentle", "loud harsh wild yet bright"]
        frame = pd.DataFrame({"remark": [f"{words[b]} case {row}" for row, b in enumerate(blob)], "batch": 1.0})
        assert self.fit(frame[:50], keep_first(blob[:50], 20)).score(frame[50:], blob[50:]) > 0.7

    def test_a_likely_placeholder_is_refused(self):
        X, blob = two_blobs()
        with pytest.raises(InputError, match="unlabeled=-999"):
            self.fit(X, np.where(np.arange(60) < 20, blob, -999))

    def test_units_do_not_matter(self):
        X, blob = two_blobs()
        y, rescaled = keep_first(blob, 20), X * [1024, 1]
        np.testing.assert_allclose(
            self.scores(self.fit(rescaled, y), rescaled), self.scores(self.fit(X, y), X), atol=1e-4
        )

    def test_fit_repeats_pickles_and_leaves_its_input_alone(self):
        X, blob = two_blobs()
        y = keep_first(blob, 20)
        X.flags.writeable = y.flags.writeable = False
        restored = pickle.loads(pickle.dumps(self.fit(X, y)))
        np.testing.assert_array_equal(self.scores(restored, X), self.scores(self.fit(X, y), X))


class ClassifierContract(Contract):
    @pytest.mark.parametrize(
        ("classes", "missing", "dtype"),
        [
            (["a", "b"], None, "str"),
            (["a", "b"], np.nan, object),
            (["a", "b"], np.nan, list),
            (["a", "b"], None, "category"),
            ([7, 9], pd.NA, "Int64"),
            ([7, 9], None, "category"),
            ([False, True], pd.NA, "boolean"),
            ([-1, 1], None, list),
            (["a", "b"], "", list),
            (["a", "b"], "nan", "str"),
            (["a", "b"], "?", "category"),
        ],
    )
    def test_the_users_own_classes_come_back(self, classes, missing, dtype):
        X, blob = two_blobs()
        y = [classes[b] if row < 20 else missing for row, b in enumerate(blob)]
        model = self.fit(X, y if dtype is list else pd.Series(y, dtype=dtype))
        predicted = model.predict(X).tolist()
        assert model.classes_.tolist() == classes
        assert {type(value) for value in predicted} == {type(classes[0])}
        assert np.mean([value == classes[b] for value, b in zip(predicted, blob, strict=True)]) > 0.9

    def test_minus_one_and_one_are_two_classes(self):
        X, blob = two_blobs()
        assert self.fit(X, 2 * blob - 1).classes_.tolist() == [-1, 1]

    def test_minus_one_beside_two_classes_needs_a_choice(self):
        X, blob = two_blobs()
        y = np.where(np.arange(60) < 20, blob, -1)
        with pytest.raises(InputError, match="unlabeled=-1"):
            self.fit(X, y)
        marked = self.fit(X, y, unlabeled=-1)
        np.testing.assert_array_equal(marked.predict_proba(X), self.fit(X, keep_first(blob, 20)).predict_proba(X))
        assert marked.score(X, y) == marked.score(X[:20], blob[:20])

    def test_a_marker_or_a_class_is_known_however_it_is_typed(self):
        X, blob = two_blobs()
        as_text = np.where(np.arange(60) < 20, np.array(["a", "b"])[blob], "-1")
        assert self.fit(X, as_text, unlabeled=-1).classes_.tolist() == ["a", "b"]
        assert self.fit(X, ["0", "1", 0, 1.0] * 5 + [None] * 40).classes_.tolist() == [0, 1]

    def test_unknown_in_most_rows_needs_a_choice(self):
        X, _ = two_blobs()
        y = np.where(np.arange(60) < 20, "a", "unknown")
        with pytest.raises(InputError, match="unlabeled='unknown'"):
            self.fit(X, y)
        assert self.fit(X, y, unlabeled=np.nan).classes_.tolist() == ["a", "unknown"]

    def test_one_class_is_warned_of(self):
        with pytest.warns(InputWarning, match=r"\(30 in all\) are all 1"):
            self.fit(two_blobs()[0], 2 * two_blobs()[1] - 1, unlabeled=-1)

    def test_codes_for_gaps_a_random_category_and_storage_cost_little(self):
        forms, cultivar, hidden = spoiled_wine()
        if not get_tags(self.estimator).classifier_tags.multi_class:
            cultivar = np.minimum(cultivar, 1)
        y = np.where(hidden, np.nan, cultivar)
        with pytest.warns(InputWarning, match="code such as -9999"):
            scores = {name: np.mean((self.fit(X, y).predict(X) == cultivar)[hidden]) for name, X in forms.items()}
        assert min(scores.values()) >= scores["plain"] - 0.05, scores

    @pytest.mark.filterwarnings("ignore::fewlabel.InputWarning")
    @pytest.mark.parametrize("labels", [{0: "a"}, {0: "a", 2: "a", 4: "a"}, {0: "a", 1: "b"}])
    def test_very_few_labels_give_a_valid_model(self, labels):
        X, _ = two_blobs()
        model = self.fit(X, [labels.get(row) for row in range(60)])
        probabilities = model.predict_proba(X)
        assert model.classes_.tolist() == sorted(set(labels.values()))
        assert probabilities.shape == (60, len(model.classes_))
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-6)

    def test_a_class_that_the_labels_lack_gets_no_column(self):
        X, blob = two_blobs()
        y = pd.Categorical([["a", "c"][b] if row < 20 else None for row, b in enumerate(blob)], ["a", "b", "c"])
        model = self.fit(X, pd.Series(y))
        assert model.classes_.tolist() == ["a", "c"]
        assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()

    def test_cross_validation_scores_only_labelled_rows(self):
        X, species = load_iris(return_X_y=True)
        if not get_tags(self.estimator).classifier_tags.multi_class:
            species = np.minimum(species, 1)
        y = np.where(np.arange(150) % 5 == 0, species, np.nan)
        scores = cross_val_score(self.estimator, X, y, cv=SemiSupervisedKFold(3), error_score="raise")
        assert scores.mean() > 0.7


class RegressorContract(Contract):
    @pytest.mark.parametrize(("missing", "dtype"), [(np.nan, float), (None, object), (pd.NA, "Float64")])
    def test_a_missing_target_is_an_unlabelled_row(self, missing, dtype):
        X, blob = two_blobs()
        y = pd.Series([5.0 * b if row < 20 else missing for row, b in enumerate(blob)], dtype=dtype)
        model = self.fit(X, y)
        assert model.score(X, 5.0 * blob) > 0.8
        assert model.score(X, y) == model.score(X[:20], 5.0 * blob[:20])

    def test_one_label_predicts_itself(self):
        X, _ = two_blobs()
        np.testing.assert_allclose(self.fit(X, keep_first(np.full(60, 2.5), 1)).predict(X), 2.5, rtol=1e-4)
