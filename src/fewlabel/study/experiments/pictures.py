"""The teaching pictures: a method and its twin on two-dimensional scenes, with their decision surfaces."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import nearest
from fewlabel.core.protocol.splits import Split
from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial

GRID = 60


class Picture(Settings):
    """A `method` on a `scene`. `holds` says whether the scene was made to meet the method's assumption."""

    title: str
    scene: str
    method: str
    holds: bool = True


PICTURES = (
    Picture(title="Three bands", scene="bands", method="Propagation"),
    Picture(title="Two moons", scene="moons", method="Harmonic"),
    Picture(title="Two Gaussians", scene="gaussians", method="Gaussians-EM"),
    Picture(title="A wide margin", scene="gap", method="Linear-S3VM"),
    Picture(title="Unequal classes", scene="uneven", method="Self-training", holds=False),
    Picture(title="Not Gaussian", scene="columns", method="Gaussians-EM", holds=False),
    Picture(title="Mixed clusters", scene="stripes", method="Cluster-then-label", holds=False),
    Picture(title="The wrong gap", scene="slant", method="Linear-S3VM", holds=False),
    Picture(title="Links across classes", scene="rings", method="Harmonic", holds=False),
)


class Pictures(Experiment):
    """Each picture is scored on `repeats` draws of its scene, and drawn from the first.

    A picture is made if its method is among `methods`. The first is also run with each of `n_labeled` random
    labels, to see the method and its twin converge.
    """

    uses_splits = False
    tasks = ("scenes",)

    pictures: tuple[Picture, ...] = Field(PICTURES, min_length=1)
    methods: tuple[str, ...] = tuple(dict.fromkeys(picture.method for picture in PICTURES))
    n_labeled: tuple[PositiveInt, ...] = (3, 6, 12, 24, 48, 96, 192)
    views: tuple[str, ...] = ("pictures",)

    def run(self, job: Job) -> None:
        """Fit, score, and save the points and the surfaces."""
        methods = {method.name: method for method in job.methods}
        for picture in self.pictures:
            if picture.method not in methods:
                continue
            if picture.scene not in job.data:
                raise ValueError(nearest("scene", picture.scene, job.data))
            method, draws = methods[picture.method], job.data[picture.scene][: self.repeats]
            pair = [methods[name] for name in (method.twin, method.name) if name]
            about = {"picture": picture.title, "holds": picture.holds}
            job.save_plot_data("points", _points(draws[0]).assign(**about))
            for table in draws:
                scene = replace(job, task="multiclass", data=table)
                for name, trial in _trials(scene, pair, table.splits[0], picture.title).items():
                    if table is draws[0]:
                        job.save_plot_data("surfaces", _surface(trial).assign(method=name, **about))
                if picture is self.pictures[0]:
                    self._converge(scene, pair)

    def _converge(self, scene: Job, pair: list[Method]) -> None:
        first = scene.data.splits[0]
        order = np.append(first.labeled, np.random.default_rng(scene.seed(first.repeat)).permutation(first.unlabeled))
        for count in (count for count in self.n_labeled if count < len(order)):
            split = Split(order[:count], order[count:], first.test, first.repeat, count)
            trials = _trials(scene, pair, split, "dense labels")
            if len(trials) == 2:
                ours, twins = (trial.model.predict(trial.features(split.unlabeled)) for trial in trials.values())
                agreement = {"n_labeled": [count], "repeat": first.repeat, "agreement": np.mean(ours == twins)}
                scene.save_plot_data("agreement", pd.DataFrame(agreement))


def _trials(scene: Job, methods: list[Method], split: Split, variant: str) -> dict[str, Trial]:
    """Record each method's accuracy, and return the fits that worked."""
    trials = {}
    for method in methods:
        with scene.attempt(
            method.name, twin=method.twin, variant=variant, n_labeled=split.n_labeled, repeat=split.repeat
        ) as record:
            trial = Trial(scene, method, split)
            record("transductive", trial.metric, trial.score("transductive") or 0)
            trials[method.name] = trial
    return trials


def _points(table: Table) -> pd.DataFrame:
    return table.X.assign(label=table.y.cat.codes, labeled=table.X.index.isin(table.splits[0].labeled))


def _surface(trial: Trial) -> pd.DataFrame:
    """The probabilities on a grid around the rows, and the decision function if there is one."""
    X = trial.table.X
    low, high = X.min() - 0.08 * (X.max() - X.min()), X.max() + 0.08 * (X.max() - X.min())
    grid = pd.MultiIndex.from_product([np.linspace(low[c], high[c], GRID) for c in X], names=list(X)).to_frame(False)
    rows = trial.encoder.transform(grid) if trial.encoder else grid
    probabilities = pd.DataFrame(trial.model.predict_proba(rows)).add_prefix("p")
    margin = trial.model.decision_function(rows) if hasattr(trial.model, "decision_function") else np.nan
    return grid.join(probabilities).assign(margin=margin if np.ndim(margin) == 1 else np.nan).round(5)
