"""The tables of `fewlabel list`: the names that a config can use, with a few facts about each."""

from collections.abc import Callable

import pandas as pd

from fewlabel.data.catalogue import load_catalogue
from fewlabel.data.download import Source
from fewlabel.study import shipped
from fewlabel.study.evaluation.metrics import METRICS, NAMES


def _datasets() -> pd.DataFrame:
    rows = []
    for name, dataset in load_catalogue().items():
        origins = sorted({_origin(source) for source in dataset.sources})
        rows.append((name, dataset.task, ", ".join(origins), "yes" if dataset.simulated else ""))
    return pd.DataFrame(rows, columns=["dataset", "task", "download", "simulated"])


def _origin(source: Source) -> str:
    """Say where a file is downloaded from."""
    if source.package:
        return "package index"
    if source.repo:
        return "GitHub"
    return "web"


def _suites() -> pd.DataFrame:
    rows = [(name, " ".join(members)) for name, members in shipped.suites().items()]
    return pd.DataFrame(rows, columns=["suite", "datasets and suites"])


def _methods() -> pd.DataFrame:
    rows = []
    for name, method in shipped.load_registry().items():
        class_name = method.class_.rpartition(".")[2]
        rows.append((name, class_name, method.family, method.twin))
    return pd.DataFrame(rows, columns=["method", "class", "family", "twin"])


def _experiments() -> pd.DataFrame:
    rows = []
    for _, name, _ in shipped.entries("experiments"):
        studies = [study for study in shipped.STUDIES if f"{study}/{name}" in shipped.experiments()]
        rows.append((name, shipped.resolve(name).get("title"), " ".join(studies)))
    return pd.DataFrame(rows, columns=["experiment", "title", "studies"])


def _metrics() -> pd.DataFrame:
    rows = []
    for name in NAMES:
        target_types = [target_type for target_type, metrics in METRICS.items() if name in metrics]
        rows.append((name, ", ".join(target_types).replace("_", " ")))
    return pd.DataFrame(rows, columns=["metric", "for"])


LISTS: dict[str, Callable[[], pd.DataFrame]] = {
    "datasets": _datasets,
    "suites": _suites,
    "methods": _methods,
    "metrics": _metrics,
    "experiments": _experiments,
}
