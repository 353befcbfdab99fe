@contextmanager
def one_line_errors():
    """End the run with a one-line message, not a traceback, on a user's mistake."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


with one_line_errors():
    plan = Plan(config, workflow.overwrite_configfiles)
    plan.folder.check()
    job_resources.decide_optional_gpus()

RESULTS = plan.results
LOGS = RESULTS / "logs"
WORK = RESULTS / "work"
# It is lost along with Snakemake's record of the jobs.
RECORD_MARKER = Path(".snakemake", f"tracks-{plan.study.name}")


envvars:
    job_resources.OPTIONAL_GPU,


wildcard_constraints:
    experiment="[^/]+",
    dataset="[^/]+",
    family="[^/]+",
    study=f"{re.escape(plan.study.name)}|reference",


resource_scopes:
    gpu_percent="local",


def works_on_study():
    """Whether this run's targets depend on the study's data. Those of `paper_figures` do not."""
    return any(job.rule.name == "prepare_dataset" for job in workflow.dag.jobs)


def forces_fits():
    """Whether the user asked for the fits to be done again, whatever their keys."""
    settings = workflow.dag_settings
    return settings.forceall or "fit_methods" in map(str, settings.forcerun)


@contextmanager
def job_errors():
    """Hand a job's failure to Snakemake as an error of its own, which it logs without a traceback."""
    try:
        yield
    except JobFailed as failure:
        raise WorkflowError(str(failure)) from None


def step(name, log, /, **arguments):
    """Run a module of `fewlabel.study.steps` in a process of its own."""
    with job_errors():
        launch(name, log[0], **arguments)


def fit_step(wildcards, log, threads, n_gpus, job, input, outcome):
    """Run the fit step, with the threads and the GPU that its job was given."""
    classes = plan.job_classes(wildcards.experiment, wildcards.family)
    prepared, *splits = input
    arguments = {"job": job, "prepared": prepared, "splits": splits, "outcome": outcome}
    with job_errors():
        launch_fit(log[0], classes, threads, bool(n_gpus), **arguments, **plan.job_surroundings(**wildcards))


def methods_of(wildcards):
    """The methods of a fit job."""
    return plan.job_methods(wildcards.experiment, wildcards.family)


def data_mb(input):
    """The size of a job's input files. Those of a dry run may not exist yet."""
    return sum(os.path.getsize(path) for path in input if os.path.isfile(path)) / 1e6


def memory(wildcards, input, attempt):
    return job_resources.memory_mb(data_mb(input), attempt)


def runtime(wildcards, input, attempt):
    return job_resources.minutes(data_mb(input), attempt)


def fit_runtime(wildcards, input, attempt):
    n_fits = plan.n_fits(wildcards.experiment, wildcards.family)
    return job_resources.minutes(data_mb(input), attempt, n_fits)


def download_receipt(wildcards):
    """The output of a dataset's download job, in a list that is empty if it has nothing to download."""
    if not plan.datasets[wildcards.dataset].sources:
        return []
    return [WORK / "downloads" / f"{wildcards.dataset}.txt"]


def local_files(wildcards):
    """The user's files that a dataset is read from."""
    return plan.local_files[wildcards.dataset].paths


def split_file(experiment, dataset):
    """The file of a dataset's splits, in a list that is empty if the experiment uses none."""
    if not plan.experiments[experiment].uses_splits:
        return []
    return [RESULTS / "splits" / experiment / f"{dataset}.npz"]


def join_lines(*texts):
    """Put each text that is not empty on a line."""
    return "\n".join(text for text in texts if text)


def report_files(folder):
    """The last files of the study in this results folder."""
    return [folder / name for name in ("tables", "figures", "report.html", "complete.txt")]


@cache
def plan_of(study):
    """The plan of this run's study, or of the reference: the papers study, with committed scores for its fits."""
    return Plan.of_papers() if study == "reference" else plan


def report_inputs(wildcards):
    """The files that a study's tables, figures and page are made from."""
    folder = Path("results", wildcards.study)
    return {
        "scores": folder / ("scores.csv.gz" if wildcards.study == "reference" else "scores.csv"),
        "plot_data": folder / "plot_data",
        "published": plan_of(wildcards.study).published_files(),
    }
