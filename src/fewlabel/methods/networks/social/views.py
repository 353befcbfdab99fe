"""Describe each user of a social network three times: by what they write, whom they are linked to, and where."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewlabel.core.errors import InputError
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.core.types.places import great_circle_km, on_sphere
from fewlabel.methods.networks.nodes.features import attribute_matrix

LANDMARKS = 1000
_LINK_OR_MENTION = re.compile(r"https?://\S+|www\.\S+|@\w+")


def content(network: HeterogeneousNetwork, users: str, text: str, coordinates: Sequence[str]) -> Any:
    """TF-IDF of each user's texts, beside their own attributes. A user who has neither gets a row of zeros."""
    own = network.nodes[users].attributes
    blocks = [attribute_matrix(network.without_attributes(users, _find(own, [text, *coordinates])), users)]
    documents = np.full(len(own), "", object)
    for _, owners, cells in _owned(network, users, [text]):
        joined = cells.iloc[:, 0].astype(str).groupby(owners).agg(" ".join)
        documents[joined.index] += " " + joined.to_numpy(object)
    vectorizer = TfidfVectorizer(stop_words="english", token_pattern=r"\b[^\W\d_]{2,}\b", sublinear_tf=True)
    documents = np.array([_LINK_OR_MENTION.sub(" ", document) for document in documents], object)
    if any(map(vectorizer.build_analyzer(), documents)):
        blocks.append(vectorizer.fit_transform(documents))
    return sparse.hstack(blocks, format="csr")


def relationships(network: HeterogeneousNetwork, users: str) -> Any:
    """Each user's links to other users and from them, at length 1."""
    among = [links.matrix for links in network.links.values() if links.source == links.target == users]
    blocks = [side for matrix in among for side in (matrix, matrix.T)]
    return normalize(sparse.hstack([*blocks, sparse.csr_array((len(network.nodes[users]), 1))], format="csr"))


def homes(network: HeterogeneousNetwork, users: str, coordinates: Sequence[str]) -> pd.DataFrame:
    """Each located user's commonest place, as a unit vector; of equally common ones, the first."""
    parts = [
        pd.DataFrame(on_sphere(f"table {table!r}", cells), columns=list("xyz")).assign(user=owners)
        for table, owners, cells in _owned(network, users, coordinates)
    ]
    if not parts:
        return pd.DataFrame(columns=list("xyz"))
    counts = pd.concat(parts).groupby(["user", *"xyz"], sort=False).size()
    commonest = counts.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("user")
    return commonest.set_index("user").sort_index()[list("xyz")]


def closeness(places: pd.DataFrame, n_users: int, rng: np.random.RandomState) -> np.ndarray:
    """max(0, (mean − d) / (mean − least)) for the distance d from each user to up to 1,000 located users.

    A user is not close to themselves. All is zero unless the distances differ.
    """
    chosen = np.sort(rng.permutation(len(places))[:LANDMARKS])
    close = np.zeros((n_users, max(len(chosen), 1)), np.float32)
    if len(places) > 2:
        d = great_circle_km(cdist(places, places.iloc[chosen]))
        d[chosen, np.arange(len(chosen))] = np.nan
        mean, least = np.nanmean(d), np.nanmin(d)
        if mean - least > 1e-6:
            close[places.index] = np.fmax((mean - d) / (mean - least), 0)
    return close


def embed(rows: Any, present: np.ndarray, n_components: int, rng: np.random.RandomState) -> np.ndarray:
    """The leading singular directions of the rows that are `present`, centred, at one scale. Others get NaN."""
    U, lengths, _ = randomized_svd(rows[present], min(n_components, present.sum(), rows.shape[1]), random_state=rng)
    points = (U * lengths)[:, lengths > 1e-6 * lengths[0]]
    points -= points.mean(axis=0)
    embedding = np.full((len(present), points.shape[1]), np.nan)
    embedding[present] = points / max(points.std(), 1e-12)
    return embedding


def _owned(
    network: HeterogeneousNetwork, users: str, names: Sequence[str]
) -> Iterator[tuple[str, np.ndarray, pd.DataFrame]]:
    """These columns in the users' table and in those linked to it: the table, the user of each row, and the rows."""
    steps = [step for step in network.steps() if step.end == users != step.start]
    sources = [(users, sparse.eye_array(len(network.nodes[users]))), *((s.start, network.matrix(s)) for s in steps)]
    for table, owners in sources:
        attributes = network.nodes[table].attributes
        columns = _find(attributes, names)
        if 0 < len(columns) < len(names):
            raise InputError(f"table {table!r} has the column {columns[0]!r}, but not all of {', '.join(names)}")
        if columns:
            rows, owner = owners.nonzero()
            cells = attributes[columns].iloc[rows].infer_objects()
            if (complete := cells.notna().all(axis=1).to_numpy()).any():
                yield table, owner[complete], cells[complete]


def _find(frame: pd.DataFrame, names: Sequence[str]) -> list[Any]:
    folded = {str(column).casefold(): column for column in frame.columns}
    return [folded[name.casefold()] for name in names if name.casefold() in folded]
