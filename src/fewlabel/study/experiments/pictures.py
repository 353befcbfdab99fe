"""The teaching pictures: a method and its twin on two-dimensional scenes, with their decision surfaces."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, field_validator, model_validator

from fewlabel.core.errors import InputError, nearest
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

GRID = 60


class Picture(Settings):
    """A `method` on a `scene`. `holds` says whether the scene was made to meet the method's assumption."""

    title: str
    scene: str
    method: str
    holds: bool = True

    @field_validator("scene")
    @classmethod
    def _is_simulated(cls, scene: str) -> str:
        if scene not in (names := [own.__name__ for own in SCENES]):
            raise InputError(nearest("scene", scene, names))
        return scene


PICTURES = (
    Picture(title="Three bands", scene="bands", method="Propagation"),
    Picture(title="Two moons", scene="moons", method="Harmonic"),
    Picture(title="Two Gaussians", scene="gaussians", method="Gaussians-EM"),
    Picture(title="A wide margin", scene="gap", method="Linear-S3VM"),
    Picture(title="Early mistakes", scene="drift", method="Self-training", holds=False),
    Picture(title="Not Gaussian", scene="columns", method="Gaussians-EM", holds=False),
    Picture(title="Mixed clusters", scene="stripes", method="Cluster-then-label", holds=False),
    Picture(title="The wrong gap", scene="slant", method="Linear-S3VM", holds=False),
    Picture(title="Links across classes", scene="rings", method="Harmonic", holds=False),
)


class Pictures(Experiment):
    """Each picture is scored on `repeats` draws of its scene, and drawn from the first.

    The first is also run with each of `n_labeled` random labels, to see the method and its twin converge.
    """

    uses_splits = False
    splits_by_family = False  # A picture needs its method and the twin.
    tasks = ("scenes",)

    pictures: tuple[Picture, ...] = Field(PICTURES, min_length=1)
    methods: tuple[str, ...] = tuple(dict.fromkeys(picture.method for picture in PICTURES))
    n_labeled: tuple[PositiveInt, ...] = (3, 6, 12, 24, 48, 96, 192)
    views: tuple[str, ...] = ("pictures",)

    @model_validator(mode="before")
    @classmethod
    def _match_methods_and_pictures(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Pictures bring their methods. Methods alone choose among the usual pictures."""
        methods, pictures = given.get("methods", []), given.get("pictures")
        if not isinstance(methods, list | tuple):
            return given
        if isinstance(pictures, list | tuple):
            named = [Picture.model_validate(picture).method for picture in pictures]
            return given | {"methods": list(dict.fromkeys([*methods, *named]))}
        return {"pictures": [picture for picture in PICTURES if not methods or picture.method in methods], **given}

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """The twin and the method of each picture, on each draw."""
        methods = {method.name: method for method in evaluation.methods}
        for picture in self.pictures:
            draws = evaluation.data[picture.scene][: self.repeats]
            pair = [methods[name] for name in (methods[picture.method].twin, picture.method) if name]
            about = {"picture": picture.title, "holds": picture.holds}
            evaluation.save_plot_data("points", _points(draws[0]).assign(**about))
            for table in draws:
                scene = replace(evaluation, task=Task.MULTICLASS, data=table)
                models = yield from self._fit_pair(scene, pair, table.splits[0], picture.title)
                for name, model in models.items() if table is draws[0] else ():
                    evaluation.save_plot_data("surfaces", _surface(model).assign(method=name, **about))
                if picture is self.pictures[0]:
                    yield from self._converge(scene, pair)

    def _converge(self, scene: Evaluation, pair: list[Method]) -> Iterator[Fit]:
        first = scene.data.splits[0]
        order = np.append(first.labeled, np.random.default_rng(scene.seed(first.repeat)).permutation(first.unlabeled))
        for count in (count for count in self.n_labeled if count < len(order)):
            split = Split(order[:count], order[count:], first.test, first.repeat, count)
            models = yield from self._fit_pair(scene, pair, split, "dense labels")
            if len(models) == 2:
                ours, twins = (model.estimator.predict(model.features(split.unlabeled)) for model in models.values())
                agreement = {"n_labeled": [count], "repeat": first.repeat, "agreement": np.mean(ours == twins)}
                scene.save_plot_data("agreement", pd.DataFrame(agreement))

    def _fit_pair(
        self, scene: Evaluation, pair: list[Method], split: Split, variant: str
    ) -> Generator[Fit, None, dict[str, FittedModel]]:
        """Returns the models whose fits worked."""
        models = {}

        def fit(method: Method) -> list[Predictions]:
            model = FittedModel(scene, method, split)
            predictions = model.predict(["transductive"], complete=self.keep_predictions)
            models[method.name] = model
            return predictions

        yield from (Fit(FitId.of(method, split, variant=variant), partial(fit, method)) for method in pair)
        return models


def _points(table: Table) -> pd.DataFrame:
    return table.X.assign(label=table.y.cat.codes, labeled=table.X.index.isin(table.splits[0].labeled))


def _surface(model: FittedModel) -> pd.DataFrame:
    """The probabilities on a grid around the rows, and the decision function if there is one."""
    X = model.table.X
    low, high = X.min() - 0.08 * (X.max() - X.min()), X.max() + 0.08 * (X.max() - X.min())
    grid = pd.MultiIndex.from_product([np.linspace(low[c], high[c], GRID) for c in X], names=list(X)).to_frame(False)
    rows = model.encoded.encoder.transform(grid) if model.encoded else grid
    if predict_proba := Capability.PROBABILITIES.of(model.estimator):
        probabilities = predict_proba(rows)
    else:
        probabilities = 1.0 * np.equal.outer(model.estimator.predict(rows), np.arange(len(model.labels.classes[0])))
    decision_function = Capability.MARGINS.of(model.estimator)
    margin = decision_function(rows) if decision_function else np.nan
    surface = grid.join(pd.DataFrame(probabilities).add_prefix("p"))
    return surface.assign(margin=margin if np.ndim(margin) == 1 else np.nan).round(5)
