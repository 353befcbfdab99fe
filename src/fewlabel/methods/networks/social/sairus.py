"""SAIRUS: classify the users of a social network by fusing what they write, their links and their places."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.folds import fold_ids
from fewlabel.core.learning.params import Count, Seed
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.networks.nodes.base import NodeClassifier
from fewlabel.methods.networks.social.fusion import fit_briefly, small_network, weighted_sum
from fewlabel.methods.networks.social.views import closeness, content, embed, homes, relationships

Views = Annotated[str, Field(pattern="^C?R?S?$", min_length=1)]
_NEEDS = {"C": "text or attributes", "R": "links between users", "S": "coordinates in three or more places"}


class Sairus(NodeClassifier):
    """Stacks three views of each user, based on the published code of Pellicani, Pio, Redavid and Ceci (2023).

    - C, content: TF-IDF of the column `text`, and the user's attributes. One autoencoder a class gives its error.
    - R, relationships: the links among users, which a forest of `n_estimators` trees classifies.
    - S, space: the closeness between users' commonest `coordinates`, which a second forest classifies.

    Text and coordinates may be columns of the users' table, or of one that is linked to it, such as their posts. A user
    who lacks a view gets a neutral output from it.

    **A score is not evidence about a person.** It says whom a user resembles among the labelled ones.

    Parameters
    ----------
    views : str, default=None
        The views to use, as in "CR". By default all that the network has.
    fusion : {"weights", "network"}, default="weights"
        The stacking model: one weight a view, or the published small network, which needs more labels.
    class_weight : "balanced", default=None
        By default classes are as common as among the labels. "balanced" makes them equally so, which finds more of a
        rare class and overstates it.
    text : str, default="text"
        The column of texts.
    coordinates : pair of str, default=("latitude", "longitude")
        The columns of latitude and longitude.
    n_components : int, default=32
        The dimensions to which each view is first reduced.
    n_estimators : int, default=30
        The trees of each forest.
    cv : int, default=5
        The folds of the cross-validation whose predictions the fusion learns from.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    nodes_ : Index of shape (n_nodes,)
        The ids of the nodes of the target type.
    transduction_ : ndarray of shape (n_nodes,)
        Their classes.
    label_distributions_ : ndarray of shape (n_nodes, n_classes)
        Their class probabilities.
    unreached_ : ndarray of shape (n_nodes,)
        Marks the nodes that nothing relates to a labelled one. Their classes are guesses.
    views_ : str
        The views that were used.

    Examples
    --------
    >>> import pandas as pd
    >>> posts = pd.DataFrame({"user": range(12), "text": ["goal match team"] * 6 + ["flour oven bread"] * 6})
    >>> network = HeterogeneousNetwork({"user": None, "post": posts})
    >>> known = {0: "sport", 1: "sport", 2: "sport", 6: "food", 7: "food", 8: "food"}
    >>> Sairus().fit(network, known, target="user").predict([5, 11]).tolist()
    ['sport', 'food']
    """

    def __init__(
        self,
        views: Views | None = None,
        *,
        fusion: Literal["weights", "network"] = "weights",
        class_weight: Literal["balanced"] | None = None,
        text: str = "text",
        coordinates: Annotated[Sequence[str], Field(min_length=2, max_length=2)] = ("latitude", "longitude"),
        n_components: Count = 32,
        n_estimators: Count = 30,
        cv: Annotated[int, Field(ge=2)] = 5,
        unlabeled: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.views = views
        self.fusion = fusion
        self.class_weight = class_weight
        self.text = text
        self.coordinates = coordinates
        self.n_components = n_components
        self.n_estimators = n_estimators
        self.cv = cv
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _classify(self, network: HeterogeneousNetwork, Y: np.ndarray) -> np.ndarray:
        sizes = Y.sum(axis=0)
        if len(sizes) < 2 or sizes.min() < 2:
            rarest = f"{self.classes_.tolist()[sizes.argmin()]!r} has {sizes.min():.0f}"
            raise NotApplicable(f"Sairus needs two or more classes, with two labelled users each; {rarest}")
        embeddings = self._embed(network)
        self.labeled_ = np.flatnonzero(Y.any(axis=1))
        self.unreached_ = ~np.any([Y.any(axis=1), *self.has_view_.values()], axis=0)
        self.codes_ = Y[self.labeled_].argmax(axis=1)
        folds = fold_ids(self.codes_, n_folds=int(min(self.cv, sizes.min())), random_state=self.seed_)
        self.view_outputs_ = {view: self._out_of_fold(view, X, folds) for view, X in embeddings.items()}
        return self._fuse(self.views_)

    def _embed(self, network: HeterogeneousNetwork) -> dict[str, np.ndarray]:
        """Each view of all users, labelled or not, with NaN for those who lack it. Sets `views_` and `has_view_`."""
        self.seed_ = check_random_state(self.random_state).randint(2**31 - 1)
        embeddings, self.has_view_ = {}, {}
        for view in self.views or "CRS":
            rng = check_random_state(self.seed_)
            if view == "S":
                places = homes(network, self.target_, self.coordinates)
                rows = closeness(places, len(self.nodes_), rng)
                present = np.isin(np.arange(len(self.nodes_)), places.index) & rows.any()
            else:
                if view == "C":
                    rows = content(network, self.target_, self.text, self.coordinates)
                else:
                    rows = relationships(network, self.target_)
                present = abs(rows).sum(axis=1) > 0
            if present.any():
                embeddings[view] = embed(rows, present, self.n_components, rng)
                self.has_view_[view] = present
            elif self.views:
                raise NotApplicable(f"the view {view} needs {_NEEDS[view]}, which the network lacks")
        if not embeddings:
            raise NotApplicable(f"the network has none of: {'; '.join(_NEEDS.values())}")
        self.views_ = "".join(embeddings)
        return embeddings

    def _out_of_fold(self, view: str, X: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """A view's output for each user. That of a labelled user comes from a model that did not learn from them."""
        outputs = self._view_outputs(view, X[self.labeled_], self.codes_, X)
        for fold in np.unique(folds):
            train = folds != fold
            rows = self.labeled_[~train]
            outputs[rows] = self._view_outputs(view, X[self.labeled_[train]], self.codes_[train], X[rows])
        return outputs

    def _view_outputs(self, view: str, X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Rows of `new` × classes, each row summing to zero. A user who lacks the view gets zeros."""
        outputs = np.zeros((len(new), len(self.classes_)))
        known, present = ~np.isnan(X[:, 0]), ~np.isnan(new[:, 0])
        X, y, new = X[known], y[known], new[present]
        if len(seen := np.unique(y)) > 1 and len(new):
            if view == "C":
                scores = -np.log1p(np.column_stack([self._reconstruction_error(X[y == own], new) for own in seen]))
            else:
                scores = self._forest().fit(X, y).predict_proba(new)
            outputs[np.ix_(present, seen)] = scores - scores.mean(axis=1, keepdims=True)
        return outputs

    def _forest(self) -> RandomForestClassifier:
        return RandomForestClassifier(self.n_estimators, class_weight="balanced", random_state=self.seed_)

    def _reconstruction_error(self, X: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The squared error on `new` of an autoencoder d → d/2 → d/4 → d/2 → d that learnt `X`."""
        d, centre = X.shape[1], X.mean(axis=0)
        widths = [max(d // share, 1) for share in (2, 4, 2)]
        model = MLPRegressor(
            hidden_layer_sizes=widths, learning_rate_init=0.002, max_iter=60, shuffle=False, random_state=self.seed_
        )
        fit_briefly(model, X - centre, (X - centre).squeeze(1) if d == 1 else X - centre)
        return ((model.predict(new - centre).reshape(new.shape) - (new - centre)) ** 2).mean(axis=1)

    def _fuse(self, views: str) -> np.ndarray:
        outputs = np.stack([self.view_outputs_[view] for view in views], axis=2)
        outputs /= outputs[self.labeled_].std(axis=(0, 1)).clip(1e-3)
        if self.fusion == "network":
            fused = small_network(outputs, self.labeled_, self.codes_, self.seed_)
        else:
            fused = weighted_sum(outputs, self.labeled_, self.codes_)
        # The fusion weighs all classes equally, and Bayes' rule gives them their shares back.
        return normalize(fused if self.class_weight else fused * np.bincount(self.codes_), "l1")

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """The class probabilities from each combination of the views, with the fusion learnt anew."""
        for size in range(1, len(self.views_) + 1):
            yield from (("".join(some), self._fuse("".join(some))) for some in combinations(self.views_, size))


class JoinedViewsForest(Sairus):
    """The competitor in SAIRUS's code: one random forest on all views' embeddings, side by side."""

    def _classify(self, network: HeterogeneousNetwork, Y: np.ndarray) -> np.ndarray:
        X, labeled = np.hstack(list(self._embed(network).values())), Y.any(axis=1)
        return self._forest().fit(X[labeled], Y[labeled].argmax(axis=1)).predict_proba(X)

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """It has none."""
        return iter(())
