"""What the workflow's rules ask of a study: its jobs, and for each the slice of the config that decides it."""

import hashlib
import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

import fewlabel.report
from fewlabel.columns.contents import IMAGE_SUFFIXES, is_file, is_image_name
from fewlabel.core.errors import InputError
from fewlabel.core.paths import CONFIG, ROOT
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.settings import explain
from fewlabel.data.download import checksum, without_secrets
from fewlabel.report.power import hopeless_tests
from fewlabel.study.config import Study
from fewlabel.study.method import Method
from fewlabel.study.reuse import FinishedStudy, Reuse
from fewlabel.study.running.folder import ResultsFolder
from fewlabel.study.running.sources import source_hash
from fewlabel.study.shipped import STUDIES, read_yaml

DEFAULT_CONFIG, PAPERS_CONFIG = STUDIES["default"], STUDIES["papers"]
_checksum = cache(checksum)  # Each of a dataset's jobs asks for it.
# The keys of an experiment that change no fit, or only through the methods' own descriptions.
_NOT_OF_A_FIT = {
    "title",
    "subject",
    "views",
    "negligible_gain",
    "roles",
    "published",
    "slow",
    "methods",
    "grid",
    "encoder",
}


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
        self.experiments = {experiment.name: experiment for experiment in self.study.selected}
        self.methods = {name: self.study.methods_of(experiment) for name, experiment in self.experiments.items()}
        self.datasets = {name: self.study.all_datasets[name] for e in self.study.selected for name in e.datasets}
        # The folder that each dataset's relative paths start from, and the user's own files that it is read from.
        self.homes: dict[str, Path] = {}
        self.local_files: dict[str, list[Path]] = {}
        for name in self.datasets:
            self.homes[name], self.local_files[name] = self._find_files(name)
        self.folder = ResultsFolder(self.results, self.config_file, self._fingerprint)
        self.reuse = Reuse([FinishedStudy(self._find_finished(folder)) for folder in self.study.reuse])
        for job in self._all_jobs() if self.study.reuse else ():
            experiment, _, family = job
            if not self.experiments[experiment].keep_predictions:  # Only a fit gives them.
                names = [method.name for method in self.job_methods(experiment, family)]
                self.reuse.look_for(job, self.fingerprints[experiment], list(dict.fromkeys(names)))

    @classmethod
    def of_papers(cls) -> Self:
        """The study whose results are committed as the reference."""
        return cls(read_yaml(PAPERS_CONFIG), [PAPERS_CONFIG])

    def jobs(self) -> Iterator[dict[str, str]]:
        """The wildcards of each fit job: an experiment, a dataset and a family of methods."""
        for job in self._all_jobs():
            if job not in self.reuse.found:
                yield dict(zip(("experiment", "dataset", "family"), job, strict=True))

    def families(self, experiment: str) -> list[str]:
        """The names of the jobs that an experiment has for each dataset."""
        own = self.experiments[experiment]
        families = [str(method.family) for method in self.methods[experiment] if method.name != CONSTANT]
        return list(dict.fromkeys(families)) if families and own.splits_by_family else [own.kind]

    def job_methods(self, experiment: str, family: str) -> list[Method]:
        """The constant predictor takes no time, so it is in every job rather than in one of its own."""
        methods = self.methods[experiment]
        if not self.experiments[experiment].splits_by_family:
            return methods
        return [method for method in methods if method.family == family or method.name == CONSTANT]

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
        own, entry = self.experiments[experiment], self.datasets[dataset]
        settings = own.model_dump(mode="json", exclude=_NOT_OF_A_FIT | ({"metrics"} if own.keep_predictions else set()))
        return json.dumps({
            "experiment": settings | {"datasets": [dataset]},
            "methods": list(map(_describe_method, self.job_methods(experiment, family))),
            "dataset": {"dataset": dataset, "simulated": entry.simulated, "rows_of": entry.same_rows_as or dataset},
            "seed": self.study.seed,
        })  # fmt: skip

    def describe_scoring(self, experiment: str, dataset: str) -> str:
        """The input of the step that scores kept predictions."""
        settings = self.experiments[experiment].model_dump(mode="json", exclude=_NOT_OF_A_FIT)
        return json.dumps(settings | {"datasets": [dataset]})

    def describe_study(self) -> str:
        """What the record of a run needs: the config with every default filled in, and where all else comes from."""
        names = dict.fromkeys(method.name for methods in self.methods.values() for method in methods)
        methods = [self.study.all_methods[name] for name in names]
        config = {
            "name": self.study.name,
            "seed": self.study.seed,
            "datasets": [dataset.model_dump(mode="json") for dataset in self.datasets.values()],
            "methods": [m.model_dump(mode="json", by_alias=True, exclude={"variant", "twin_variant"}) for m in methods],
            "experiments": [experiment.model_dump(mode="json", by_alias=True) for experiment in self.study.selected],
        }
        data = {
            name: {source.filename: source.sha256 for source in dataset.sources} | self.local_checksums(name)
            for name, dataset in self.datasets.items()
        }
        reused = self.reuse.describe()
        record = json.dumps({"reused": reused, "data": data, "config": config, "fingerprints": self.fingerprints})
        return re.sub(r'(?<=")https?://[^"]*', lambda url: without_secrets(url[0]), record)

    @cached_property
    def fingerprints(self) -> dict[str, dict[str, Any]]:
        """For each experiment, digests of all that its scores depend on. `study/reuse.py` compares them."""
        datasets = {
            name: _digest(
                self.describe_dataset(name), *self.local_checksums(name).values(), self.code("prepare", entry.modules)
            )
            for name, entry in self.datasets.items()
        }
        found = {}
        for name, own in self.experiments.items():
            settings = own.model_dump(mode="json", exclude=_NOT_OF_A_FIT | {"name", "datasets", "keep_predictions"})
            code = self.code("split"), self.code("fit", [self._kind(name), *self.metric_functions(name)])
            methods: dict[str, list[Any]] = defaultdict(list)
            for method in self.methods[name]:
                methods[method.name] += [_describe_method(method), source_hash(*method.class_paths())]
            found[name] = {
                "settings": _digest(settings, self.study.seed, code),
                "datasets": {dataset: datasets[dataset] for dataset in own.datasets},
                "methods": {method: _digest(parts) for method, parts in methods.items()},
            }
        return found

    def local_checksums(self, dataset: str) -> dict[str, str]:
        """The SHA-256 of the user's own files. Their dates do not tell of a change: a copy may keep an old one."""
        paths = [
            path for file in self.local_files[dataset] for path in (file, *_images_named_in(file, self.homes[dataset]))
        ]
        return {str(path): _checksum(path) for path in paths}

    def describe_report(self) -> str:
        """The input of the steps that read the scores."""
        keys = {"name", "title", "subject", "negligible_gain", "roles", "published"}
        return json.dumps([
            own.model_dump(mode="json", include=keys)
            | {"views": self._views(name), "user_methods": self._own_methods(name)}
            for name, own in self.experiments.items()
        ])  # fmt: skip

    def hopeless_tests(self) -> dict[str, list[str]]:
        """For each experiment, the tests that have too few datasets to reach significance."""
        found = {}
        for name, own in self.experiments.items():
            entries = (self.datasets[dataset] for dataset in own.datasets)
            datasets = [(entry.task, entry.simulated, entry.same_rows_as or entry.name) for entry in entries]
            found[name] = list(hopeless_tests(datasets, self._views(name), len(self.methods[name]), own.n_budgets))
        return found

    def published_files(self) -> list[Path]:
        """The files of published figures that the experiments name."""
        return sorted({CONFIG / "published" / f"{e.published}.csv" for e in self.study.selected if e.published})

    def templates(self) -> list[Path]:
        """The files that the report page is made from."""
        return sorted(Path(fewlabel.report.__file__).with_name("templates").iterdir())

    def code(self, step: str, names: Sequence[str] = ()) -> str:
        """A hash of the source that a step imports, and of the named modules and classes."""
        return source_hash(f"fewlabel.study.steps.{step}", *names)

    def job_classes(self, experiment: str, family: str) -> list[str]:
        """The kind of experiment, the estimators and the metrics that a fit job runs."""
        classes = [path for method in self.job_methods(experiment, family) for path in method.class_paths()]
        metrics = [] if self.experiments[experiment].keep_predictions else self.metric_functions(experiment)
        return list(dict.fromkeys([self._kind(experiment), *classes, *metrics]))

    def metric_functions(self, experiment: str) -> list[str]:
        """Those that the user names."""
        return [metric.function for metric in self.experiments[experiment].metrics if metric.function]

    def n_fits(self, experiment: str, family: str) -> int:
        """About how many fits a job makes."""
        own = self.experiments[experiment]
        return max(len(self.job_methods(experiment, family)), 1) * own.fits_per_method()

    def view_modules(self) -> list[str]:
        """The modules that draw this study's tables and figures."""
        return [f"fewlabel.report.views.{view}" for name in self.experiments for view in self._views(name)]

    def _own_methods(self, experiment: str) -> list[str]:
        return [method.name for method in self.study.methods if method.name in self.experiments[experiment].methods]

    def _views(self, experiment: str) -> list[str]:
        """A comparison sets the user's own methods against their rivals, whatever else it shows."""
        own = self.experiments[experiment]
        rivals = ["rivals"] if own.has_constant and self._own_methods(experiment) else []
        return list(dict.fromkeys([*own.views, *rivals]))

    def _fingerprint(self) -> str:
        return _digest(self.fingerprints, [experiment.keep_predictions for experiment in self.study.selected])

    def _all_jobs(self) -> Iterator[tuple[str, str, str]]:
        for name, experiment in self.experiments.items():
            yield from product([name], experiment.datasets, self.families(name))

    def _kind(self, experiment: str) -> str:
        kind = type(self.experiments[experiment])
        return f"{kind.__module__}.{kind.__name__}"

    def _find_finished(self, folder: Path) -> Path:
        if folder.resolve() == self.results.resolve():
            raise InputError(f"reuse: {folder} is this study's own folder")
        homes = (home for home in (Path(), self.config_file.parent, ROOT) if (home / folder).is_dir())
        return next(homes, Path()) / folder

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


def _describe_method(method: Method) -> dict[str, Any]:
    return method.model_dump(mode="json", exclude={"threads", "gpu"})


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@cache
def _images_named_in(table: Path, home: Path) -> list[Path]:
    """The images that a table in a text format points to, from its own folder or from `home`."""
    if table.suffix.lower() not in (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson"):
        return []
    with table.open(errors="surrogateescape") as lines:
        named = (line for line in lines if any(suffix in line.lower() for suffix in IMAGE_SUFFIXES))
        names = {name for line in named for cell in re.split('[,;|\t"]', line) if is_image_name(name := cell.strip())}
    paths = (folder / Path(name).expanduser() for name in names for folder in (table.parent, home))
    return sorted({path for path in paths if is_file(str(path))})
