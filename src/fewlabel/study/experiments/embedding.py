"""What a network makes of the test rows, with and without the unlabelled ones."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.splits import Split
from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method

MIN_POINTS = 4


class Embedding(Experiment):
    """Scores each method on the test rows, and for the first repeat maps the output of its `embed(X)` by t-SNE."""

    tasks = ("binary", "multiclass")
    has_constant = True
    takes = ("encoder",)

    n_labeled: tuple[PositiveInt, ...] = Field((100,), min_length=1, max_length=1)
    repeats: PositiveInt = 1
    # The most test rows that are drawn.
    n_points: int = Field(600, ge=MIN_POINTS)
    views: tuple[str, ...] = ("embedding", "summary")

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method on each split."""
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(self._fit, evaluation, method, split))

    def _fit(self, evaluation: Evaluation, method: Method, split: Split) -> list[Predictions]:
        test, is_mapped = split.test[evaluation.data.known[split.test]], method.name != CONSTANT
        if len(test) < MIN_POINTS:
            raise NotApplicable(f"a map needs {MIN_POINTS} test rows with a label")
        if is_mapped and not Capability.EMBEDDING.of(evaluation.build(method, split.repeat)):
            raise NotApplicable("the method has no `embed`")
        model = FittedModel(evaluation, method, split)
        if is_mapped and split.repeat == 0:
            with evaluation.clock.paused():
                evaluation.save_plot_data("embedding", self._map(evaluation, model, test).assign(method=method.name))
        return model.predict(["inductive"], complete=self.keep_predictions)

    def _map(self, evaluation: Evaluation, model: FittedModel, test: np.ndarray) -> pd.DataFrame:
        from sklearn.manifold import TSNE

        rows = pd.Series(test).sample(min(len(test), self.n_points), random_state=evaluation.seed("points")).to_numpy()
        mapper = TSNE(perplexity=min(30, len(rows) / 4), max_iter=500, n_jobs=1, random_state=evaluation.seed("map"))
        points = mapper.fit_transform(model.estimator.embed(model.features(rows)))
        return pd.DataFrame(points.round(2), columns=["x", "y"]).assign(label=evaluation.data.y.iloc[rows].to_numpy())
