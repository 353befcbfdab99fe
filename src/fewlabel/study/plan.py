"""What the workflow's rules ask of a study: its jobs, and for each the slice of the config that decides it."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

import fewlabel.report
from fewlabel.core.errors import InputError
from fewlabel.core.paths import CONFIG
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.settings import explain
from fewlabel.data.download import checksum, without_secrets
from fewlabel.report.power import hopeless_tests
from fewlabel.study.config import Study
from fewlabel.study.method import Method
from fewlabel.study.running.folder import ResultsFolder
from fewlabel.study.running.sources import source_hash
from fewlabel.study.shipped import STUDIES, read_yaml

DEFAULT_CONFIG, PAPERS_CONFIG = STUDIES["default"], STUDIES["papers"]
_checksum = cache(checksum)  # Each of a dataset's jobs asks for it.


class Plan:
    """A checked study. `config` is what Snakemake merged, and the last of `config_files` names the study."""

    def __init__(self, config: Mapping[str, Any], config_files: Sequence[str | Path] = ()) -> None:
        self.config_file = Path(config_files[-1]).resolve() if config_files else DEFAULT_CONFIG
        # A user's modules and data files may lie beside their config or in the working folder.
        # Jobs inherit this search path.
        sys.path.extend(str(folder) for folder in (self.config_file.parent, Path.cwd()) if str(folder) not in sys.path)
        name = "default" if self.config_file == DEFAULT_CONFIG else self.config_file.stem.replace(" ", "_")
        try:
            self.study = Study.model_validate({"name": name, **config})
        except ValidationError as error:
            raise InputError(f"{self.config_file.name}: {explain(error)}") from None
        self.results = Path("results", self.study.name)
        self.experiments = {experiment.name: experiment for experiment in self.study.experiments}
        self.datasets = {name: self.study.all_datasets[name] for e in self.study.experiments for name in e.datasets}
        # The folder that each dataset's relative paths start from, and the user's own files that it is read from.
        self.homes: dict[str, Path] = {}
        self.local_files: dict[str, list[Path]] = {}
        for name in self.datasets:
            self.homes[name], self.local_files[name] = self._find_files(name)
        self.folder = ResultsFolder(self.results, self.config_file, self._fingerprint)

    @classmethod
    def of_papers(cls) -> Self:
        """The study whose results are committed as the reference."""
        return cls(read_yaml(PAPERS_CONFIG), [PAPERS_CONFIG])

    def jobs(self) -> Iterator[dict[str, str]]:
        """The wildcards of each fit job: an experiment, a dataset and a family of methods."""
        for name, experiment in self.experiments.items():
            families = dict.fromkeys(method.family for method in self.study.methods_of(experiment)) or {None: None}
            for dataset in experiment.datasets:
                for family in families:
                    yield {"experiment": name, "dataset": dataset, "family": family or experiment.kind}

    def describe_download(self, dataset: str) -> str:
        """The input of the download step."""
        return json.dumps([source.model_dump(mode="json") for source in self.datasets[dataset].sources])

    def describe_dataset(self, dataset: str) -> str:
        """The input of the prepare step."""
        return json.dumps(self.datasets[dataset].model_dump(mode="json"))

    def describe_split(self, experiment: str) -> str:
        """The input of the split step."""
        return json.dumps(self.experiments[experiment].model_dump(mode="json", include=set(SplitPlan.model_fields)))

    def describe_job(self, experiment: str, dataset: str, family: str) -> str:
        """The input of a fit job. It holds nothing about other datasets, other families or the report."""
        entry = self.datasets[dataset]
        settings = self.experiments[experiment].model_dump(
            mode="json", exclude={"title", "subject", "methods", "views", "published", "slow"}
        )
        methods = self._family(experiment, family)
        return json.dumps({
            "experiment": settings | {"datasets": [dataset]},
            "methods": [method.model_dump(mode="json") for method in methods],
            "dataset": {"dataset": dataset, "simulated": entry.simulated, "rows_of": entry.same_rows_as or dataset},
            "seed": self.study.seed,
        })  # fmt: skip

    def describe_study(self) -> str:
        """What the record of a run needs: the config with every default filled in, and each dataset's files."""
        methods = {method.name: method for e in self.study.experiments for method in self.study.methods_of(e)}
        config = {
            "name": self.study.name,
            "seed": self.study.seed,
            "datasets": [dataset.model_dump(mode="json") for dataset in self.datasets.values()],
            "methods": [method.model_dump(mode="json", by_alias=True) for method in methods.values()],
            "experiments": [experiment.model_dump(mode="json") for experiment in self.study.experiments],
        }
        data = {
            name: {source.filename: source.sha256 for source in dataset.sources} | self.local_checksums(name)
            for name, dataset in self.datasets.items()
        }
        record = json.dumps({"data": data, "config": config})
        return re.sub(r'(?<=")https?://[^"]*', lambda url: without_secrets(url[0]), record)

    def local_checksums(self, dataset: str) -> dict[str, str]:
        """The SHA-256 of the user's own files. Their dates do not tell of a change: a copy may keep an old one."""
        return {str(path): _checksum(path) for path in self.local_files[dataset]}

    def describe_report(self) -> str:
        """The input of the steps that read the scores."""
        keys = {"name", "title", "subject", "views", "published"}
        return json.dumps([experiment.model_dump(mode="json", include=keys) for experiment in self.study.experiments])

    def hopeless_tests(self) -> dict[str, list[str]]:
        """For each experiment, the tests that have too few datasets to reach significance."""
        found = {}
        for name, own in self.experiments.items():
            entries = (self.datasets[dataset] for dataset in own.datasets)
            datasets = [(entry.task, entry.simulated, entry.same_rows_as or entry.name) for entry in entries]
            n_methods = sum(len(list(own.variants(method))) for method in self.study.methods_of(own))
            found[name] = list(hopeless_tests(datasets, own.views, n_methods, max(len(own.n_labeled), 1)))
        return found

    def published_files(self) -> list[Path]:
        """The files of published figures that the experiments name."""
        return sorted({CONFIG / "published" / f"{e.published}.csv" for e in self.study.experiments if e.published})

    def templates(self) -> list[Path]:
        """The files that the report page is made from."""
        return sorted(Path(fewlabel.report.__file__).with_name("templates").iterdir())

    def code(self, step: str, names: Sequence[str] = ()) -> str:
        """A hash of the source that a step imports, and of the named modules and classes."""
        return source_hash(f"fewlabel.study.steps.{step}", *names)

    def job_classes(self, experiment: str, family: str) -> list[str]:
        """The kind of experiment and the estimators that a fit job runs."""
        kind = type(self.experiments[experiment])
        classes = [path for method in self._family(experiment, family) for path in method.class_paths()]
        return list(dict.fromkeys([f"{kind.__module__}.{kind.__name__}", *classes]))

    def n_fits(self, experiment: str, family: str) -> int:
        """About how many fits a job makes."""
        own = self.experiments[experiment]
        variants = [variant for method in self._family(experiment, family) for variant in own.variants(method)]
        return max(len(variants), 1) * max(len(own.n_labeled), 1) * own.repeats

    def view_modules(self) -> list[str]:
        """The modules that draw this study's tables and figures."""
        return [f"fewlabel.report.views.{view}" for experiment in self.study.experiments for view in experiment.views]

    def _fingerprint(self) -> str:
        parts = [self.code("split")]
        for job in self.jobs():
            name, classes = job["dataset"], self.job_classes(job["experiment"], job["family"])
            parts += [self.describe_dataset(name), *self.local_checksums(name).values(), self.describe_job(**job)]
            parts += [self.code("prepare", self.datasets[name].modules), self.code("fit", classes)]
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def _family(self, experiment: str, family: str) -> list[Method]:
        return [method for method in self.study.methods_of(self.experiments[experiment]) if method.family == family]

    def _find_files(self, dataset: str) -> tuple[Path, list[Path]]:
        absent: list[Path] = []
        for home in (self.config_file.parent, Path()):
            with chdir(home):
                files = self.datasets[dataset].local_files
                absent = [path for path in files if not path.exists()]
            if not absent:
                found = Path(os.path.relpath(home)) if files else Path()
                return found, [found / path for path in files]
        raise InputError(f"dataset {dataset}: no {absent[0]} beside {self.config_file.name} or in the working folder")
