from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import kneighbors_graph

from fewlabel import homophily, morans_i
from fewlabel.core.errors import InputError
from fewlabel.core.types.places import great_circle_km, on_sphere

RING = np.roll(np.eye(6), 1, axis=1) + np.roll(np.eye(6), -1, axis=1)


def by_definition(x, W):
    z = x - x.mean()
    n = len(x)
    return n / W.sum() * sum(W[i, j] * z[i] * z[j] for i in range(n) for j in range(n)) / (z @ z)


@pytest.mark.parametrize("seed", range(3))
def test_morans_i_is_its_definition_without_loops_or_missing_values(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=12)
    W = rng.random((12, 12)) * (rng.random((12, 12)) < 0.4)
    x[0] = np.nan
    W[1] = 0
    kept = W[1:, 1:] * (1 - np.eye(11))
    assert morans_i(x, W, standardize=False, permutations=0).statistic == pytest.approx(by_definition(x[1:], kept))
    shares = kept / kept.sum(axis=1, keepdims=True).clip(1e-12)
    assert morans_i(1000 * x + 5, W, permutations=0).statistic == pytest.approx(by_definition(x[1:], shares))


def test_alternating_values_give_minus_one():
    assert morans_i([0, 1] * 3, RING).statistic == pytest.approx(-1)


@pytest.mark.parametrize(("measure", "x"), [(morans_i, [1, 2, 4, 7, 3, 0]), (homophily, list("aabbbc"))])
def test_the_permutation_test_matches_enumeration(measure, x):
    pairs = np.argwhere(RING)
    statistic = {
        morans_i: lambda v: by_definition(np.array(v), RING),
        homophily: lambda v: np.mean([v[i] == v[j] for i, j in pairs]),
    }[measure]
    everything = np.array([statistic(order) for order in permutations(x)])
    result = measure(x, RING, alternative="greater", permutations=4000)
    assert result.statistic == pytest.approx(everything[0])
    assert result.expected == pytest.approx(everything.mean())
    assert result.p_value == pytest.approx(np.mean(everything >= everything[0] - 1e-9), abs=0.015)
    assert measure(x, RING, permutations=4000).p_value == 2 * result.p_value


def test_coordinates_give_the_nearest_neighbours_on_a_plane_and_on_the_globe():
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    places = rng.uniform((-80, -180), (80, 180), (40, 2))
    for geographic, metric in ((False, "euclidean"), (True, "haversine")):
        W = kneighbors_graph(np.radians(places), 4, metric=metric).toarray()
        found = morans_i(x, coordinates=places, n_neighbors=4, geographic=geographic, permutations=0)
        assert found.statistic == pytest.approx(by_definition(x, W))
    a, b = on_sphere("places", pd.DataFrame(places[:2]))
    assert great_circle_km(np.linalg.norm(a - b)) == pytest.approx(6371 * haversine_distances(np.radians(places))[0, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"values": [1] * 6, "graph": RING}, "all values are the same"),
        ({"values": list("abcdef"), "graph": RING}, "use homophily"),
        ({"values": range(6), "graph": -RING}, "negative"),
        ({"values": range(6), "graph": np.eye(6)}, "no link joins"),
        ({"values": range(6)}, "either a graph or coordinates"),
        ({"values": range(6), "coordinates": range(6)}, "n_neighbors must be from 1 to 4"),
        ({"values": range(4), "coordinates": [0, 1, None, 3]}, "row 2 has a value but no place"),
        ({"values": range(4), "coordinates": [[120, 0]] * 4, "geographic": True, "n_neighbors": 1}, "no latitude"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        morans_i(**arguments)


@pytest.mark.parametrize("measure", [morans_i, homophily])
def test_values_weights_and_coordinates_are_matched_by_their_labels(measure):
    names = [f"r{place}" for place in range(30)]
    values = pd.Series(np.arange(30) // 10, names)
    line = pd.DataFrame({"km": np.arange(30) ** 1.1}, names)
    weights = pd.DataFrame(np.eye(30, k=1), names, names)
    shuffled = values.sample(frac=1, random_state=0)
    for name, given in [("graph", weights), ("coordinates", line)]:
        expected = measure(values.to_numpy(), **{name: given.to_numpy()}, permutations=0).statistic
        assert measure(shuffled, **{name: given.iloc[:, ::-1]}, permutations=0).statistic == pytest.approx(expected)


@pytest.mark.parametrize("names", [("longitude", "latitude"), ("LNG", "Lat"), ("homeLon", "home_lat"), ("X", "Y")])
def test_longitude_may_come_first_if_it_is_named(names):
    places = np.random.default_rng(0).uniform([5, 55], [25, 70], (20, 2))
    expected = on_sphere("", pd.DataFrame(places[:, ::-1], columns=["along", "platform"]))
    np.testing.assert_array_equal(on_sphere("", pd.DataFrame(places, columns=names)), expected)
