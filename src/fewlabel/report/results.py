"""One experiment's scores and plot data, as a view gets them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.paths import CONFIG
from fewlabel.core.protocol.scores import FAILED, OK, read_scores
from fewlabel.report.formatting import CLASSIFICATION, POOLED_TASKS, marked
from fewlabel.report.panel import Panel

PUBLISHED_COLUMNS = ["task", "dataset", "method", "n_labeled", "metric", "value", "source"]


@dataclass(frozen=True)
class Results:
    """What a view is given. `scores` holds every row of the experiment, whatever its status."""

    name: str
    scores: pd.DataFrame
    title: str = ""
    views: Sequence[str] = ()
    published: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=PUBLISHED_COLUMNS))
    plot_folder: Path = Path()
    # The kind of data that it speaks for, such as `Images`.
    subject: str = ""
    # The user's methods, and for some metrics the gain that they hold too small to matter.
    own_methods: Sequence[str] = ()
    negligible_gain: Mapping[str, float] = field(default_factory=dict)
    # Every experiment of the study by name, for a view that relates one to another.
    others: Mapping[str, "Results"] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def ok(self) -> pd.DataFrame:
        """The successful rows, with `label` (method and variant) and `count` (the budget, as an ordered name)."""
        ok = self.scores[self.scores["status"] == OK]
        counts, is_plain = ok["n_labeled"], ok["budget"] == ""
        names = ok["budget"].mask(is_plain, counts.astype(str))
        if is_plain.all() and counts.nunique() > 1 and (counts.groupby(ok["dataset"]).nunique() == 1).all():
            names[:] = f"{counts.min()}–{counts.max()}"
        # By the number in the name, since a fraction that only large datasets allow may give the most labels.
        order = sorted(names.unique(), key=lambda name: float(re.split(r"[^\d.e-]", name)[0]))
        return ok.assign(label=labels_of(ok), count=pd.Categorical(names, order))

    @cached_property
    def failed(self) -> pd.DataFrame:
        """The rows of the fits that failed, with `label`."""
        failed = self.scores[self.scores["status"].str.startswith(FAILED)]
        return failed.assign(label=labels_of(failed))

    @cached_property
    def main_setting(self) -> str:
        """The setting that findings and figures speak of, where there is room for one: inductive, if it was scored."""
        settings = list(self.ok["setting"].unique())
        return "inductive" if "inductive" in settings else settings[0]

    def panels(self, setting: str | None = None) -> Iterator[Panel]:
        """The scores that can be compared with each other, in all settings or in one."""
        return (panel for panel in self._panels if setting in (None, panel.setting))

    def leading_panels(self) -> Iterator[Panel]:
        """Each task in the main setting and its first metric: what findings speak of."""
        first = self.scores[self.scores["metric"] != ""].groupby("task")["metric"].first()
        return (panel for panel in self.panels(self.main_setting) if panel.metric == first[panel.task])

    def pooled(self, panels: Iterable[Panel], parts: bool = True) -> Iterator[Panel]:
        """The panels, with one for all classification before the binary and multi-class ones, or in their place."""
        pending = dict(self._classification)
        for panel in panels:
            key = panel.setting, panel.metric
            is_part = panel.task in POOLED_TASKS and key in self._classification
            if is_part and key in pending:
                yield pending.pop(key)
            if parts or not is_part:
                yield panel

    def dataset_name(self, dataset: str) -> str:
        """A dataset as readers see it: marked if it is simulated."""
        return marked(dataset, dataset in self._simulated)

    def has_plot_data(self, name: str) -> bool:
        """Whether any job saved something under that name."""
        return self._plot_path(name).exists()

    def plot_data(self, name: str) -> pd.DataFrame:
        """What the experiment's jobs saved under that name."""
        return pd.read_csv(self._plot_path(name), keep_default_na=False, na_values=[""], dtype={"dataset": "str"})

    def published_value(self, **where: object) -> float:
        """The published figure with these values of `task`, `dataset`, `method`, `n_labeled` and `metric`, or NaN."""
        wanted = {column: str(value) for column, value in where.items()}.items()
        return next((float(row["value"]) for row in self._published_rows if wanted <= row.items()), math.nan)

    @cached_property
    def _panels(self) -> list[Panel]:
        groups = self.ok.groupby(["task", "setting", "metric"], sort=False)
        return [
            Panel(task, setting, metric, scores, self.negligible_gain.get(metric))
            for (task, setting, metric), scores in groups
        ]

    @cached_property
    def _classification(self) -> dict[tuple[str, str], Panel]:
        groups = self.ok[self.ok["task"].isin(POOLED_TASKS)].groupby(["setting", "metric"], sort=False)
        return {
            (setting, metric): Panel(CLASSIFICATION, setting, metric, scores, self.negligible_gain.get(metric))
            for (setting, metric), scores in groups
            if scores["task"].nunique() > 1
        }

    @cached_property
    def _simulated(self) -> set[str]:
        return set(self.scores.loc[self.scores["simulated"], "dataset"])

    @cached_property
    def _published_rows(self) -> list[dict[Any, Any]]:
        return self.published.to_dict("records")

    def _plot_path(self, name: str) -> Path:
        plain = self.plot_folder / f"{self.name}.{name}.csv"
        return plain if plain.exists() else plain.with_suffix(".csv.gz")


def labels_of(scores: pd.DataFrame) -> pd.Series:
    """Each row's method, with its variant in brackets."""
    return scores["method"].where(scores["variant"] == "", scores["method"] + " (" + scores["variant"] + ")")


def load_results(scores_path: Path, plot_folder: str | Path, experiments: list[dict[str, Any]]) -> list[Results]:
    """The results of each experiment that `Plan.describe_report` lists. Files may end in `.csv` or `.csv.gz`."""
    scores = read_scores(scores_path)
    study: dict[str, Results] = {}
    for experiment in experiments:
        name = experiment["name"]
        extra: dict[str, Any] = {key: experiment[key] for key in ("subject", "own_methods", "negligible_gain")}
        if experiment["published"]:
            path = CONFIG / "published" / f"{experiment['published']}.csv"
            extra["published"] = pd.read_csv(path, dtype="str", keep_default_na=False)
        own = scores[scores["experiment"] == name]
        if own.empty:  # The committed scores may be older than the config.
            continue
        title = experiment["title"] or name
        study[name] = Results(
            name, own, title, experiment["views"], plot_folder=Path(plot_folder), others=study, **extra
        )
    return list(study.values())
