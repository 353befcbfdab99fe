"""What the workflow's rules ask of a study: its jobs, and for each the slice of the config that decides it."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from pydantic import ValidationError

import fewlabel.report
from fewlabel.core.errors import InputError
from fewlabel.core.paths import CONFIG, ROOT
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.settings import explain
from fewlabel.study.config import Study
from fewlabel.study.method import Method
from fewlabel.study.sources import source_hash

DEFAULT_CONFIG = CONFIG / "config.yaml"


class Plan:
    """A checked study. `config` is what Snakemake merged, and the last of `config_files` names the study."""

    def __init__(self, config: Mapping[str, Any], config_files: Sequence[str | Path] = ()) -> None:
        self.config_file = Path(config_files[-1]).resolve() if config_files else DEFAULT_CONFIG
        # A user's modules and data files may lie beside their config or in the working folder.
        # Snakemake hands this search path on to its scripts.
        sys.path.extend(str(folder) for folder in (self.config_file.parent, Path.cwd()) if str(folder) not in sys.path)
        name = "default" if self.config_file == DEFAULT_CONFIG else self.config_file.stem.replace(" ", "_")
        try:
            self.study = Study.model_validate({"name": name, **config})
        except ValidationError as error:
            raise InputError(f"{self.config_file.name}: {explain(error)}") from None
        self.results = Path("results", self.study.name)
        self.experiments = {experiment.name: experiment for experiment in self.study.experiments}
        self.datasets = {name: self.study.all_datasets[name] for e in self.study.experiments for name in e.datasets}
        self._homes = {name: self._find_home(name) for name in self.datasets}
        self._refuse_to_overwrite()

    def claim_results(self) -> None:
        """Note in the results folder which config file it belongs to."""
        self.results.mkdir(parents=True, exist_ok=True)
        (self.results / "config_path.txt").write_text(os.path.relpath(self.config_file), encoding="utf-8")

    def jobs(self) -> Iterator[dict[str, str]]:
        """The wildcards of each fit job: an experiment, a dataset and a family of methods."""
        for name, experiment in self.experiments.items():
            families = dict.fromkeys(method.family for method in self.study.methods_of(experiment)) or {None: None}
            for dataset in experiment.datasets:
                for family in families:
                    yield {"experiment": name, "dataset": dataset, "family": family or experiment.kind}

    def local_files(self, dataset: str) -> list[Path]:
        """The user's own files that a dataset is read from."""
        with chdir(self._homes[dataset]):
            return [self._homes[dataset] / path for path in self.datasets[dataset].local_files]

    def describe_download(self, dataset: str) -> str:
        """The input of the download step."""
        return json.dumps([source.model_dump(mode="json") for source in self.datasets[dataset].sources])

    def describe_dataset(self, dataset: str) -> str:
        """The input of the prepare step."""
        return json.dumps({"entry": self.datasets[dataset].model_dump(mode="json"), "home": str(self._homes[dataset])})

    def describe_split(self, experiment: str) -> str:
        """The input of the split step."""
        plan = self.experiments[experiment].model_dump(mode="json", include=set(SplitPlan.model_fields))
        return json.dumps({"plan": plan, "seed": self.study.seed})

    def describe_job(self, experiment: str, dataset: str, family: str) -> str:
        """The input of a fit job. It holds nothing about other datasets, other families or the report."""
        entry = self.datasets[dataset]
        settings = self.experiments[experiment].model_dump(
            mode="json", exclude={"title", "methods", "views", "published", "slow"}
        )
        methods = self._family(experiment, family)
        return json.dumps({
            "experiment": settings | {"datasets": [dataset]},
            "methods": [method.model_dump(mode="json") for method in methods],
            "dataset": {"dataset": dataset, "simulated": entry.simulated, "rows_of": entry.same_rows_as or dataset},
            "seed": self.study.seed,
        })  # fmt: skip

    def describe_report(self) -> str:
        """The input of the steps that read the scores."""
        keys = {"name", "title", "views", "published"}
        return json.dumps([experiment.model_dump(mode="json", include=keys) for experiment in self.study.experiments])

    def published_files(self) -> list[Path]:
        """The files of published figures that the experiments name."""
        return sorted({CONFIG / "published" / f"{e.published}.csv" for e in self.study.experiments if e.published})

    def templates(self) -> list[Path]:
        """The files that the report page is made from."""
        return sorted(Path(fewlabel.report.__file__).with_name("templates").iterdir())

    def code(self, script: str, names: Sequence[str] = ()) -> str:
        """A hash of the source that a script of the workflow imports, and of the named modules and classes."""
        return source_hash(names, ROOT / "workflow" / "scripts" / f"{script}.py")

    def job_code(self, experiment: str, family: str) -> str:
        """A hash of the source that a fit job runs."""
        classes = [path for method in self._family(experiment, family) for path in method.class_paths()]
        return self.code("fit_methods", [type(self.experiments[experiment]).__module__, *classes])

    def view_modules(self) -> list[str]:
        """The modules that draw this study's tables and figures."""
        return [f"fewlabel.report.views.{view}" for experiment in self.study.experiments for view in experiment.views]

    def _family(self, experiment: str, family: str) -> list[Method]:
        return [method for method in self.study.methods_of(self.experiments[experiment]) if method.family == family]

    def _find_home(self, dataset: str) -> Path:
        """The folder that the dataset's relative paths start from."""
        absent: list[Path] = []
        for home in (self.config_file.parent, Path()):
            with chdir(home):
                files = self.datasets[dataset].local_files
                absent = [path for path in files if not path.exists()]
            if not absent:
                return Path(os.path.relpath(home)) if files else Path()
        raise InputError(f"dataset {dataset}: no {absent[0]} beside {self.config_file.name} or in the working folder")

    def _refuse_to_overwrite(self) -> None:
        claim = self.results / "config_path.txt"
        owner = Path(claim.read_text(encoding="utf-8")) if claim.exists() else self.config_file
        if owner.exists() and owner.resolve() != self.config_file:
            raise InputError(
                f"{self.results} holds the results of {owner}. Give {self.config_file.name} a `name` of its own, "
                "or delete that folder."
            )
