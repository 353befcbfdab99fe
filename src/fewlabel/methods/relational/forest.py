"""Bagging and random forests of relational trees."""

from typing import Any

from fewlabel.core.learning.params import Count, Seed
from fewlabel.core.task import TaskHint
from fewlabel.methods.relational.base import RelationalBase, Steps
from fewlabel.methods.trees.base import Grid, MaxFeatures, Supervision
from fewlabel.methods.trees.conventions import PresetOrChanges
from fewlabel.methods.trees.forest import Forest
from fewlabel.methods.trees.tuning import DEFAULT_GRID, Rule


class RelationalForest(RelationalBase, Forest):
    """The mean of unpruned `RelationalTree`s, each on a bootstrap sample of the examples; other tables stay whole.

    Parameters
    ----------
    supervision : w, from 0 to 1, or "auto" to choose it out of bag with small forests.
    n_estimators : the number of trees, 100 by default.
    max_features : how many features a node tries: as for `PCTForestRegressor`. None, for all, is bagging.
    task, max_steps, max_aggregates : as for `RelationalTree`.
    supervision_grid, supervision_rule, min_samples_leaf, max_depth, conventions, oob_score, unlabeled, n_jobs,
        random_state : as for `PCTForestRegressor`.

    Examples
    --------
    >>> from fewlabel.data.catalogue import load_dataset
    >>> films = load_dataset("sim_films")
    >>> y = films.y.where(films.y.index < 30)  # 30 labels, and 270 unlabelled films
    >>> forest = RelationalForest(supervision=0.5).fit(films.X, y)
    >>> forest.score(films.X[30:], films.y[30:]) > 0.75
    True
    """

    def __init__(
        self,
        supervision: Supervision = "auto",
        *,
        task: TaskHint = "auto",
        max_steps: Steps = 2,
        max_aggregates: Count = 2000,
        supervision_grid: Grid = DEFAULT_GRID,
        supervision_rule: Rule = "clear_gain",
        n_estimators: Count = 100,
        min_samples_leaf: Count = 2,
        max_depth: Count | None = None,
        max_features: MaxFeatures = "auto",
        oob_score: bool = False,
        conventions: PresetOrChanges = "default",
        unlabeled: Any = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.supervision = supervision
        self.task = task
        self.max_steps = max_steps
        self.max_aggregates = max_aggregates
        self.supervision_grid = supervision_grid
        self.supervision_rule = supervision_rule
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.max_features = max_features
        self.oob_score = oob_score
        self.conventions = conventions
        self.unlabeled = unlabeled
        self.n_jobs = n_jobs
        self.random_state = random_state
