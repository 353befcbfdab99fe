"""The kind `tuning_rules`: a comparison of the rules by which a tree or forest chooses its `supervision`, w.

All rules choose from the same trials of w. So methods that differ only in `supervision_rule` run those trials once.
"""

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
class _SharedTrials:
    """For one method on one split: the w that each rule chose, and the predictions of each w that was fitted."""

    supervision_by_rule: dict[str, float] = field(default_factory=dict)
    predictions: dict[float, list[Predictions]] = field(default_factory=dict)


class TuningRules(Comparison):
    """Comparison that shares trials between rules. The scores are the same, and later rules' seconds are fewer."""

    sweep: None = None

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method on each split."""
        for split in evaluation.splits:
            trials: dict[str, _SharedTrials] = defaultdict(_SharedTrials)
            for method in evaluation.methods:
                without_rule = method.model_dump_json(exclude={"name": True, "params": {_RULE}})
                yield Fit(FitId.of(method, split), partial(self._fit, evaluation, method, split, trials[without_rule]))

    def _fit(self, evaluation: Evaluation, method: Method, split: Split, trials: _SharedTrials) -> list[Predictions]:
        """Predict with the w that the method's rule chooses, running the trials only if no other rule has."""
        if trials.supervision_by_rule:
            rule = getattr(evaluation.build(method, split.repeat), _RULE)
            supervision = trials.supervision_by_rule[rule]
            if supervision not in trials.predictions:
                fixed_method = method.with_params(supervision=supervision)
                trials.predictions[supervision] = self.fit(evaluation, fixed_method, split)
            return trials.predictions[supervision]

        model = FittedModel(evaluation, method, split)
        predictions = model.predict(self.settings, complete=self.needs_complete_predictions(evaluation.task))

        supervision_by_rule = Capability.SUPERVISION_BY_RULE.of(model.estimator)
        if supervision_by_rule:
            trials.supervision_by_rule = supervision_by_rule
            trials.predictions = {model.estimator.supervision_: predictions}
        return predictions
