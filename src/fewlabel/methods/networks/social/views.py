"""SAIRUS's three views, or feature sets, of a user: what they write, whom they are linked to, and where they are."""

import re
from collections.abc import Hashable, Iterator, Sequence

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
from fewlabel.core.typing import Matrix
from fewlabel.methods.networks.nodes.features import attribute_matrix

# Closeness is measured to at most this many users, so that memory does not grow with the square of the users.
MAX_LANDMARKS = 1000
# Distances that differ by less, in kilometres, count as equal.
_DISTANCE_TOLERANCE = 1e-6
# A singular value below this share of the largest is rounding error.
_RANK_TOLERANCE = 1e-6

_LINK_OR_MENTION = re.compile(r"https?://\S+|www\.\S+|@\w+")
_WORD_OF_LETTERS = r"\b[^\W\d_]{2,}\b"
_AXES = ["x", "y", "z"]


def content_features(
    network: HeterogeneousNetwork, user_type: str, text: str, coordinates: Sequence[str]
) -> sparse.csr_array:
    """Return each user's attributes, beside the TF-IDF of their texts. A user who has neither gets a row of zeros.

    `text` and `coordinates` name columns, which do not count as attributes.
    """
    attributes = network.nodes[user_type].attributes
    excluded = _find_columns(attributes, [text, *coordinates])
    blocks = [attribute_matrix(network.without_attributes(user_type, excluded), user_type)]

    documents = np.full(len(attributes), "", object)
    for _, users, cells in _rows_of_users(network, user_type, [text]):
        text_by_user = cells.iloc[:, 0].astype(str).groupby(users).agg(" ".join)
        documents[text_by_user.index] += " " + text_by_user.to_numpy(object)
    documents = np.array([_LINK_OR_MENTION.sub(" ", document) for document in documents], object)

    vectorizer = TfidfVectorizer(stop_words="english", token_pattern=_WORD_OF_LETTERS, sublinear_tf=True)
    words_of = vectorizer.build_analyzer()
    if any(words_of(document) for document in documents):
        blocks.append(vectorizer.fit_transform(documents))
    return sparse.hstack(blocks, format="csr")


def relationship_features(network: HeterogeneousNetwork, user_type: str) -> sparse.csr_array:
    """Return each user's links to other users and from them, as a row of length 1."""
    blocks = []
    for links in network.links.values():
        if links.source == links.target == user_type:
            blocks += [links.matrix, links.matrix.T]
    # With a column of zeros, users without links among them still have a matrix.
    blocks.append(sparse.csr_array((len(network.nodes[user_type]), 1)))
    return normalize(sparse.hstack(blocks, format="csr"))


def home_places(network: HeterogeneousNetwork, user_type: str, coordinates: Sequence[str]) -> pd.DataFrame:
    """Return each located user's commonest place as a unit vector, indexed by the user's position.

    Of equally common places, the first counts.
    """
    visits = [
        pd.DataFrame(on_sphere(f"table {table!r}", cells), columns=_AXES).assign(user=users)
        for table, users, cells in _rows_of_users(network, user_type, coordinates)
    ]
    if not visits:
        return pd.DataFrame(columns=_AXES)

    n_visits = pd.concat(visits).groupby(["user", *_AXES], sort=False).size()
    commonest = n_visits.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("user")
    return commonest.set_index("user").sort_index()[_AXES]


def closeness_features(homes: pd.DataFrame, n_users: int, rng: np.random.RandomState) -> np.ndarray:
    """Return users × landmarks: each user's closeness to a random sample of the located users.

    At a distance d, it is max(0, (mean − d) / (mean − least)), for the mean and the least of all distances. A user is
    not close to themselves, and all is zero unless the distances differ.
    """
    landmarks = np.sort(rng.permutation(len(homes))[:MAX_LANDMARKS])
    closeness = np.zeros((n_users, max(len(landmarks), 1)), np.float32)
    if len(homes) <= 2:
        return closeness

    distances = great_circle_km(cdist(homes, homes.iloc[landmarks]))
    distances[landmarks, np.arange(len(landmarks))] = np.nan
    mean = np.nanmean(distances)
    least = np.nanmin(distances)
    if mean - least > _DISTANCE_TOLERANCE:
        closeness[homes.index] = np.fmax((mean - distances) / (mean - least), 0)
    return closeness


def svd_embedding(X: Matrix, has_view: np.ndarray, n_components: int, rng: np.random.RandomState) -> np.ndarray:
    """Reduce a view by truncated SVD, then centre it and scale it as a whole. Users who lack the view get NaN."""
    n_components = min(n_components, has_view.sum(), X.shape[1])
    U, singular_values, _ = randomized_svd(X[has_view], n_components, random_state=rng)
    points = (U * singular_values)[:, singular_values > _RANK_TOLERANCE * singular_values[0]]
    points -= points.mean(axis=0)

    embedding = np.full((len(has_view), points.shape[1]), np.nan)
    embedding[has_view] = points / max(points.std(), 1e-12)
    return embedding


def _rows_of_users(
    network: HeterogeneousNetwork, user_type: str, names: Sequence[str]
) -> Iterator[tuple[str, np.ndarray, pd.DataFrame]]:
    """Find the named columns in the users' table and in the tables linked to it, such as their posts.

    For each table that has them, yield its name, the position of the user of each complete row, and those rows.
    """
    links_to_users = [(user_type, sparse.eye_array(len(network.nodes[user_type])))]
    for step in network.steps():
        if step.end == user_type and step.start != user_type:
            links_to_users.append((step.start, network.matrix(step)))

    for table, links in links_to_users:
        attributes = network.nodes[table].attributes
        columns = _find_columns(attributes, names)
        if not columns:
            continue
        if len(columns) < len(names):
            raise InputError(f"table {table!r} has the column {columns[0]!r}, but not all of {', '.join(names)}")

        rows, users = links.nonzero()
        cells = attributes[columns].iloc[rows].infer_objects()
        is_complete = cells.notna().all(axis=1).to_numpy()
        if is_complete.any():
            yield table, users[is_complete], cells[is_complete]


def _find_columns(frame: pd.DataFrame, names: Sequence[str]) -> list[Hashable]:
    """Return the labels of the columns that have these names in any letter case, and skip those that are absent."""
    by_folded_name = {str(column).casefold(): column for column in frame.columns}
    return [by_folded_name[name.casefold()] for name in names if name.casefold() in by_folded_name]
