import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fewlabel import InputError, InverseDistance, Kriging, NetworkSeriesRegressor, NotApplicable, TimeInterpolation
from fewlabel.methods.series import network
from fewlabel.methods.series.gaps import find_gaps
from fewlabel.methods.series.kriging import JITTER, Covariance, fit_variances, time_kernels

BASELINES = [InverseDistance, TimeInterpolation, Kriging]


def field(n_times=150, n_nodes=30, seed=0):
    """A Gaussian field that is smooth in space and in time, with a level for each node."""
    rng = np.random.default_rng(seed)
    places = rng.random((n_nodes, 2))
    space = np.exp(-cdist(places, places) / 0.5)
    time = np.exp(-np.abs(np.subtract.outer(*[range(n_times)] * 2)) / 4)
    noise = rng.normal(size=(n_times, n_nodes))
    return np.linalg.cholesky(time) @ noise @ np.linalg.cholesky(space).T + rng.normal(0, 0.3, n_nodes), places


def scattered(shape, share=0.25):
    return np.random.default_rng(1).random(shape) < share


def rmse(model, truth, known):
    return np.sqrt(np.mean((model.transduction_ - truth)[~known] ** 2))


def coverage(model, truth, known):
    return ((model.lower_ <= truth) & (truth <= model.upper_))[~known].mean()


def test_kriging_equals_the_conditional_gaussian_when_all_cells_are_neighbours():
    Z, places = field(3, 6)
    Z[1, 2] = Z[0, 4] = np.nan
    space = [np.eye(6), np.exp(-cdist(places, places))]
    time = time_kernels(3)
    variances = np.arange(1, 11).reshape(2, 5)
    lags = np.abs(np.subtract.outer(range(3), range(3)))
    K = sum(variances[a, b] * np.kron(time[lags, b], space[a]) for a in range(2) for b in range(5)) + JITTER * np.eye(
        18
    )
    known = ~np.isnan(Z.ravel())
    weights = np.linalg.solve(K[np.ix_(known, known)], K[known, 8])
    mean, deviation = Covariance.of(variances, space, time).krige(Z, np.array([1]), np.array([2]))
    np.testing.assert_allclose([*mean, *deviation**2], [weights @ Z.ravel()[known], K[8, 8] - weights @ K[known, 8]])


def test_the_variances_of_a_known_mixture_are_found():
    rng = np.random.default_rng(0)
    places = np.arange(30)[:, None]
    space = [np.eye(30), np.exp(-cdist(places, places) / 4)]
    Z = rng.multivariate_normal(np.zeros(30), 0.3 * space[0] + 2 * space[1], 400)
    variances = fit_variances(Z, space, time_kernels(400)[:, :1], space[1])
    np.testing.assert_allclose(variances.ravel(), [0.3, 2], rtol=0.2)


@pytest.mark.parametrize("by", ["coordinates", "graph"])
def test_it_beats_the_baselines_and_its_intervals_hold(by):
    truth, places = field()
    layout = {by: places if by == "coordinates" else np.exp(-((cdist(places, places) / 0.2) ** 2))}
    known = scattered(truth.shape)
    Y = np.where(known, truth, np.nan)
    model = NetworkSeriesRegressor().fit(Y, **layout)
    assert rmse(model, truth, known) < 0.9 * min(
        rmse(baseline().fit(Y, **layout), truth, known) for baseline in BASELINES
    )
    assert 0.87 < coverage(model, truth, known) < 0.93
    np.testing.assert_array_equal(model.transduction_[known], truth[known])


@pytest.mark.parametrize(
    ("kind", "hole"),
    [("unobserved nodes", np.s_[:, ::4]), ("outages", np.s_[40:80, ::3]), ("empty time steps", np.s_[::5])],
)
def test_intervals_hold_in_each_kind_of_gap(kind, hole):
    truth, places = field(n_nodes=60)
    known = np.ones(truth.shape, bool)
    known[hole] = False
    model = NetworkSeriesRegressor().fit(np.where(known, truth, np.nan), places)
    assert model.blend_.index.tolist() == [kind]
    assert 0.83 < coverage(model, truth, known) < 0.96


def test_scattered_gaps_are_no_outages():
    for share in (0.05, 0.2, 0.9):
        known = scattered((500, 20), share)
        assert list(find_gaps(np.where(known, 0, np.nan), ~known)) == ["scattered cells"]


def test_no_held_out_cell_informs_its_own_estimate(monkeypatch):
    """On noise nothing can be predicted, so a cell that leaks into its own estimate shows as intervals that fail."""
    truth = np.random.default_rng(0).normal(size=(100, 20))
    known = scattered((100, 20), 0.5)
    Y = np.where(known, truth, np.nan)
    estimate = network.Estimates.__call__
    assert coverage(NetworkSeriesRegressor().fit(Y, np.arange(20)), truth, known) > 0.86
    Z = (Y - np.nanmean(Y)) / np.nanstd(Y)
    monkeypatch.setattr(network.Estimates, "__call__", lambda self, _, *cells: estimate(self, Z, *cells))
    assert coverage(NetworkSeriesRegressor().fit(Y, np.arange(20)), truth, known) < 0.5


def test_a_covariate_explains_what_the_neighbours_cannot():
    truth, places = field(60)
    covariate = np.random.default_rng(2).normal(size=truth.shape)
    known = scattered(truth.shape)
    truth += 2 * covariate
    blind, informed = (
        NetworkSeriesRegressor().fit(np.where(known, truth, np.nan), places, covariates=covariates)
        for covariates in (None, covariate)
    )
    assert rmse(informed, truth, known) < 0.4 * rmse(blind, truth, known)


def test_frames_are_matched_by_name_and_date():
    truth, places = field(40, 8)
    Y = np.where(scattered(truth.shape, 0.5), truth, np.nan)
    Y[10:13] = np.nan
    names = list("abcdefgh")
    expected = TimeInterpolation().fit(Y, places).transduction_
    frame = pd.DataFrame(Y, pd.date_range("2020-01-01", periods=40), names).drop(pd.date_range("2020-01-11", periods=3))
    shuffled = frame.sample(frac=1, random_state=0)
    coordinates = pd.DataFrame(places, names)[::-1]
    filled = TimeInterpolation().fit(shuffled, coordinates).transduction_
    np.testing.assert_allclose(filled.loc[frame.index], np.delete(expected, [10, 11, 12], axis=0))
    by_name, by_position = (InverseDistance().fit(frame, points).transduction_ for points in (coordinates, places))
    pd.testing.assert_frame_equal(by_name, by_position)


@pytest.mark.parametrize("method", [*BASELINES, NetworkSeriesRegressor])
@pytest.mark.parametrize("shape", [(1, 60), (60, 1), (12, 5)])
def test_degenerate_tables_are_filled(method, shape):
    known = scattered(shape, 0.6)
    n = shape[1]
    for layout in ({"coordinates": np.zeros((n, 2))}, {"graph": np.zeros((n, n))}):
        Y = np.where(known, np.random.default_rng(0).normal(size=shape), np.nan)
        assert np.isfinite(method().fit(Y, **layout).transduction_).all()
    np.testing.assert_allclose(method().fit(np.where(known, 7.0, np.nan), np.arange(n)).transduction_, 7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coordinates": None}, "coordinates, a graph"),
        ({"coordinates": [0, 1, 2]}, "2 nodes, a column each, but coordinates has 3"),
        ({"coordinates": [0, np.nan]}, "node 1 has no place"),
        ({"Y": [[np.nan, np.nan]]}, "no known cell"),
        ({"Y": [[1, np.inf]]}, "infinity"),
        ({"Y": [["a", 1]]}, "must hold numbers"),
        ({"Y": pd.DataFrame({"a": [1], "b": [2]}), "coordinates": pd.Series({"a": 0, "c": 1})}, "no row named 'b'"),
        ({"covariates": np.ones((3, 2))}, "covariates must be 1 times × 2 nodes"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        InverseDistance().fit(**{"Y": [[1, np.nan]], "coordinates": [0, 1], **arguments})


def test_too_few_cells_and_too_many_nodes_are_declined():
    with pytest.raises(NotApplicable, match="20 are needed"):
        NetworkSeriesRegressor().fit([[1, np.nan]], [0, 1])
    with pytest.raises(NotApplicable, match="10,000 nodes"):
        NetworkSeriesRegressor().fit(np.ones((2, 10_000)), np.arange(10_000))
