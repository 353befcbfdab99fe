"""A comparison in which trees or forests that differ only in `supervision_rule` try the values of w once."""

from typing import Any

from fewlabel.core.protocol.splits import Split
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.job import Job
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial

_RULE = "supervision_rule"

Rows = list[tuple[str, str, float]]  # Setting, metric and value.


class TuningRules(Comparison):
    """The scores are those of `comparison`. The seconds of a later rule leave out the trials that it shares."""

    sweep: None = None

    def run(self, job: Job) -> None:
        """Fit and score."""
        for split in job.splits:
            # For each method, apart from its rule: the w of each rule, and the scores of each w that was fitted.
            fitted: dict[str, tuple[dict[str, float], dict[float, Rows]]] = {}
            for method in job.methods:
                with job.attempt(
                    method.name, twin=method.twin, n_labeled=split.n_labeled, repeat=split.repeat
                ) as record:
                    for row in self._scores(job, method, split, fitted):
                        record(*row)

    def _scores(self, job: Job, method: Method, split: Split, fitted: dict[str, Any]) -> Rows:
        key = method.model_dump_json(exclude={"name": True, "params": {_RULE}})
        if key not in fitted:
            trial = Trial(job, method, split)
            rows = self._rows(trial)
            if hasattr(trial.model, "supervision_by_rule_"):
                fitted[key] = trial.model.supervision_by_rule_, {trial.model.supervision_: rows}
            return rows
        by_rule, scores = fitted[key]
        w = by_rule[getattr(job.build(method, split.repeat), _RULE)]
        if w not in scores:
            scores[w] = self._rows(Trial(job, method.with_params(supervision=w), split))
        return scores[w]

    def _rows(self, trial: Trial) -> Rows:
        values = {setting: trial.score(setting) for setting in dict.fromkeys(self.settings)}
        return [(setting, trial.metric, value) for setting, value in values.items() if value is not None]
