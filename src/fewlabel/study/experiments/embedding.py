"""The kind `embedding`: a map of how a neural network represents the test rows, with and without unlabelled rows."""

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

# The perplexity of t-SNE is scikit-learn's default, but at most a quarter of the points. Four points make it 1.
MAX_PERPLEXITY = 30
MIN_POINTS = 4
TSNE_ITERATIONS = 500


class Embedding(Experiment):
    """Experiment that scores each method on the test rows, and maps the first repeat's `embed(X)` by t-SNE."""

    tasks = ("binary", "multiclass")
    has_constant = True
    optional_keys = ("encoder",)

    n_labeled: tuple[PositiveInt, ...] = Field((100,), min_length=1, max_length=1)
    repeats: PositiveInt = 1
    # The maximum number of test rows that are drawn.
    n_points: int = Field(600, ge=MIN_POINTS)
    views: tuple[str, ...] = ("embedding", "summary")

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method on each split."""
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(self._fit, evaluation, method, split))

    def _fit(self, evaluation: Evaluation, method: Method, split: Split) -> list[Predictions]:
        """Fit a method and predict the test rows. In the first repeat, save its map too."""
        test = split.test[evaluation.data.known[split.test]]
        is_mapped = method.name != CONSTANT
        if len(test) < MIN_POINTS:
            raise NotApplicable(f"a map needs {MIN_POINTS} test rows with a label")
        if is_mapped and not Capability.EMBEDDING.of(evaluation.build(method, split.repeat)):
            raise NotApplicable("the method has no `embed`")

        model = FittedModel(evaluation, method, split)
        if is_mapped and split.repeat == 0:
            with evaluation.clock.paused():
                points = self._tsne_map(evaluation, model, test)
                evaluation.save_plot_data("embedding", points.assign(method=method.name))
        return model.predict(["inductive"], complete=self.keep_predictions)

    def _tsne_map(self, evaluation: Evaluation, model: FittedModel, test: np.ndarray) -> pd.DataFrame:
        """Place a sample of the test rows in the plane by their embeddings, each with its true label."""
        from sklearn.manifold import TSNE

        n_points = min(len(test), self.n_points)
        rows = pd.Series(test).sample(n_points, random_state=evaluation.seed("points")).to_numpy()
        embeddings = model.estimator.embed(model.features(rows))

        perplexity = min(MAX_PERPLEXITY, n_points / MIN_POINTS)
        tsne = TSNE(perplexity=perplexity, max_iter=TSNE_ITERATIONS, n_jobs=1, random_state=evaluation.seed("map"))
        points = pd.DataFrame(tsne.fit_transform(embeddings).round(2), columns=["x", "y"])
        return points.assign(label=evaluation.data.y.iloc[rows].to_numpy())
