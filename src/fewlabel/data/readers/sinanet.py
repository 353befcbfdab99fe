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
    """`topics` has a line a user. `edges` counts users from 1, and so do the lines of `classes`, padded with 0."""

    topics: File
    edges: File
    classes: File


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """`X` holds each topic's share."""
    X = pd.DataFrame(read_numbers(options.topics, float)).add_prefix("topic ")
    y = np.full(len(X), -1)
    members = read_numbers(options.classes, int)
    for code, users in enumerate(members):
        y[users[users > 0] - 1] = code
    classes = pd.Series(pd.Categorical.from_codes(y, range(len(members))), name="forum")
    return Table(X, classes, graph=adjacency(read_numbers(options.edges, int) - 1, len(X)))
