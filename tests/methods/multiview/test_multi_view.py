import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

from contract import ClassifierContract, RegressorContract, keep_first
from fewlabel import (
    AutoRegressor,
    Candidate,
    InputError,
    MoleculeEncoder,
    MultiViewClassifier,
    MultiViewRegressor,
    NotApplicable,
    SeriesEncoder,
    StackedRegressor,
    TableEncoder,
    TextEncoder,
    query,
)


class TestClassifier(ClassifierContract):
    estimator = MultiViewClassifier()


class TestRegressor(RegressorContract):
    estimator = MultiViewRegressor()


def chains(seed=0):
    """Molecules, and their numbers of carbons. Long chains of one family all have the same fingerprint."""
    pairs = [(f"{end}{'C' * n}", n) for end in ("O", "N", "Cl") for n in range(8, 38)]
    return pd.DataFrame(pairs, columns=["smiles", "carbons"]).sample(frac=1, random_state=seed, ignore_index=True)


def steady_waves(n_series=90):
    """Series that differ in nothing that matters but their level and their length."""
    rng = np.random.default_rng(0)
    levels, lengths = rng.normal(size=n_series), rng.integers(40, 120, n_series)
    series = [
        level + np.sin(np.arange(length) + rng.uniform(0, 6)) for level, length in zip(levels, lengths, strict=True)
    ]
    return series, {"level": levels, "length": lengths + 0.5}


def unexplained(predicted, truth):
    return np.mean((predicted - truth) ** 2) / np.var(truth)


def test_named_sets_of_columns_get_their_weights_for_each_target():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 3)), columns=["ph", "rain", "wind"]).assign(soil=rng.choice(["a", "b"], 120))
    y = pd.DataFrame(
        {"crop": keep_first(X["ph"] + 2 * (X["soil"] == "a"), 50), "mould": keep_first(X["wind"] ** 2, 60)}
    )
    weights = MultiViewRegressor({"ground": ["soil", "ph"], "water": ["rain"]}).fit(X, y).weights_
    assert weights.idxmax().to_dict() == {"crop": "ground", "mould": "other columns"}
    np.testing.assert_allclose(weights.sum(), 1)


@pytest.mark.parametrize(
    ("feature_sets", "message"),
    [
        ({"a": ["carbon"]}, "carbons"),
        ({"a": ["smiles"]}, "feature sets of its own"),
        ({"a": "carbons"}, "feature_sets"),
    ],
)
def test_a_wrong_feature_set_is_named(feature_sets, message):
    with pytest.raises(InputError, match=message):
        MultiViewRegressor(feature_sets).fit(chains(), np.linspace(0, 1, 90))


def test_too_many_labels_are_refused_before_any_encoding():
    never = FunctionTransformer(lambda _: pytest.fail("the rows were encoded"))
    with pytest.raises(NotApplicable, match=r"5,001 labelled rows.*at most 5,000"):
        MultiViewRegressor(encoder=never).fit(np.zeros((6000, 1)), keep_first(np.arange(6000), 5001))


def test_the_standard_deviation_gives_intervals_that_hold():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 2))
    y = 100 * (np.sin(X[:, 0]) + rng.normal(0, 0.3, 2000))
    mean, deviation = MultiViewRegressor().fit(X, keep_first(y, 150)).predict(X[150:], return_std=True)
    assert np.mean(np.abs(y[150:] - mean) < 1.645 * deviation) == pytest.approx(0.9, abs=0.05)


def test_extrapolation_can_be_bounded():
    X = np.linspace(0, 10, 30)[:, None]
    assert MultiViewRegressor().fit(X, X[:, 0]).predict([[14]])[0] > 13
    assert MultiViewRegressor(max_extrapolation=0.1).fit(X, X[:, 0]).predict([[14]])[0] == pytest.approx(11)


def test_a_label_set_with_gaps_is_learnt_and_its_labels_are_kept():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    truth = (X > 0).astype(float)
    y = np.where(rng.random(X.shape) < 0.3, truth, np.nan)
    filled = MultiViewClassifier().fit(X, y).transduction_
    assert (filled == truth)[~np.isnan(y)].all()
    assert np.mean(filled == truth) > 0.9


def test_each_type_of_column_gives_its_feature_sets():
    table = chains()
    table["remark"] = [f"the sample number {row} was kept in a cold room" for row in range(90)]
    table["signal"] = pd.Series(steady_waves()[0])
    model = MultiViewRegressor(encoder=TableEncoder(text=TextEncoder("ngrams"))).fit(table, np.linspace(0, 1, 90))
    of_series = ["embedding", "convolutions", "summaries", "values", "slopes", "length"]
    expected = ["columns", "smiles: fingerprint", "smiles: descriptors", "remark: n-grams"]
    assert model.weights_.index.tolist() == expected + [f"signal: {name}" for name in of_series]


@pytest.mark.parametrize("learner", [MultiViewRegressor, AutoRegressor])
def test_descriptors_give_what_fingerprints_cannot(learner):
    table = chains()
    assert len(np.unique(MoleculeEncoder().transform(table["smiles"]), axis=0)) == 3
    model = learner().fit(table[["smiles"]], keep_first(table["carbons"], 30))
    assert unexplained(model.predict(table[["smiles"]][30:]), table["carbons"][30:]) < 0.02


@pytest.mark.parametrize("target", ["level", "length"])
def test_the_automatic_learner_and_its_twin_see_the_level_and_the_length_of_series(target):
    series, targets = steady_waves()
    model = StackedRegressor(encoder=SeriesEncoder(256)).fit(series, keep_first(targets[target], 30))
    assert model.blend_.index[0] == "multi-view process"
    for predict in model.predict, model.predict_supervised:
        assert unexplained(predict(series[30:]), targets[target][30:]) < 0.05


def test_one_extreme_series_is_extrapolated_unless_the_target_is_learnt_as_its_logarithm():
    series, targets = steady_waves(40)
    extreme = [series[0] - targets["level"][0] + 5]
    highest = targets["level"].max()
    learner = StackedRegressor(encoder=SeriesEncoder(256))
    assert learner.fit(series, targets["level"]).predict(extreme)[0] > highest + 1
    assert learner.fit(series, np.exp(2 * targets["level"])).predict(extreme)[0] < 2 * np.exp(2 * highest)


# In a stack, a labelled series like this costs the process its weight, and the embedding's candidates take over.
@pytest.mark.parametrize(
    ("learner", "spoilt"), [(MultiViewRegressor, 0), (MultiViewRegressor, 50), (StackedRegressor, 50)]
)
def test_a_wild_value_in_one_series_gives_no_wild_number_and_spares_the_others(learner, spoilt):
    series, targets = steady_waves()
    series[spoilt][5] = 1e7
    level = targets["level"]
    predicted = learner(encoder=SeriesEncoder(256)).fit(series, keep_first(level, 30)).transduction_
    assert np.abs(predicted).max() < 5 * np.ptp(level)
    assert unexplained(predicted[51:], level[51:]) < 0.05


def test_plain_tables_go_without_the_candidate_unless_it_is_given():
    X = np.random.default_rng(0).normal(size=(40, 40))
    assert "multi-view process" not in [member.name for member in StackedRegressor().fit(X, X[:, 0]).stack_.members]
    directions = X / np.linalg.norm(X, axis=1, keepdims=True)
    given = StackedRegressor([Candidate("process", MultiViewRegressor())]).fit(directions, X[:, 0])
    assert given.score(directions, X[:, 0]) > 0.5


def test_a_query_asks_for_the_molecule_that_only_descriptors_tell_from_the_labelled_ones():
    carbons = np.array([*range(8, 20), *range(8, 20), 60])
    molecules = pd.DataFrame({"smiles": ["O" + "C" * n for n in carbons]})
    y = keep_first(np.sqrt(carbons), 12)
    assert query(molecules, y, 1, "variance", random_state=0).tolist() == [24]
    assert len(set(query(molecules, y, 5, "diverse", random_state=0)) - set(range(12))) == 5
