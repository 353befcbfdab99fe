"""Short texts about a few topics."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table

TASKS = ("binary", "multiclass")
N_WORDS = 60  # of each topic, and shared by all
TEXT_WORDS = 12
TOPICAL = 0.35


class Options(Settings):
    """`n_rows` texts about `n_topics`."""

    n_rows: PositiveInt = 400
    n_topics: PositiveInt = 3
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """A word is one of the text's topic or a shared one, and is made of random letters."""
    rng = np.random.default_rng(options.seed)
    words = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (options.n_topics + 1, N_WORDS, 5)).view("U5")[..., 0]
    topics, shape = rng.integers(options.n_topics, size=options.n_rows), (options.n_rows, TEXT_WORDS)
    drawn = words[np.where(rng.random(shape) < TOPICAL, topics[:, None], -1), rng.integers(N_WORDS, size=shape)]
    return Table(pd.DataFrame({"text": list(map(" ".join, drawn))}), pd.Series(topics, dtype="category", name="topic"))
