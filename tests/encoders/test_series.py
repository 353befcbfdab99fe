import pickle

import numpy as np
import pytest
from scipy.ndimage import uniform_filter1d
from sklearn.preprocessing import normalize

from fewlabel import InputError, SeriesEncoder
from fewlabel.core.types.series import check_series
from fewlabel.encoders import series as module
from fewlabel.encoders.series_convolutions import KERNELS_A_BANK, Convolutions


def walks(n=30, n_channels=2, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n_channels, length)).cumsum(axis=1) for length in rng.integers(1, 200, n)]


def plain_features(convolutions, case):
    features = []
    for bank, (channels, signs, dilation, of_slope, padded, kernels) in enumerate(
        zip(*convolutions.banks, strict=True)
    ):
        signal = signs @ case[channels]
        if of_slope:
            signal = uniform_filter1d(np.diff(signal, prepend=signal[0]), dilation, mode="constant")
        else:
            signal = uniform_filter1d(signal, dilation, mode="nearest")
        if padded or len(signal) <= 8 * dilation:
            signal = np.pad(signal, 4 * dilation)
        for k in range(KERNELS_A_BANK):
            weights, taps = kernels[:, k], np.zeros(8 * dilation + 1)
            taps[::dilation] = np.insert(weights, 4, -weights.sum())
            assert sorted(taps[::dilation]) == [-1] * 6 + [2] * 3
            responses = np.correlate(signal, taps)[:: max(dilation // 3, 1)]
            features.append(np.mean(responses > convolutions.thresholds[bank, k]))
    return features


@pytest.mark.parametrize("n_channels", [1, 5])
def test_the_convolutions_equal_plain_ones(n_channels):
    cases = walks(8, n_channels)
    convolutions = Convolutions(check_series(cases), 512, np.random.default_rng(0))
    expected = [plain_features(convolutions, case) for case in cases]
    assert convolutions.banks.dilations.max() >= 6
    assert np.mean(~np.isclose(convolutions(check_series(cases)), expected)) < 1e-3


def test_thresholds_are_spread_evenly_over_the_responses():
    X = np.random.default_rng(0).normal(size=(20, 500))
    shares = SeriesEncoder(1024, n_components=None).fit_transform(X).mean(axis=0)
    np.testing.assert_allclose(np.quantile(shares, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.05)


def test_a_series_is_encoded_alike_in_any_company_and_after_pickling(monkeypatch):
    cases, encoder = walks(), SeriesEncoder(256)
    rows = encoder.fit_transform(cases)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1)
    unpickled = pickle.loads(pickle.dumps(encoder))
    np.testing.assert_array_equal(np.vstack([unpickled.transform([case]) for case in cases]), rows)
    monkeypatch.setattr(module, "MAX_FITTED", 7)
    np.testing.assert_array_equal(encoder.transform(cases), rows)
    assert SeriesEncoder(256).fit_transform(cases).shape == rows.shape


def test_the_projection_equals_the_product_of_matrices():
    cases = walks()
    encoder = SeriesEncoder(256).fit(cases)
    features = SeriesEncoder(256, n_components=None).fit_transform(cases)
    features = encoder.pooling_(features, np.array([np.shape(case)[-1] for case in cases]))
    expected = normalize((features - encoder.mean_).astype(float) @ encoder.projection_)
    np.testing.assert_allclose(encoder.transform(cases), expected, atol=1e-5)


def test_after_a_fit_the_channels_tell_the_axes():
    encoder = SeriesEncoder(64).fit(walks(5, 3))
    assert encoder.transform(np.ones((1, 3, 2))).shape == (1, 64)
    with pytest.raises(InputError, match="3 channels at fit, and now have 9; if time comes before"):
        encoder.transform(np.ones((1, 9, 3)))


def test_the_units_of_a_channel_do_not_matter():
    cases = walks()
    rescaled = [case * [[1e-9], [1e4]] + [[0], [1e9]] for case in cases]
    features, others = (SeriesEncoder(256, n_components=None).fit_transform(X) for X in (cases, rescaled))
    assert np.mean(features != others) < 1e-3


@pytest.mark.parametrize("X", [[[1.0]], np.ones((5, 20)), [[1, 2, 3], [1, 2, 3]], [[0, 1e30, 0], [1, 2, 3], [3, 1]]])
def test_degenerate_series_give_finite_rows(X):
    assert np.isfinite(SeriesEncoder(64).fit_transform(X)).all()


def test_an_empty_series_gives_zeros_and_other_channels_are_refused():
    encoder = SeriesEncoder(64)
    assert (np.abs(encoder.fit_transform([None, *walks(5)])).sum(axis=1) > 0).tolist() == [False] + [True] * 5
    assert not encoder.transform([None]).any()
    with pytest.raises(InputError, match="2 channels at fit, and now have 3"):
        encoder.transform(walks(2, 3))
