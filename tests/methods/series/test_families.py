"""Every family, and `query`, learns from series by way of the encoder."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import fewlabel as fl
from fewlabel.core.types.series import as_column

RNG = np.random.default_rng(0)
SPEEDS = np.tile([0.3, 0.8], 40) + RNG.uniform(0, 0.1, 80)
CASES = [np.sin(speed * np.arange(RNG.integers(40, 60)) + RNG.uniform(0, 6, (2, 1))) for speed in SPEEDS]
CASES[0][0, 5:8] = np.nan
FRAME = as_column(CASES).to_frame()
SMALL = fl.SeriesEncoder(256, n_components=8)


def first(values):
    return np.where(np.arange(80) < 16, values, np.nan)


@pytest.mark.parametrize(
    "model",
    [
        fl.PCTForestClassifier(0.5, n_estimators=20),
        fl.SelfTrainingClassifier(),
        fl.GaussianMixtureClassifier(),
        fl.ClusterThenLabel(),
        fl.S3VM(),
        fl.PoissonLearning(),
        fl.DeepClassifier(steps=60),
        fl.EmbeddingClassifier(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_classes(model):
    assert make_pipeline(SMALL, model).fit(CASES, first(SPEEDS > 0.5)).score(CASES, SPEEDS > 0.5) > 0.9


@pytest.mark.parametrize(
    "model",
    [fl.PCTForestRegressor(0.5, n_estimators=20), fl.SelfTrainingRegressor(n_estimators=10), fl.HarmonicRegressor()],
    ids=lambda model: type(model).__name__,
)
def test_numbers_from_a_column_of_series(model):
    assert model.fit(FRAME, first(SPEEDS)).score(FRAME, SPEEDS) > 0.7


@pytest.mark.parametrize(
    "X", [CASES, np.array([case[:, :40] for case in CASES]), np.array([case[1, :40] for case in CASES])]
)
def test_the_automatic_learners_and_query_take_series_as_they_are(X):
    options = {"encoder": SMALL, "n_folds": 3, "n_estimators": 5}
    assert fl.AutoClassifier(**options).fit(X, first(SPEEDS > 0.5)).score(X, SPEEDS > 0.5) > 0.9
    assert fl.AutoRegressor(**options).fit(X, first(SPEEDS)).score(X, SPEEDS) > 0.8
    for y in (first(SPEEDS > 0.5), first(SPEEDS)):
        assert len({row for row in fl.query(X, y, 4, encoder=SMALL) if row >= 16}) == 4


@pytest.mark.parametrize(
    "model",
    [
        fl.PoissonLearning(),
        fl.HarmonicFunction(),
        fl.KNeighborsClassifier(),
        fl.DTWSelfTraining(),
        fl.EmbeddingClassifier(encoder=SMALL),
        fl.AutoClassifier(encoder=SMALL, n_folds=3, n_estimators=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_fitted_series_gets_the_same_probabilities_alone_as_in_a_batch(model):
    model.fit(FRAME, first(SPEEDS > 0.5))
    rows = range(10, 22)
    alone = np.vstack([model.predict_proba(FRAME.iloc[[row]]) for row in rows])
    np.testing.assert_allclose(alone, model.predict_proba(FRAME)[rows], atol=1e-6)
