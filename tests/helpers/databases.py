"""Small databases for the tests."""

import numpy as np
import pandas as pd

from fewlabel import Database

FILM_KEYS = {"ratings.film": "films", "ratings.user": "users"}


def film_tables():
    """Film 3 has no rating. Film 1 has the raters 10 and 20, whose ratings are {1} and {3, 5}."""
    return {
        "films": pd.DataFrame({"id": [1, 2, 3], "minutes": [90, 120, 100], "genre": ["drama", "cartoon", None]}),
        "users": pd.DataFrame({"id": [10, 20], "age": [30, 50], "region": ["north", "south"]}),
        "ratings": pd.DataFrame({"film": [1, 1, 2], "user": [10, 20, 20], "stars": [1, 3, 5]}),
    }


def films(**changes):
    return Database(film_tables() | changes, FILM_KEYS)


def tangled(seed, n=12):
    """Cycles, a table that refers to itself, a one-to-one table, an empty one, and gaps in keys and values."""
    rng = np.random.default_rng(seed)

    def draw(options, size):
        return pd.Series(rng.choice(options, size)).mask(rng.random(size) < 0.15)

    def table(size, **parents):
        columns = {"id": rng.permutation(size), "x": draw(np.arange(-9, 9) / 10, size), "c": draw(list("pqr"), size)}
        return pd.DataFrame(columns | {name: draw(np.arange(count), size) for name, count in parents.items()})

    tables = {
        "a": table(n, boss=n, favourite=5).assign(label=rng.choice(["yes", "no"], n)),
        "b": table(5),
        "ab": table(2 * n, a=n, b=5),
        "extra": table(n - 3),
        "empty": table(0, a=n),
    }
    keys = {"a.boss": "a", "a.favourite": "b", "ab.a": "a", "ab.b": "b", "extra.id": "a.id", "empty.a": "a"}
    return Database(tables, keys, dict.fromkeys(tables, "id"))
