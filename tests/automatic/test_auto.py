import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_moons
from threadpoolctl import threadpool_limits

from fewlabel import AutoClassifier, AutoRegressor, InputError, NotApplicable
from fewlabel.automatic import folds, limits
from fewlabel.data.catalogue import load_dataset

QUICK = {"n_folds": 3, "n_estimators": 10}


def first(y, n):
    hidden = np.array(y, float)
    hidden[n:] = np.nan
    return hidden


def plane(n=300, noise=0.3):
    random = np.random.default_rng(0)
    X = random.normal(size=(n, 4))
    return X, X[:, 0] + X[:, 1] + noise * random.normal(size=n)


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    rows = np.random.default_rng(1).permutation(len(y))[:1500]
    return X[rows], y[rows], AutoClassifier(**QUICK).fit(X[rows], first(y[rows], 60))


def test_unlabelled_digits_help_and_are_said_to(digits):
    X, y, model = digits
    assert model.score(X, y) > np.mean(model.predict_supervised(X) == y) + 0.03
    assert model.verdict_.answer == "help"
    assert model.explain()[0].startswith("The unlabelled rows help.")
    assert model.candidates_.groupby("uses_unlabeled")["weight"].sum()[True] > 0.5
    assert model.blend_.sum() == pytest.approx(1)
    assert model.smoothness_.value > 0.4
    assert model.estimate_.holds_for_all_rows


def test_the_supervised_side_sees_no_unlabelled_row(digits):
    X, y, model = digits
    alone = AutoClassifier(**QUICK).fit(X[:60], y[:60])
    np.testing.assert_array_equal(model.predict_supervised(X), alone.predict(X))
    assert alone.population_.differs is None
    assert alone.explain()[0].endswith("there are none.")


def test_training_rows_get_the_answers_of_new_rows_unless_they_are_labelled(digits):
    X, y, model = digits
    own, new = model.answers_, model.answer(X)
    assert own.out_of_fold.tolist() == [True] * 60 + [False] * 1440
    np.testing.assert_allclose(own.confidence[60:], new.confidence[60:])
    np.testing.assert_allclose(new.confidence["y"], model.predict_proba(X).max(axis=1))
    assert np.mean(own.predicted["y"][:60] == y[:60]) == model.estimate_.value
    assert own.confidence["y"][:60].mean() < new.confidence["y"][:60].mean()


def test_the_number_of_threads_changes_nothing(digits):
    X, y, model = digits
    with threadpool_limits(3):
        again = AutoClassifier(**QUICK).fit(X, first(y, 60))
    np.testing.assert_array_equal(again.label_distributions_, model.label_distributions_)


def test_a_wrong_label_shows_up():
    X, moon = make_moons(300, noise=0.05, random_state=0)
    y = first(moon, 40)
    y[7] = 1 - y[7]
    assert AutoClassifier(**QUICK).fit(X, y).answers_.predicted["y"][7] == moon[7]


def test_a_plane_needs_no_unlabelled_rows_and_its_intervals_cover():
    X, y = plane(600)
    model = AutoRegressor(coverage=0.8, **QUICK).fit(X, first(1000 + 50 * y, 100))
    low, high = model.answers_.low["y"], model.answers_.high["y"]
    assert model.verdict_.answer == "do not help"
    assert 0.72 < np.mean(((low <= 1000 + 50 * y) & (1000 + 50 * y <= high))[100:]) < 0.9
    assert model.estimate_.low < 0.3 / np.std(y) * 1.1 < model.estimate_.high
    assert np.abs(model.calibration_["stated"] - model.calibration_["observed"]).max() < 0.1


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_copies_and_named_replicates_cannot_inflate_the_estimate(jitter):
    random = np.random.default_rng(0)
    sample = np.arange(160) // 4
    X = random.normal(size=(40, 5))[sample] + jitter * random.normal(size=(160, 5))
    X[sample == 0, 0] = np.nan
    y = random.integers(2, size=40)[sample]
    assert AutoClassifier(**QUICK).fit(X, y, groups=sample if jitter else None).estimate_.value < 0.75
    if jitter:
        assert AutoClassifier(**QUICK).fit(X, y).estimate_.value > 0.85


def test_copies_and_groups_chain():
    values = np.array([[1.0], [1], [2], [3], [np.nan], [np.nan]])
    joined = folds.merge_duplicate_groups(values, np.array([0, 1, 1, 2, 3, 4]))
    assert pd.factorize(joined)[0].tolist() == [0, 0, 0, 1, 2, 2]


def test_a_rare_class_gets_a_balanced_score():
    X, _ = plane()
    model = AutoClassifier(**QUICK).fit(X, first(np.arange(300) % 10 == 0, 80))
    assert model.verdict_.balanced
    assert model.estimate_.has_rare_classes
    assert (model.estimate_.metric, model.estimate_.balanced.metric) == ("accuracy", "balanced_accuracy")
    assert model.estimate_.balanced.value < 0.65 < 0.8 < model.estimate_.value
    assert "balanced accuracy" in model.explain()[1]


def test_no_estimate_is_passed_off_for_labels_near_the_boundary():
    X, y = plane(noise=0)
    model = AutoClassifier(**QUICK).fit(X, np.where(np.abs(y) < 0.35, y > 0, np.nan))
    assert model.population_.differs
    assert not model.estimate_.holds_for_all_rows
    assert "Do not take this" in model.explain()[1]


def test_a_target_that_only_some_rows_know_is_checked_too():
    X, y = plane(150)
    model = AutoRegressor(**QUICK).fit(X, pd.DataFrame({"all": y, "some": np.where(X[:, 2] > 0.5, y, np.nan)}))
    assert model.population_.difference.columns == ("x2",)
    assert not model.estimate_.holds_for_all_rows
    assert not model.verdict_.reason


@pytest.mark.parametrize("labels", [[0], [0, 1, 0, 1, 0], [1] * 30 + [0], range(25)])
def test_labels_that_show_nothing_give_no_figures(labels):
    X, _ = plane(60)
    model = AutoClassifier(**QUICK).fit(X, [*labels, *[None] * (60 - len(labels))])
    assert model.verdict_.answer == "cannot tell"
    assert np.isnan(model.estimate_.value)
    assert model.answers_.confidence.isna().all(axis=None)
    assert "nan" not in " ".join(model.explain())


def test_too_few_numbers_give_an_unbounded_interval():
    X, y = plane(60)
    assert (AutoRegressor(**QUICK).fit(X, first(y, 8)).answers_.high["y"] == np.inf).all()


@pytest.mark.parametrize("name", ["sim_mtr", "sim_mtc", "sim_mlc", "sim_hmlc_dag"])
def test_every_kind_of_output_with_some_targets_unknown(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LABEL_PATTERNS", 3)
    table = load_dataset(name)
    unknown = np.random.default_rng(0).random(table.y.shape) < 0.1
    unknown[60:] = True
    model = AutoRegressor(**QUICK) if name == "sim_mtr" else AutoClassifier(hierarchy=table.hierarchy, **QUICK)
    model.fit(table.X, table.y.mask(unknown))
    assert model.score(table.X, table.y) > (0.4 if name == "sim_mtr" else 0.75)
    assert list(model.answers_.predicted) == list(model.estimate_.by_target) == list(table.y)
    assert model.answers_.predicted.notna().all(axis=None)
    assert "nan" not in " ".join(model.explain())
    if table.hierarchy:
        np.testing.assert_array_equal(table.hierarchy.close(model.label_distributions_), model.label_distributions_)


def test_each_target_keeps_its_own_type_and_a_lone_label_is_no_obstacle():
    X, y = plane(80)
    targets = pd.DataFrame({"side": np.where(y > 0, "up", "down"), "code": pd.array([7] + [None] * 79, "Int64")})
    predicted = AutoClassifier(**QUICK).fit(X, targets).answer(X).predicted
    assert np.mean(predicted["side"] == targets["side"]) > 0.9
    assert set(predicted["code"]) == {7}


def test_a_target_without_labels_is_refused():
    X, y = plane(30)
    with pytest.raises(InputError, match="'b' has no label"):
        AutoRegressor().fit(X, pd.DataFrame({"a": y, "b": np.nan}))


def test_too_many_scores_are_declined_at_once():
    with pytest.raises(NotApplicable, match="3,000 labelled rows for 3,000 classes"):
        AutoClassifier().fit(np.zeros((3000, 1)), np.arange(3000))


def test_many_labels_are_learnt_through_few_columns():
    X, _ = plane(150)
    labels = (X @ np.random.default_rng(1).normal(size=(4, 80)) > 0).astype(int)
    model = AutoClassifier(**QUICK).fit(sparse.csr_array(X), first(labels, 45))
    assert model.score(X, labels) > 0.88
    assert (model.candidates_["skill"] > 0.15).all()


def test_tables_past_every_limit_are_answered_in_full(monkeypatch):
    for name in ("MAX_LABELED", "MAX_UNLABELED", "BATCH_ROWS", "MAX_KERNEL_ROWS", "MAX_GRAPH_KERNEL_ROWS"):
        monkeypatch.setattr(limits, name, 30)
    monkeypatch.setattr(limits, "MAX_COMPARED_ROWS", 15)
    X, y = plane(200)
    steps = []
    model = AutoRegressor(**QUICK).fit(X, first(y, 100), progress=lambda *step: steps.append(step))
    assert np.corrcoef(model.transduction_, y)[0, 1] > 0.9
    assert [step[:2] for step in steps] == [(done + 1, len(steps)) for done in range(len(steps))]
