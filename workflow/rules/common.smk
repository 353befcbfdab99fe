@contextmanager
def one_line_errors():
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


with one_line_errors():
    plan = Plan(config, workflow.overwrite_configfiles)
    plan.folder.check()

RESULTS = plan.results
LOGS = RESULTS / "logs"
WORK = RESULTS / "work"


wildcard_constraints:
    experiment="[^/]+",
    dataset="[^/]+",
    family="[^/]+",
    study=f"{re.escape(plan.study.name)}|reference",


resource_scopes:
    gpu_percent="local",


@contextmanager
def job_errors():
    try:
        yield
    except JobFailed as failure:
        raise WorkflowError(str(failure)) from None


def step(name, log, /, **arguments):
    """Run a module of `fewlabel.study.steps` in a process of its own."""
    with job_errors():
        launch(name, log[0], **arguments)


def fit_step(wildcards, log, threads, n_gpus, job, input, outcome):
    classes = plan.job_classes(wildcards.experiment, wildcards.family)
    with job_errors():
        launch_fit(log[0], classes, threads, bool(n_gpus), job, input[0], list(input[1:]), outcome)


def methods_of(wildcards):
    return plan.job_methods(wildcards.experiment, wildcards.family)


def data_mb(input):
    """The size of a job's input files. Those of a dry run may not exist yet."""
    return sum(os.path.getsize(path) for path in input if os.path.isfile(path)) / 1e6


def memory(wildcards, input, attempt):
    return needs.memory_mb(data_mb(input), attempt)


def runtime(wildcards, input, attempt):
    return needs.minutes(data_mb(input), attempt)


def fit_runtime(wildcards, input, attempt):
    return needs.minutes(data_mb(input), attempt, plan.n_fits(wildcards.experiment, wildcards.family))


def download_receipt(wildcards):
    return [WORK / "downloads" / f"{wildcards.dataset}.txt"] if plan.datasets[wildcards.dataset].sources else []


def local_files(wildcards):
    """Snakemake asks for these whenever a target depends on the study's data."""
    plan.folder.wanted = True
    return plan.local_files[wildcards.dataset]


def split_file(experiment, dataset):
    return [RESULTS / "splits" / experiment / f"{dataset}.npz"] if plan.experiments[experiment].uses_splits else []


def lines(*texts):
    return "\n".join(filter(None, texts))


def scores_of_job(job):
    keeps = plan.experiments[job["experiment"]].keep_predictions
    return (rules.score_predictions if keeps else rules.fit_methods).output[0].format(**job)


def report_files(folder):
    return [folder / name for name in ("tables", "figures", "report.html", "complete.txt")]


@cache
def plan_of(study):
    """The reference is the papers study, with committed scores in place of its fits."""
    return Plan.of_papers() if study == "reference" else plan


def scores_of(wildcards):
    folder = Path("results", wildcards.study)
    return {
        "scores": folder / ("scores.csv.gz" if wildcards.study == "reference" else "scores.csv"),
        "plot_data": folder / "plot_data",
        "published": plan_of(wildcards.study).published_files(),
    }
