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

# Made-up words, of which the first few are typical of risky users.
_WORDS = np.array(["".join(letters) for letters in product("bdfgk", "aeiou", "lmnr", "aou")])
_N_RISKY_WORDS = 20
_WORDS_PER_POST = 10
# Each town's latitude and longitude, and the shares of the safe and of the risky users who live in each.
_TOWNS = np.array([(41.1, 16.9), (46.1, 14.5), (48.9, 2.4), (52.5, 13.4), (40.4, -3.7), (59.3, 18.1)])
_TOWN_SHARES = np.array([[0.04, 0.06, 0.25, 0.25, 0.2, 0.2], [0.45, 0.3, 0.1, 0.05, 0.05, 0.05]])


class Options(Settings):
    """The parameters of the simulated network.

    `risky` is the share of risky users, and `borderline` the share of safe users with risky words. `missing` is the
    chance that a user lacks text, and likewise links or a place.
    """

    n_users: Annotated[int, Field(ge=50)] = 600
    risky: Annotated[float, Field(gt=0, lt=1)] = 0.3
    borderline: Fraction = 0.2
    missing: Annotated[float, Field(ge=0, lt=1)] = 0.1
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> NodeTask:
    """Draw users, their posts with text and place, and who follows whom. Each of the three misleads in its own way."""
    rng = np.random.default_rng(options.seed)
    n_users = options.n_users
    is_risky = rng.random(n_users) < options.risky
    is_borderline = ~is_risky & (rng.random(n_users) < options.borderline)
    lacks_text, lacks_links, lacks_place = rng.random((3, n_users)) < options.missing

    authors = np.repeat(np.arange(n_users), 1 + rng.poisson(3, n_users))
    texts = _draw_texts((is_risky | is_borderline)[authors], rng)
    places = _draw_places(is_risky, authors, rng)
    places[lacks_place[authors]] = np.nan
    posts = pd.DataFrame(places, columns=["latitude", "longitude"])
    posts = posts.assign(user=authors, text=texts.mask(lacks_text[authors]))

    follows = _draw_follows(is_risky, lacks_links, rng)
    network = HeterogeneousNetwork(
        {"user": range(n_users), "post": posts}, {"follows": follows}, ends={"follows": ["user", "user"]}
    )
    y = pd.Series(np.where(is_risky, "risky", "safe"))
    return NodeTask(network, "user", y, groups={"borderline": is_borderline})


def _draw_texts(sounds_risky: np.ndarray, rng: np.random.Generator) -> pd.Series:
    """Draw the text of each post. Where it `sounds_risky`, risky words are five times as common."""
    risky_word_share = np.where(sounds_risky, 0.25, 0.05)
    is_risky_word = rng.random((len(sounds_risky), _WORDS_PER_POST)) < risky_word_share[:, None]
    low = np.where(is_risky_word, 0, _N_RISKY_WORDS)
    high = np.where(is_risky_word, _N_RISKY_WORDS, len(_WORDS))
    return pd.Series([" ".join(words) for words in _WORDS[rng.integers(low, high)]])


def _draw_places(is_risky: np.ndarray, authors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw the latitude and longitude of each post: its author's home near a town, or a place on a journey."""
    towns = np.array([rng.choice(len(_TOWNS), p=shares) for shares in _TOWN_SHARES[is_risky.astype(int)]])
    homes = _TOWNS[towns] + rng.normal(0, 0.3, (len(towns), 2))

    is_on_journey = rng.random((len(authors), 1)) < 0.2
    journeys = rng.normal(0, 3, (len(authors), 2))
    return homes[authors] + np.where(is_on_journey, journeys, 0)


def _draw_follows(is_risky: np.ndarray, lacks_links: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Draw who follows whom. Users meet the popular ones most, and follow those of their own class more readily."""
    n_users = len(is_risky)
    n_meetings = 24 * n_users
    follower = rng.integers(n_users, size=n_meetings)
    popularity = rng.gamma(0.5, size=n_users)
    followed = rng.choice(n_users, n_meetings, p=popularity / popularity.sum())

    chance = np.where(is_risky[follower] == is_risky[followed], 0.6, 0.15)
    is_link = (rng.random(n_meetings) < chance) & ~lacks_links[follower] & ~lacks_links[followed]
    return pd.DataFrame({"follower": follower, "followed": followed})[is_link]
