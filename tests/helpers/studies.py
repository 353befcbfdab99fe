"""Run a study's steps in this process, in the order of the workflow's rules."""

import sys
from pathlib import Path

from fewlabel.core import sources
from fewlabel.core.protocol.scores import read_scores
from fewlabel.study import local_files
from fewlabel.study.steps import fit, gather, predictions, prepare, split


def forget(*modules):
    """Forget the user's modules and the checksums of files, as a new run has."""
    for name in modules:
        sys.modules.pop(name, None)
    local_files._cached_checksum.cache_clear()
    for function in (sources.source_hash, sources.source_dates, sources._location, sources._module_files):
        function.cache_clear()


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new, 1))
    sources._read_code.cache_clear()
    sources._date_when_read.clear()


def run_steps(plan):
    """Run every job that is not spared, and return the scores without their seconds."""
    work = plan.results / "work"
    work.mkdir(parents=True, exist_ok=True)
    for dataset in plan.datasets:
        prepare.run(plan.describe_dataset(dataset), ".", str(work / dataset))

    for job in plan.jobs():
        prepared = str(work / job["dataset"])
        splits = []
        if plan.experiments[job["experiment"]].uses_splits:
            splits = [str(work / "splits.npz")]
            split.run(job["dataset"], prepared, plan.describe_split(job["experiment"]), plan.study.seed, *splits)
        outcome = plan.outcome_file(**job)
        outcome.parent.mkdir(parents=True, exist_ok=True)
        fit.run(plan.describe_job(**job), prepared, splits, str(outcome), **plan.job_surroundings(**job))

    for name, experiment in plan.experiments.items():
        for dataset in experiment.datasets if experiment.keep_predictions else ():
            outcomes = [str(plan.outcome_file(name, dataset, family)) for family in plan.families(name)]
            predictions.run(outcomes, str(plan.results / f"{name}.{dataset}.parquet"))

    files = ("scores.csv", "fits.parquet", "jobs.parquet", "plot_data", "provenance.json")
    gather.run(plan.describe_jobs(), plan.describe_study(), *(str(plan.results / file) for file in files))
    return read_scores(plan.results / "scores.csv").drop(columns="seconds")


def plot_data_of(plan):
    """The text of each file of plot data."""
    return {path.name: path.read_text() for path in Path(plan.results, "plot_data").iterdir()}
