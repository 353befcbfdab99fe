"""Sinanet: microblog users, the topics of their posts, and the forum that each belongs to."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File
from fewlabel.data.links import adjacency

TASKS = ("multiclass",)


class Options(Settings):
    """`topics` has a line a user. `edges` counts users from 1, and so do the lines of `classes`, padded with 0."""

    topics: File
    edges: File
    classes: File


def load(options: Options, task: str | None) -> Table:
    """`X` holds each topic's share."""
    X = pd.DataFrame(np.loadtxt(options.topics.open())).add_prefix("topic ")
    y = np.full(len(X), -1)
    members = np.loadtxt(options.classes.open(), int)
    for code, users in enumerate(members):
        y[users[users > 0] - 1] = code
    classes = pd.Series(pd.Categorical.from_codes(y, range(len(members))), name="forum")
    return Table(X, classes, graph=adjacency(np.loadtxt(options.edges.open(), int) - 1, len(X)))
