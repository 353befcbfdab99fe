"""The names that a config can use, each with what tells it from the others."""

from collections.abc import Callable

import pandas as pd

from fewlabel.data.catalogue import Dataset, load_catalogue
from fewlabel.study import shipped
from fewlabel.study.evaluation.metrics import METRICS, NAMES
from fewlabel.study.registry import load_registry


def _datasets() -> pd.DataFrame:
    rows = [(name, own.task, _origin(own), "yes" * own.simulated) for name, own in load_catalogue().items()]
    return pd.DataFrame(rows, columns=["dataset", "task", "download", "simulated"])


def _origin(dataset: Dataset) -> str:
    origins = {"package index" if own.package else "GitHub" if own.repo else "web" for own in dataset.sources}
    return ", ".join(sorted(origins))


def _suites() -> pd.DataFrame:
    rows = [(name, " ".join(members)) for name, members in shipped.suites().items()]
    return pd.DataFrame(rows, columns=["suite", "datasets and suites"])


def _methods() -> pd.DataFrame:
    rows = [(name, own.class_.rpartition(".")[2], own.family, own.twin) for name, own in load_registry().items()]
    return pd.DataFrame(rows, columns=["method", "class", "family", "twin"])


def _experiments() -> pd.DataFrame:
    rows = []
    for _, name, _ in shipped.entries("experiments"):
        studies = [study for study in shipped.STUDIES if f"{study}/{name}" in shipped.experiments()]
        rows.append((name, shipped.resolve(name).get("title"), " ".join(studies)))
    return pd.DataFrame(rows, columns=["experiment", "title", "studies"])


def _metrics() -> pd.DataFrame:
    rows = [(name, ", ".join(kind.replace("_", " ") for kind, own in METRICS.items() if name in own)) for name in NAMES]
    return pd.DataFrame(rows, columns=["metric", "for"])


LISTS: dict[str, Callable[[], pd.DataFrame]] = {
    "datasets": _datasets,
    "suites": _suites,
    "methods": _methods,
    "metrics": _metrics,
    "experiments": _experiments,
}
