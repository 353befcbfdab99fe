"""A made-up social network of safe and risky users, among them safe ones who write as the risky do."""

from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.core.types.network_tasks import NodeTask

TASKS = ("node_classification",)

_WORDS = np.array(["".join(letters) for letters in product("bdfgk", "aeiou", "lmnr", "aou")])
_TOWNS = np.array([(41.1, 16.9), (46.1, 14.5), (48.9, 2.4), (52.5, 13.4), (40.4, -3.7), (59.3, 18.1)])
_TOWN_SHARES = np.array([[0.04, 0.06, 0.25, 0.25, 0.2, 0.2], [0.45, 0.3, 0.1, 0.05, 0.05, 0.05]])


class Options(Settings):
    """`borderline` is the share of safe users with risky words, and `missing` the chance that a user lacks a view."""

    n_users: Annotated[int, Field(ge=50)] = 600
    risky: Annotated[float, Field(gt=0, lt=1)] = 0.3
    borderline: Fraction = 0.2
    missing: Annotated[float, Field(ge=0, lt=1)] = 0.1
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> NodeTask:
    """Users, their posts with text and place, and who follows whom. Each view errs in its own way."""
    rng = np.random.default_rng(options.seed)
    n = options.n_users
    risky = rng.random(n) < options.risky
    borderline = ~risky & (rng.random(n) < options.borderline)
    silent, unlinked, unplaced = rng.random((3, n)) < options.missing

    authors = np.repeat(np.arange(n), 1 + rng.poisson(3, n))
    is_marked = rng.random((len(authors), 10)) < np.where(risky | borderline, 0.25, 0.05)[authors, None]
    words = rng.integers(np.where(is_marked, 0, 20), np.where(is_marked, 20, len(_WORDS)))
    towns = np.array([rng.choice(len(_TOWNS), p=_TOWN_SHARES[own]) for own in risky.astype(int)])
    places = (_TOWNS[towns] + rng.normal(0, 0.3, (n, 2)))[authors]
    places += (rng.random((len(authors), 1)) < 0.2) * rng.normal(0, 3, places.shape)  # Posts from journeys.
    places[unplaced[authors]] = np.nan
    posts = pd.DataFrame(places, columns=["latitude", "longitude"]).assign(
        user=authors, text=pd.Series(map(" ".join, _WORDS[words])).mask(silent[authors])
    )

    follower, followed = (
        rng.integers(n, size=24 * n),
        rng.choice(n, 24 * n, p=(fame := rng.gamma(0.5, size=n)) / fame.sum()),
    )
    kept = rng.random(24 * n) < np.where(risky[follower] == risky[followed], 0.6, 0.15)
    follows = pd.DataFrame({"follower": follower, "followed": followed})[
        kept & ~unlinked[follower] & ~unlinked[followed]
    ]
    network = HeterogeneousNetwork(
        {"user": range(n), "post": posts}, {"follows": follows}, ends={"follows": ["user", "user"]}
    )
    return NodeTask(network, "user", pd.Series(np.where(risky, "risky", "safe")), groups={"borderline": borderline})
