"""Films, viewers and their ratings, where a film's audience tells more than its own row."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.database import Database
from fewlabel.core.types.table import Table
from fewlabel.data.linked import to_examples

TASKS = ("binary", "regression")


class Options(Settings):
    """The sizes of the three tables."""

    n_films: Annotated[int, Field(ge=2)] = 300
    n_users: Annotated[int, Field(ge=2)] = 200
    n_ratings: PositiveInt = 2000
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> Table:
    """Draw the database, with the films as the rows to predict.

    A film is for the young or the old, and draws users of about its audience's age, who rate it higher. The target is
    that class, or for regression that age. A film's own `minutes` tell it weakly, and its `budget` not at all.
    """
    rng = np.random.default_rng(options.seed)
    n_films = options.n_films
    n_users = options.n_users

    is_for_old = rng.random(n_films) < 0.5
    audience_age = rng.normal(np.where(is_for_old, 50, 30), 4)
    user_age = np.sort(rng.integers(15, 70, n_users))

    # Each rating picks a film by its popularity, and then a user of about its audience's age.
    popularity = rng.gamma(2, size=n_films)
    film = rng.choice(n_films, options.n_ratings, p=popularity / popularity.sum())
    user = np.searchsorted(user_age, rng.normal(audience_age[film], 15)).clip(max=n_users - 1)
    age_gap = abs(user_age[user] - audience_age[film])
    stars = np.round(rng.normal(4.5 - age_gap / 10, 1)).clip(1, 5)

    films = {
        "id": np.arange(n_films),
        "minutes": rng.normal(90 + audience_age / 2, 15).round(),
        "budget": rng.lognormal(2, 1, n_films).round(1),
        "audience": audience_age if task == "regression" else np.where(is_for_old, "old", "young"),
    }
    users = {"id": np.arange(n_users), "age": user_age, "region": rng.choice(["north", "south", "west"], n_users)}
    ratings = {"film": film, "user": user, "stars": stars}

    database = Database(
        {"films": pd.DataFrame(films), "users": pd.DataFrame(users), "ratings": pd.DataFrame(ratings)},
        {"ratings.film": "films", "ratings.user": "users"},
    )
    return to_examples(database, "films.audience", task)
