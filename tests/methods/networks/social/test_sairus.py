import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import haversine_distances

from fewlabel import HeterogeneousNetwork, Sairus
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.data.simulators import social
from fewlabel.methods.networks.social import views as social_views
from fewlabel.methods.networks.social.fusion import fuse_by_weights
from fewlabel.methods.networks.social.sairus import JoinedViewsForest

TASK = social.load(social.Options(seed=5), None)
HIDDEN = np.arange(600) >= 200
PLACE = ("latitude", "longitude")


@pytest.fixture(scope="module")
def fitted():
    return Sairus(cv=3).fit(TASK.network, TASK.y[:200], "user")


def test_fusion_beats_each_view_and_clears_borderline_users(fitted):
    right = {views: fitted.classes_[shares.argmax(axis=1)] == TASK.y for views, shares in fitted.variants()}
    assert list(right) == ["C", "R", "S", "CR", "CS", "RS", "CRS"]
    assert right["CRS"][HIDDEN].mean() > 0.03 + max(right[view][HIDDEN].mean() for view in "CRS")
    borderline = TASK.groups["borderline"] & HIDDEN
    assert right["CRS"][borderline].mean() > 0.3 + right["C"][borderline].mean()


def test_a_variant_is_the_model_with_those_views(fitted):
    alone = Sairus("S", cv=3).fit(TASK.network, TASK.y[:200], "user")
    np.testing.assert_allclose(alone.label_distributions_[HIDDEN], dict(fitted.variants())["S"][HIDDEN])


def test_the_published_fusion_learns_too(fitted):
    model = Sairus(fusion="network", cv=2).fit(TASK.network, TASK.y[:200], "user")
    assert 0.8 < (model.transduction_ == fitted.transduction_)[HIDDEN].mean() < 1


def test_the_weighted_sum_of_two_classes_is_logistic_regression_without_negative_weights():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    x = rng.normal(size=(200, 3)) + np.outer(2 * y - 1, [0.5, 0.6, -1])
    found = fuse_by_weights(np.stack([-x / 2, x / 2], axis=1), np.arange(200), y)
    X = np.column_stack([x[:, :2], np.full(200, 2**0.5)])
    np.testing.assert_allclose(found, LogisticRegression(fit_intercept=False).fit(X, y).predict_proba(X), atol=1e-3)


def test_a_missing_view_is_neutral_whatever_the_label(fitted):
    for view, present in fitted.has_view_.items():
        assert 20 < (~present).sum() < 100
        assert not fitted.view_outputs_[view][~present].any()
    np.testing.assert_allclose(fitted.label_distributions_.sum(axis=1), 1)


def agreement_with_random_labels(view):
    """How often the input of the fusion names a labelled user's class, when the classes are coin flips."""
    y = np.random.default_rng(0).integers(2, size=100)
    model = Sairus(view, cv=2, n_estimators=10).fit(TASK.network, dict(enumerate(y)), "user")
    return (model.view_outputs_[view][:100].argmax(axis=1) == y).mean()


@pytest.mark.parametrize("view", "CRS")
def test_fusion_never_sees_in_sample_predictions(view, monkeypatch):
    assert agreement_with_random_labels(view) < 0.65
    monkeypatch.setattr(
        Sairus,
        "_out_of_fold_outputs",
        lambda self, view, X, _: self._fit_predict_view(view, X[self.labeled_], self.codes_, X),
    )
    assert agreement_with_random_labels(view) > 0.7


def network_of(**posts):
    return HeterogeneousNetwork({"user": range(5), "post": pd.DataFrame(posts)})


def test_closeness_comes_from_each_users_commonest_place():
    latitude = [9, 41, 41, 46, 3, 40, -33, None]
    longitude = [9, 17, 17, 14, 3, -4, 151, None]
    network = network_of(user=[0, 0, 0, 1, 1, 2, 3, 4], Latitude=latitude, Longitude=longitude)
    found = social_views.closeness_features(
        social_views.home_places(network, "user", PLACE), 5, np.random.RandomState(0)
    )
    d = haversine_distances(np.radians([[41, 17], [46, 14], [40, -4], [-33, 151]]))
    distinct = d[np.triu_indices(4, 1)]
    z = (d - distinct.mean()) / distinct.std()
    expected = np.where(z < 0, z / z[np.triu_indices(4, 1)].min(), 0) * (1 - np.eye(4))
    np.testing.assert_allclose(found, np.vstack([expected, np.zeros(4)]), atol=1e-6)


def test_text_is_joined_by_user_without_links_mentions_or_stop_words():
    network = network_of(
        user=[0, 0, 1, 2, 3], text=["Rain!", "wind", "the WIND, rain 42", "@rain http://wind.example", None]
    )
    rows = social_views.content_features(network, "user", "text", PLACE).toarray()
    np.testing.assert_allclose(rows, [[0.5**0.5] * 2] * 2 + [[0, 0]] * 3)


def test_views_that_the_network_lacks_are_left_out_or_refused_by_name():
    network = network_of(user=range(5), text=["sun", "sun", "ice", "ice", "ice"], latitude=1.0, longitude=2.0)
    y = ["hot", "hot", "cold", "cold", None]
    for model in (Sairus(), JoinedViewsForest()):
        assert model.fit(network, y, "user").views_ == "C"
        assert model.predict(4).item() == "cold"
    with pytest.raises(NotApplicable, match="the view R needs links between users"):
        Sairus("CR").fit(network, y, "user")
    with pytest.raises(NotApplicable, match="'warm' has 1"):
        Sairus().fit(network, [*y[:4], "warm"], "user")
    with pytest.raises(InputError, match=r"table 'post', row 1: .* is no latitude"):
        Sairus().fit(network_of(user=[0, 1], latitude=[1, 151], longitude=[2, -33]), y, "user")
    with pytest.raises(InputError, match="has the column 'latitude', but not all"):
        Sairus().fit(network_of(user=[0], latitude=[1], lon=[2]), y, "user")


def test_a_class_is_as_common_as_among_the_labels_unless_balanced():
    plain, balanced = (
        Sairus("R", cv=2, class_weight=weight).fit(TASK.network, TASK.y[:200], "user").label_distributions_[HIDDEN]
        for weight in (None, "balanced")
    )
    shares = TASK.y[:200].value_counts(normalize=True).sort_index().to_numpy()
    assert np.abs(plain.mean(axis=0) - shares).max() < 0.05 < np.abs(balanced.mean(axis=0) - shares).max()
