"""Sinanet: microblog users, the topics of their posts, and the forum that each belongs to."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import read_numbers
from fewlabel.data.links import adjacency

TASKS = ("multiclass",)


class Options(Settings):
    """The three files of Sinanet.

    `topics` has a line a user. `edges` counts users from 1, and so do the lines of `classes`, padded with 0.
    """

    topics: File
    edges: File
    classes: File


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network. `X` holds each topic's share of a user's posts, and the class is the forum."""
    X = pd.DataFrame(read_numbers(options.topics, float)).add_prefix("topic ")

    forum_members = read_numbers(options.classes, int)
    codes = np.full(len(X), -1)
    for forum, users in enumerate(forum_members):
        codes[users[users > 0] - 1] = forum
    y = pd.Series(pd.Categorical.from_codes(codes, range(len(forum_members))), name="forum")

    edges = read_numbers(options.edges, int) - 1
    return Table(X, y, graph=adjacency(edges, len(X)))
