"""What is kept of a finished fit and of a finished job, and how both become rows of the study's files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fewlabel.core.protocol.scores import FAILED
from fewlabel.study.evaluation.loop import Output, Score, score_rows

# Tables of plot data by their name, each as the text of a CSV file.
PlotData = dict[str, str]
# The fields of a record that `fits.parquet` holds as JSON.
_JSON_FIELDS = ("tuned", "metrics", "scores", "plot_data", "memo", "models")


@dataclass(frozen=True, kw_only=True)
class FitRecord:
    """A finished fit.

    Attributes
    ----------
    key : str
        The digest of its description.
    columns : dict
        The columns of `scores.csv` that name it.
    status, fit_seconds, predict_seconds, tuned
        As in `fits.parquet`.
    metrics : dict
        The digest of each metric that it was scored with.
    scores : list of Score
        Its scores.
    plot_data : dict
        The plot data that it saved.
    memo : dict
        What it left for the fits that build on it.
    models : dict
        The commit of each model of the hub that it may have read, by `name@revision`.
    environment : str
        A digest of the software that ran it. It is empty for a fit of another study.
    source : str
        The folder of the study that it was taken from, if it was.
    outputs : list or None
        Its predictions, where they are at hand.
    """

    key: str
    columns: dict[str, Any]
    status: str
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    tuned: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, str] = field(default_factory=dict)
    scores: Sequence[Score] = ()
    plot_data: PlotData = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)
    environment: str = ""
    source: str = ""
    outputs: Sequence[Output] | None = None

    @property
    def has_failed(self) -> bool:
        """Whether the fit raised an error, or one of its metrics did."""
        return self.status.startswith(FAILED) or any(score.status.startswith(FAILED) for score in self.scores)

    def with_metrics(self, metrics: dict[str, str]) -> Self | None:
        """Narrow the scores to these metrics, in their order. The result is None if one is missing or has failed."""
        if not metrics.items() <= self.metrics.items():
            return None

        places = {name: place for place, name in enumerate(metrics)}
        scores = [score for score in self.scores if score.is_measurement or score.metric in metrics]
        scores.sort(key=lambda score: (score.output, places.get(score.metric, 0)))
        narrowed = replace(self, metrics=metrics, scores=scores)
        return None if narrowed.has_failed else narrowed

    def score_rows(self) -> Iterator[dict[str, Any]]:
        """Yield the fit's rows of `scores.csv`, without the columns that its whole job shares."""
        return score_rows(self.columns, self.status, self.fit_seconds + self.predict_seconds, self.scores)

    def to_row(self) -> dict[str, Any]:
        """Write the record as a row of plain values."""
        row = self.columns | {
            "status": self.status,
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "key": self.key,
        }
        return row | {name: json.dumps(getattr(self, name)) for name in _JSON_FIELDS}

    @classmethod
    def from_row(cls, row: Mapping[str, Any], **fields: Any) -> Self:
        """Read what `to_row` wrote, and set some further fields."""
        decoded = {name: json.loads(row[name]) for name in _JSON_FIELDS}
        decoded["scores"] = [Score(*score) for score in decoded["scores"]]
        return cls(
            key=row["key"],
            columns={name: row[name] for name in ("method", "twin", "variant", "n_labeled", "budget", "repeat")},
            status=row["status"],
            fit_seconds=row["fit_seconds"],
            predict_seconds=row["predict_seconds"],
            **decoded,
            **fields,
        )


@dataclass(kw_only=True)
class JobOutcome:
    """A finished job.

    Attributes
    ----------
    task : str
        The task of its dataset.
    fits : list of FitRecord
        Its fits, in the experiment's order.
    plot_data : list of dict
        The plot data that the experiment saved outside its fits.
    environments : list of dict
        The software that its fits ran on, apart from those of another study.
    """

    task: str
    fits: list[FitRecord] = field(default_factory=list)
    plot_data: list[PlotData] = field(default_factory=list)
    environments: list[dict[str, Any]] = field(default_factory=list)

    @property
    def models(self) -> dict[str, str]:
        """The commit of each model of the hub that one of its fits may have read."""
        return {name: commit for fit in self.fits for name, commit in fit.models.items()}
