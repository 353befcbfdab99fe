"""The kind `pictures`: a method and its twin on two-dimensional scenes, with their decision surfaces.

A method's *twin* is its supervised counterpart: the same method without unlabelled rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, field_validator, model_validator

from fewlabel.core.errors import check_known
from fewlabel.core.protocol.splits import Split
from fewlabel.core.settings import Settings
from fewlabel.core.task import Task
from fewlabel.core.types.table import Table
from fewlabel.data.simulators.scenes import SCENES
from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method

# A decision surface is computed on a grid with this many points a side.
GRID_POINTS = 60
# The grid reaches past the rows by this share of their range.
GRID_PADDING = 0.08


class ScenePicture(Settings):
    """A `method` on a `scene`. `holds` says whether the scene was made to meet the method's assumption."""

    title: str
    scene: str
    method: str
    holds: bool = True

    @field_validator("scene")
    @classmethod
    def _is_simulated(cls, scene: str) -> str:
        names = [simulator.__name__ for simulator in SCENES]
        check_known("scene", scene, names)
        return scene


PICTURES = (
    ScenePicture(title="Three bands", scene="bands", method="Propagation"),
    ScenePicture(title="Two moons", scene="moons", method="Harmonic"),
    ScenePicture(title="Two Gaussians", scene="gaussians", method="Gaussians-EM"),
    ScenePicture(title="A wide margin", scene="gap", method="Linear-S3VM"),
    ScenePicture(title="Early mistakes", scene="drift", method="Self-training", holds=False),
    ScenePicture(title="Not Gaussian", scene="columns", method="Gaussians-EM", holds=False),
    ScenePicture(title="Mixed clusters", scene="stripes", method="Cluster-then-label", holds=False),
    ScenePicture(title="The wrong gap", scene="slant", method="Linear-S3VM", holds=False),
    ScenePicture(title="Links across classes", scene="rings", method="Harmonic", holds=False),
)


class Pictures(Experiment):
    """Experiment that scores each picture on `repeats` draws of its scene, and shows the first draw.

    The first picture is also run with each of `n_labeled` random labels, to see the method and its twin converge.
    """

    uses_splits = False
    splits_by_family = False  # A picture needs its method and the twin.
    tasks = ("scenes",)

    pictures: tuple[ScenePicture, ...] = Field(PICTURES, min_length=1)
    methods: tuple[str, ...] = tuple(dict.fromkeys(picture.method for picture in PICTURES))
    n_labeled: tuple[PositiveInt, ...] = (3, 6, 12, 24, 48, 96, 192)
    views: tuple[str, ...] = ("pictures",)

    @model_validator(mode="before")
    @classmethod
    def _match_methods_and_pictures(cls, entry: dict[str, Any]) -> dict[str, Any]:
        """Add the methods of the listed pictures, or else keep the default pictures of the listed methods."""
        methods = entry.get("methods", [])
        pictures = entry.get("pictures")
        if not isinstance(methods, list | tuple):
            return entry  # pydantic refuses it.

        if isinstance(pictures, list | tuple):
            pictured_methods = [ScenePicture.model_validate(picture).method for picture in pictures]
            return entry | {"methods": list(dict.fromkeys([*methods, *pictured_methods]))}
        default_pictures = [picture for picture in PICTURES if not methods or picture.method in methods]
        return {"pictures": default_pictures, **entry}

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield the fits of each picture's twin and method, on each draw of its scene."""
        methods = {method.name: method for method in evaluation.methods}
        for picture in self.pictures:
            method = methods[picture.method]
            pair = [methods[method.twin], method] if method.twin else [method]
            draws = evaluation.data[picture.scene][: self.repeats]
            picture_columns = {"picture": picture.title, "holds": picture.holds}
            evaluation.save_plot_data("points", _points(draws[0]).assign(**picture_columns))

            for table in draws:
                scene = replace(evaluation, task=Task.MULTICLASS, data=table)
                for member in pair:
                    shown_as = picture_columns if table is draws[0] else None
                    fit_id = FitId.of(member, table.splits[0], variant=picture.title)
                    yield Fit(fit_id, partial(self._fit_picture, scene, member, shown_as))
                if picture is self.pictures[0]:
                    yield from self._fits_with_more_labels(scene, pair)

    def _fit_picture(self, scene: Evaluation, method: Method, shown_as: dict[str, Any] | None) -> list[Predictions]:
        """Fit a method on a draw of a scene. Save its decision surface with the columns `shown_as`, if given."""
        model = FittedModel(scene, method, scene.data.splits[0])
        predictions = model.predict(["transductive"], complete=self.keep_predictions)
        if shown_as:
            with scene.clock.paused():
                scene.save_plot_data("surfaces", _surface(model).assign(method=method.name, **shown_as))
        return predictions

    def _fits_with_more_labels(self, scene: Evaluation, pair: list[Method]) -> Iterator[Fit]:
        """Yield the fits of the twin and then of the method, with each of `n_labeled` labels."""
        first_split = scene.data.splits[0]
        rng = np.random.default_rng(scene.seed(first_split.repeat))
        order = np.append(first_split.labeled, rng.permutation(first_split.unlabeled))

        for n_labeled in self.n_labeled:
            if n_labeled >= len(order):
                continue
            split = Split(order[:n_labeled], order[n_labeled:], first_split.test, first_split.repeat, n_labeled)
            models: list[FittedModel] = []
            fit = None
            for method in pair:
                fit_id = FitId.of(method, split, variant="dense labels", methods=tuple(pair))
                fit = Fit(fit_id, partial(self._fit_and_compare, scene, method, split, models), after=fit)
                yield fit

    def _fit_and_compare(
        self, scene: Evaluation, method: Method, split: Split, models: list[FittedModel]
    ) -> list[Predictions]:
        """Fit one of a pair and add it to `models`. Once both are there, save how often the two agree."""
        model = FittedModel(scene, method, split)
        predictions = model.predict(["transductive"], complete=self.keep_predictions)
        models.append(model)

        if len(models) == 2:
            with scene.clock.paused():
                by_twin, by_method = (fitted.estimator.predict(fitted.features(split.unlabeled)) for fitted in models)
            row = {"n_labeled": [split.n_labeled], "repeat": split.repeat, "agreement": np.mean(by_twin == by_method)}
            scene.save_plot_data("agreement", pd.DataFrame(row))
        return predictions


def _points(table: Table) -> pd.DataFrame:
    """List a scene's rows, each with its class and whether it is labelled."""
    return table.X.assign(label=table.y.cat.codes, labeled=table.X.index.isin(table.splits[0].labeled))


def _surface(model: FittedModel) -> pd.DataFrame:
    """Compute a model's probabilities on a grid around the rows, and its margin if it has one for two classes."""
    grid = _grid_around(model.table.X)
    features = model.encoded.encoder.transform(grid) if model.encoded else grid

    predict_proba = Capability.PROBABILITIES.of(model.estimator)
    if predict_proba:
        probabilities = predict_proba(features)
    else:
        class_codes = np.arange(len(model.labels.classes[0]))
        probabilities = np.equal.outer(model.estimator.predict(features), class_codes).astype(float)

    decision_function = Capability.MARGINS.of(model.estimator)
    margin = decision_function(features) if decision_function else np.nan
    if np.ndim(margin) != 1:
        margin = np.nan

    surface = grid.join(pd.DataFrame(probabilities).add_prefix("p"))
    return surface.assign(margin=margin).round(5)


def _grid_around(X: pd.DataFrame) -> pd.DataFrame:
    """Lay a regular grid over the rows, with one row for each of its points."""
    padding = GRID_PADDING * (X.max() - X.min())
    low = X.min() - padding
    high = X.max() + padding
    axes = [np.linspace(low[column], high[column], GRID_POINTS) for column in X]
    return pd.MultiIndex.from_product(axes, names=list(X)).to_frame(index=False)
