"""Short texts about a few topics."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table

TASKS = ("binary", "multiclass")
# Each topic has a vocabulary of this size, and one more is shared by all.
VOCABULARY_SIZE = 60
WORDS_PER_TEXT = 12
# The share of a text's words that come from its topic's vocabulary.
TOPICAL_SHARE = 0.35


class Options(Settings):
    """The numbers of texts and of topics."""

    n_rows: PositiveInt = 400
    n_topics: PositiveInt = 3
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """Draw the texts, whose class is their topic. A word is made of five random letters."""
    rng = np.random.default_rng(options.seed)
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (options.n_topics + 1, VOCABULARY_SIZE, 5))
    vocabularies = letters.view("U5")[..., 0]
    shared_vocabulary = options.n_topics

    topics = rng.integers(options.n_topics, size=options.n_rows)
    shape = (options.n_rows, WORDS_PER_TEXT)
    vocabulary_of_word = np.where(rng.random(shape) < TOPICAL_SHARE, topics[:, None], shared_vocabulary)
    words = vocabularies[vocabulary_of_word, rng.integers(VOCABULARY_SIZE, size=shape)]

    texts = [" ".join(row) for row in words]
    return Table(pd.DataFrame({"text": texts}), pd.Series(topics, dtype="category", name="topic"))
