"""One experiment's scores, with the aggregations that every view shares."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.paths import CONFIG
from fewlabel.core.protocol.metrics import lower_is_better
from fewlabel.core.protocol.scores import OK, read_scores
from fewlabel.report.words import metric_name, task_name

TOGETHER = " + "
PUBLISHED_COLUMNS = ["task", "dataset", "method", "n_labeled", "metric", "value", "source"]


@dataclass(frozen=True)
class Panel:
    """The successful scores of one task, setting and metric. `label` is a method with its variant."""

    task: str
    setting: str
    metric: str
    scores: pd.DataFrame

    @property
    def slug(self) -> str:
        """A name for its files."""
        return f"{self.task}_{self.setting}_{self.metric}"

    @property
    def title(self) -> str:
        """Such as `Regression, inductive RRMSE`."""
        return f"{task_name(self.task)}, {self.setting} {metric_name(self.metric)}"

    @property
    def sign(self) -> int:
        """Multiply by this to make higher better."""
        return -1 if lower_is_better(self.metric) else 1

    @property
    def labels(self) -> list[str]:
        """The methods and their variants, in the config's order."""
        return list(self.scores["label"].unique())

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each semi-supervised method that has its twin here, and that twin."""
        pairs = self.scores[["label", "twin"]].drop_duplicates().itertuples(index=False, name=None)
        return [(label, twin) for label, twin in pairs if twin in self.labels]

    def by_origin(self) -> Iterator[tuple[str, "Panel"]]:
        """The `real` datasets, then the `simulated` ones: no test mixes them."""
        for simulated, scores in self.scores.groupby("simulated"):
            yield "simulated" if simulated else "real", Panel(self.task, self.setting, self.metric, scores)

    def by_count(self) -> Iterator[tuple[str, "Panel"]]:
        """One panel for each label count. Datasets that each have a count of their own stay together."""
        for count, scores in self.scores.groupby("count", observed=True):
            yield str(count), Panel(self.task, self.setting, self.metric, scores)

    def gains(self, label: str, other: str) -> pd.Series:
        """For each dataset, the mean gain of a method over another on the splits where both have a score."""
        paired = self._by_split()
        if label not in paired or other not in paired:
            return pd.Series(dtype=float)
        return _per_dataset((paired[label] - paired[other]).dropna())

    def means(self) -> pd.DataFrame:
        """Datasets × methods, higher being better, over the splits where every method has a score."""
        return _per_dataset(self._by_split().dropna())

    def _by_split(self) -> pd.DataFrame:
        index = ["rows_of", "dataset", "n_labeled", "repeat"]
        return self.sign * self.scores.pivot(index=index, columns="label", values="value")[self.labels]


def _per_dataset(values: Any) -> Any:
    """Average over splits, and then over the datasets that share their rows, which are named together."""
    means = values.groupby(["rows_of", "dataset"]).mean()
    names = means.index.to_frame(index=False).groupby("rows_of")["dataset"].agg(TOGETHER.join)
    return means.groupby("rows_of").mean().set_axis(names.to_numpy())


@dataclass(frozen=True)
class Results:
    """What a view is given. `scores` holds every row of the experiment, whatever its status."""

    name: str
    scores: pd.DataFrame
    title: str = ""
    views: Sequence[str] = ()
    published: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=PUBLISHED_COLUMNS))
    plot_folder: Path = Path()
    # Every experiment of the study by name, for a view that relates one to another.
    others: Mapping[str, "Results"] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def ok(self) -> pd.DataFrame:
        """The successful rows, with `label` (method and variant) and `count` (the label count as an ordered name)."""
        ok = self.scores[self.scores["status"] == OK]
        own_counts = ok["n_labeled"].nunique() > 1 and (ok.groupby("dataset")["n_labeled"].nunique() == 1).all()
        if own_counts:
            count = pd.Categorical([f"{ok['n_labeled'].min()}–{ok['n_labeled'].max()}"] * len(ok))
        else:
            count = pd.Categorical(ok["n_labeled"]).rename_categories(str)
        return ok.assign(label=labels_of(ok), count=count)

    @property
    def main_setting(self) -> str:
        """The setting that findings and figures speak of, where there is room for one: inductive, if it was scored."""
        settings = list(self.ok["setting"].unique())
        return "inductive" if "inductive" in settings else settings[0]

    def panels(self, setting: str | None = None) -> Iterator[Panel]:
        """The scores that can be compared with each other, in all settings or in one."""
        for (task, own_setting, metric), scores in self.ok.groupby(["task", "setting", "metric"], sort=False):
            if setting in (None, own_setting):
                yield Panel(task, own_setting, metric, scores)

    def plot_data(self, name: str) -> pd.DataFrame:
        """What the experiment's jobs saved under that name."""
        path = self.plot_folder / f"{self.name}.{name}.csv"
        return pd.read_csv(path, keep_default_na=False, na_values=[""], dtype={"dataset": "str"})

    def published_value(self, **where: object) -> float | None:
        """The published figure with these values of `task`, `dataset`, `method`, `n_labeled` and `metric`."""
        found = self.published
        for column, value in where.items():
            found = found[found[column] == str(value)]
        return float(found["value"].iloc[0]) if len(found) else None


def labels_of(scores: pd.DataFrame) -> pd.Series:
    """Each row's method, with its variant in brackets."""
    return scores["method"].where(scores["variant"] == "", scores["method"] + " (" + scores["variant"] + ")")


def load_results(scores_path: Path, plot_folder: str | Path, experiments: list[dict[str, Any]]) -> list[Results]:
    """The results of each experiment that `Plan.describe_report` lists."""
    scores = read_scores(scores_path)
    study: dict[str, Results] = {}
    for experiment in experiments:
        name, extra = experiment["name"], {}
        if experiment["published"]:
            path = CONFIG / "published" / f"{experiment['published']}.csv"
            extra["published"] = pd.read_csv(path, dtype="str", keep_default_na=False)
        own = scores[scores["experiment"] == name]
        title = experiment["title"] or name
        study[name] = Results(
            name, own, title, experiment["views"], plot_folder=Path(plot_folder), others=study, **extra
        )
    return list(study.values())
