"""What a network makes of the test rows, with and without the unlabelled ones."""

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
from fewlabel.study.trial import Trial

MIN_POINTS = 4


class Embedding(Experiment):
    """Scores each method on the test rows, and for the first repeat maps the output of its `embed(X)` by t-SNE."""

    tasks = ("binary", "multiclass")

    n_labeled: tuple[PositiveInt, ...] = Field((100,), min_length=1, max_length=1)
    repeats: PositiveInt = 1
    # The most test rows that are drawn.
    n_points: int = Field(600, ge=MIN_POINTS)
    views: tuple[str, ...] = ("embedding", "summary")

    def run(self, job: Job) -> None:
        """Fit, score and map."""
        for split in job.splits:
            test = split.test[job.data.known[split.test]]
            for method in job.methods:
                attempt = job.attempt(method.name, twin=method.twin, n_labeled=split.n_labeled, repeat=split.repeat)
                with attempt as record:
                    if len(test) < MIN_POINTS:
                        raise NotApplicable(f"a map needs {MIN_POINTS} test rows with a label")
                    if not hasattr(job.build(method, split.repeat), "embed"):
                        raise NotApplicable("the method has no `embed`")
                    trial = Trial(job, method, split)
                    if (value := trial.score("inductive")) is not None:
                        record("inductive", trial.metric, value)
                    if split.repeat == 0:
                        job.save_plot_data("embedding", self._map(job, trial, test).assign(method=method.name))

    def _map(self, job: Job, trial: Trial, test: np.ndarray) -> pd.DataFrame:
        from sklearn.manifold import TSNE

        rows = pd.Series(test).sample(min(len(test), self.n_points), random_state=job.seed("points")).to_numpy()
        mapper = TSNE(perplexity=min(30, len(rows) / 4), max_iter=500, n_jobs=1, random_state=job.seed("map"))
        points = mapper.fit_transform(trial.model.embed(trial.features(rows)))
        return pd.DataFrame(points.round(2), columns=["x", "y"]).assign(label=job.data.y.iloc[rows].to_numpy())
