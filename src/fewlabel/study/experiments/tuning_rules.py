"""A comparison in which trees or forests that differ only in `supervision_rule` try the values of w once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from fewlabel.core.protocol.splits import Split
from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method

_RULE = "supervision_rule"


@dataclass
class _Tuned:
    """For one method on one split: the w that each rule chose, and the predictions of each w that was fitted."""

    by_rule: dict[str, float] = field(default_factory=dict)
    predictions: dict[float, list[Predictions]] = field(default_factory=dict)


class TuningRules(Comparison):
    """The scores are those of `comparison`. The seconds of a later rule leave out the trials that it shares."""

    sweep: None = None

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method on each split."""
        for split in evaluation.splits:
            tuned: dict[str, _Tuned] = defaultdict(_Tuned)
            for method in evaluation.methods:
                apart_from_rule = method.model_dump_json(exclude={"name": True, "params": {_RULE}})
                yield Fit(
                    FitId.of(method, split), partial(self._fit, evaluation, method, split, tuned[apart_from_rule])
                )

    def _fit(self, evaluation: Evaluation, method: Method, split: Split, tuned: _Tuned) -> list[Predictions]:
        if tuned.by_rule:
            w = tuned.by_rule[getattr(evaluation.build(method, split.repeat), _RULE)]
            if w not in tuned.predictions:
                tuned.predictions[w] = self.fit(evaluation, method.with_params(supervision=w), split)
            return tuned.predictions[w]
        model = FittedModel(evaluation, method, split)
        predictions = model.predict(self.settings, complete=self.needs_complete_predictions(evaluation.task))
        if by_rule := Capability.SUPERVISION_BY_RULE.of(model.estimator):
            tuned.by_rule, tuned.predictions = by_rule, {model.estimator.supervision_: predictions}
        return predictions
