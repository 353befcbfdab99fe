"""What the workflow's rules ask of a study: its jobs, and for each the slice of the config that decides it."""

import hashlib
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

import fewlabel.report
from fewlabel.core.errors import InputError
from fewlabel.core.paths import CONFIG, ROOT
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.settings import explain
from fewlabel.core.sources import source_hash
from fewlabel.data.download import without_secrets
from fewlabel.report.power import hopeless_tests
from fewlabel.study.config import Study
from fewlabel.study.local_files import LocalFiles
from fewlabel.study.method import Method
from fewlabel.study.reuse import Fingerprints, FinishedStudy, FitJob, Reuse
from fewlabel.study.running.folder import ResultsFolder
from fewlabel.study.shipped import STUDIES, read_yaml

DEFAULT_CONFIG = STUDIES["default"]
PAPERS_CONFIG = STUDIES["papers"]

# The keys of an experiment that only the report reads.
_REPORT_KEYS = {"title", "subject", "views", "negligible_gain", "roles", "published"}
# The keys that change no fit, or that reach a fit only through the descriptions of its methods.
_KEYS_OUTSIDE_FITS = _REPORT_KEYS | {"slow", "methods", "grid", "encoder"}
_URL_IN_JSON = re.compile(r'(?<=")https?://[^"]*')


class Plan:
    """The jobs of a checked study, and the inputs of each.

    The `describe_…` methods return JSON, which a rule keeps in its `params`. Snakemake reruns a job when that changes.

    Parameters
    ----------
    config : mapping
        The config, as Snakemake merged it.
    config_files : sequence of paths
        The files that it was merged from. The last one names the study.
    """

    def __init__(self, config: Mapping[str, Any], config_files: Sequence[str | Path] = ()) -> None:
        self.config_file = Path(config_files[-1]).resolve() if config_files else DEFAULT_CONFIG
        # A user's modules may lie beside their config or in the working folder. Jobs inherit this search path.
        for folder in (self.config_file.parent, Path.cwd()):
            if str(folder) not in sys.path:
                sys.path.append(str(folder))
        self.study = _read_study(config, self.config_file)

        self.experiments = {experiment.name: experiment for experiment in self.study.selected}
        self.methods = {name: self.study.methods_of(experiment) for name, experiment in self.experiments.items()}
        self.datasets = {
            name: self.study.all_datasets[name] for experiment in self.study.selected for name in experiment.datasets
        }
        self.local_files = {name: LocalFiles.find(dataset, self.config_file) for name, dataset in self.datasets.items()}

        self.results = Path("results", self.study.name)
        self.folder = ResultsFolder(self.results, self.config_file, self._study_fingerprint)
        self.reuse = self._find_spared_jobs()

    @classmethod
    def of_papers(cls) -> Self:
        """Plan the papers study, whose results are committed as the reference."""
        return cls(read_yaml(PAPERS_CONFIG), [PAPERS_CONFIG])

    # The jobs

    def jobs(self) -> Iterator[dict[str, str]]:
        """Yield the wildcards of each fit job that has to run: an experiment, a dataset and a family of methods."""
        for job in self._all_jobs():
            if job not in self.reuse.spared:
                yield job._asdict()

    def families(self, experiment: str) -> list[str]:
        """Name the jobs that an experiment has for each dataset: its families of methods, or else its kind alone."""
        settings = self.experiments[experiment]
        families = [str(method.family) for method in self.methods[experiment] if method.name != CONSTANT]
        if families and settings.splits_by_family:
            return list(dict.fromkeys(families))
        return [settings.kind]

    def job_methods(self, experiment: str, family: str) -> list[Method]:
        """List the methods of a fit job. The constant predictor takes no time, so it is in every job."""
        methods = self.methods[experiment]
        if not self.experiments[experiment].splits_by_family:
            return methods
        return [method for method in methods if method.family == family or method.name == CONSTANT]

    def n_fits(self, experiment: str, family: str) -> int:
        """Estimate how many fits a job makes."""
        n_methods = max(len(self.job_methods(experiment, family)), 1)
        return n_methods * self.experiments[experiment].fits_per_method()

    def hopeless_tests(self) -> dict[str, list[str]]:
        """List for each experiment the tests that have too few datasets to reach significance."""
        tests = {}
        for name, experiment in self.experiments.items():
            datasets = [self.datasets[dataset] for dataset in experiment.datasets]
            facts = [(dataset.task, dataset.simulated, dataset.same_rows_as or dataset.name) for dataset in datasets]
            tests[name] = list(hopeless_tests(facts, self._views(name), len(self.methods[name]), experiment.n_budgets))
        return tests

    # The slice of the config that each step gets

    def describe_download(self, dataset: str) -> str:
        """Describe the files that the download step fetches."""
        return json.dumps([source.model_dump(mode="json") for source in self.datasets[dataset].sources])

    def describe_dataset(self, dataset: str) -> str:
        """Describe the dataset that the prepare step reads."""
        return json.dumps(self.datasets[dataset].model_dump(mode="json"))

    def describe_split(self, experiment: str) -> str:
        """Describe the splits that the split step draws."""
        return json.dumps(self.experiments[experiment].model_dump(mode="json", include=set(SplitPlan.model_fields)))

    def describe_job(self, experiment: str, dataset: str, family: str) -> str:
        """Describe a fit job, with nothing about other datasets, other families or the report."""
        excluded = _KEYS_OUTSIDE_FITS
        if self.experiments[experiment].keep_predictions:  # A later step scores them.
            excluded = excluded | {"metrics"}
        settings = self.experiments[experiment].model_dump(mode="json", exclude=excluded)

        entry = self.datasets[dataset]
        job = {
            "experiment": settings | {"datasets": [dataset]},
            "methods": [_describe_method(method) for method in self.job_methods(experiment, family)],
            "dataset": {"dataset": dataset, "simulated": entry.simulated, "rows_of": entry.same_rows_as or dataset},
            "seed": self.study.seed,
        }
        return json.dumps(job)

    def describe_scoring(self, experiment: str, dataset: str) -> str:
        """Describe the experiment for the step that scores its kept predictions on one dataset."""
        settings = self.experiments[experiment].model_dump(mode="json", exclude=_KEYS_OUTSIDE_FITS)
        return json.dumps(settings | {"datasets": [dataset]})

    def describe_study(self) -> str:
        """Describe the study for its provenance: the config with all defaults, the data's checksums, and reuse."""
        method_names = dict.fromkeys(method.name for methods in self.methods.values() for method in methods)
        methods = [self.study.all_methods[name] for name in method_names]
        config = {
            "name": self.study.name,
            "seed": self.study.seed,
            "datasets": [dataset.model_dump(mode="json") for dataset in self.datasets.values()],
            "methods": [
                method.model_dump(mode="json", by_alias=True, exclude={"variant", "twin_variant"}) for method in methods
            ],
            "experiments": [experiment.model_dump(mode="json", by_alias=True) for experiment in self.study.selected],
        }

        checksums = {}
        for name, dataset in self.datasets.items():
            downloads = {source.filename: source.sha256 for source in dataset.sources}
            checksums[name] = downloads | self.local_files[name].checksums()

        record = {
            "reused": self.reuse.describe(),
            "data": checksums,
            "config": config,
            "fingerprints": self.fingerprints,
        }
        return _URL_IN_JSON.sub(lambda match: without_secrets(match[0]), json.dumps(record))

    def describe_report(self) -> str:
        """Describe the experiments for the steps that turn scores into tables, figures and the page."""
        descriptions = []
        for name, experiment in self.experiments.items():
            description = experiment.model_dump(mode="json", include=_REPORT_KEYS | {"name"})
            description["views"] = self._views(name)
            description["user_methods"] = self._user_methods(name)
            descriptions.append(description)
        return json.dumps(descriptions)

    # The files and the code that the steps depend on

    def published_files(self) -> list[Path]:
        """List the files of published figures that the experiments name."""
        names = {experiment.published for experiment in self.study.selected if experiment.published}
        return sorted(CONFIG / "published" / f"{name}.csv" for name in names)

    def templates(self) -> list[Path]:
        """List the files that the report page is made from."""
        return sorted(Path(fewlabel.report.__file__).with_name("templates").iterdir())

    def code_hash(self, step: str, import_paths: Sequence[str] = ()) -> str:
        """Hash the source of a step, of further modules and classes that it loads, and of all that these import."""
        return source_hash(f"fewlabel.study.steps.{step}", *import_paths)

    def job_classes(self, experiment: str, family: str) -> list[str]:
        """List the import paths of the kind of experiment, the estimators and the metrics that a fit job runs."""
        paths = [self._experiment_class_path(experiment)]
        for method in self.job_methods(experiment, family):
            paths += method.class_paths()
        if not self.experiments[experiment].keep_predictions:
            paths += self.metric_functions(experiment)
        return list(dict.fromkeys(paths))

    def metric_functions(self, experiment: str) -> list[str]:
        """List the import paths of the user's metrics in an experiment."""
        return [metric.function for metric in self.experiments[experiment].metrics if metric.function]

    def view_modules(self) -> list[str]:
        """List the modules that draw this study's tables and figures."""
        return [f"fewlabel.report.views.{view}" for name in self.experiments for view in self._views(name)]

    @cached_property
    def fingerprints(self) -> dict[str, Fingerprints]:
        """For each experiment, digests of all that its scores depend on. `study/reuse.py` compares them."""
        dataset_digests = {name: self._dataset_digest(name) for name in self.datasets}
        return {
            name: Fingerprints(
                settings=self._settings_digest(name),
                datasets={dataset: dataset_digests[dataset] for dataset in experiment.datasets},
                methods=self._method_digests(name),
            )
            for name, experiment in self.experiments.items()
        }

    def _dataset_digest(self, dataset: str) -> str:
        """Hash a dataset's entry, its local files and the code that reads it."""
        checksums = self.local_files[dataset].checksums()
        code = self.code_hash("prepare", self.datasets[dataset].modules)
        return _digest(self.describe_dataset(dataset), *checksums.values(), code)

    def _settings_digest(self, experiment: str) -> str:
        """Hash what all fits of an experiment share: its settings, the seed, and the code that splits and scores."""
        excluded = _KEYS_OUTSIDE_FITS | {"name", "datasets", "keep_predictions"}
        settings = self.experiments[experiment].model_dump(mode="json", exclude=excluded)
        split_code = self.code_hash("split")
        fit_code = self.code_hash("fit", [self._experiment_class_path(experiment), *self.metric_functions(experiment)])
        return _digest(settings, self.study.seed, [split_code, fit_code])

    def _method_digests(self, experiment: str) -> dict[str, str]:
        """Hash each method of an experiment: the parameters and the code of all its variants."""
        parts: dict[str, list[object]] = defaultdict(list)
        for method in self.methods[experiment]:
            parts[method.name] += [_describe_method(method), source_hash(*method.class_paths())]
        return {name: _digest(method_parts) for name, method_parts in parts.items()}

    def _study_fingerprint(self) -> str:
        """Hash all that the study's results depend on."""
        return _digest(self.fingerprints, [experiment.keep_predictions for experiment in self.study.selected])

    def _user_methods(self, experiment: str) -> list[str]:
        """Name the methods of an experiment that the user defined."""
        return [method.name for method in self.study.methods if method.name in self.experiments[experiment].methods]

    def _views(self, experiment: str) -> list[str]:
        """Name an experiment's views. A comparison with a user's method always sets it against its rivals."""
        views = list(self.experiments[experiment].views)
        if self.experiments[experiment].has_constant and self._user_methods(experiment):
            views.append("rivals")
        return list(dict.fromkeys(views))

    def _all_jobs(self) -> Iterator[FitJob]:
        """Yield every fit job, spared or not."""
        for name, experiment in self.experiments.items():
            for dataset, family in product(experiment.datasets, self.families(name)):
                yield FitJob(name, dataset, family)

    def _experiment_class_path(self, experiment: str) -> str:
        cls = type(self.experiments[experiment])
        return f"{cls.__module__}.{cls.__name__}"

    def _find_spared_jobs(self) -> Reuse:
        """Look for each fit job's scores in the studies that `reuse` names."""
        reuse = Reuse([FinishedStudy(self._find_results(folder)) for folder in self.study.reuse])
        if not reuse.studies:
            return reuse

        for job in self._all_jobs():
            if self.experiments[job.experiment].keep_predictions:
                continue  # Only a fit gives predictions.
            names = [method.name for method in self.job_methods(job.experiment, job.family)]
            reuse.look_for(job, self.fingerprints[job.experiment], list(dict.fromkeys(names)))
        return reuse

    def _find_results(self, folder: Path) -> Path:
        """Find another study's results: in the working folder, beside the config, or among the shipped files."""
        if folder.resolve() == self.results.resolve():
            raise InputError(f"reuse: {folder} is this study's own folder")
        for home in (Path(), self.config_file.parent, ROOT):
            if (home / folder).is_dir():
                return home / folder
        return folder


def _read_study(config: Mapping[str, Any], config_file: Path) -> Study:
    """Check a config. Without a `name`, the study is named after its file."""
    name = "default" if config_file == DEFAULT_CONFIG else config_file.stem.replace(" ", "_")
    try:
        return Study.model_validate({"name": name, **config})
    except ValidationError as error:
        raise InputError(f"{config_file.name}: {explain(error)}") from None


def _describe_method(method: Method) -> dict[str, Any]:
    """Describe a method without the hardware that it asks for, so that a change of that refits nothing."""
    return method.model_dump(mode="json", exclude={"threads", "gpu"})


def _digest(*parts: object) -> str:
    """Hash values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
