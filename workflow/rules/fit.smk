rule check_plan:
    """Say before the fits which tests they cannot decide, and which fits are spared."""
    input:
        RECORD_MARKER,
    output:
        RESULTS / "plan.txt",
    log:
        LOGS / "check_plan.log",
    priority: 3
    localrule: True
    params:
        text=lambda _: join_lines(
            plan_text(plan.hopeless_tests()) or "Every test can reach significance.", *plan.reuse_notes()
        ),
        shown=lambda _, output: join_lines(plan_message(plan.hopeless_tests(), output[0]), *plan.reuse_notes()),
    message:
        "{params.shown}"
    run:
        Path(output[0]).write_text(f"{params.text}\n", encoding="utf-8")


rule fit_methods:
    """Fit one family of methods on one dataset, over all label counts and repeats. A fit whose key is known is skipped."""
    input:
        prepared=rules.prepare_dataset.output[0],
        splits=lambda wildcards: split_file(wildcards.experiment, wildcards.dataset),
    output:
        plan.outcome_file("{experiment}", "{dataset}", "{family}"),
    log:
        LOGS / "fit/{experiment}/{dataset}/{family}.log",
    priority: lambda wildcards: int(plan.experiments[wildcards.experiment].slow)
    retries: 2  # For a job that ran out of memory. A method's own error is a result, and fails no job.
    threads: lambda wildcards: job_resources.threads(methods_of(wildcards))
    resources:
        mem_mb=memory,
        runtime=fit_runtime,
        gpu=lambda wildcards: job_resources.n_gpus(methods_of(wildcards)),
        gpu_percent=lambda wildcards: job_resources.gpu_percent(methods_of(wildcards)),
    params:
        job=lambda wildcards: plan.describe_job(**wildcards),
        code=lambda _: plan.code_hash("fit"),
    run:
        fit_step(wildcards, log, threads, resources.gpu, params.job, input, output[0])


rule write_predictions:
    """Write the predictions that an experiment keeps for one dataset."""
    input:
        lambda wildcards: expand(rules.fit_methods.output, family=plan.families(wildcards.experiment), **wildcards),
    output:
        predictions=RESULTS / "predictions/{experiment}/{dataset}.parquet",
    log:
        LOGS / "predictions/{experiment}/{dataset}.log",
    resources:
        mem_mb=memory,
        runtime=runtime,
    params:
        code=lambda _: plan.code_hash("predictions"),
    run:
        step("predictions", log, outcomes=list(input), **output)


rule gather_scores:
    """Join the scores and plot data of all jobs, and record where they come from."""
    input:
        [plan.outcome_file(**job) for job in plan.jobs()],
        [study.folder / JOBS_FILE for study in plan.reused if study.has_keys],
        RECORD_MARKER,
    output:
        scores=report(RESULTS / "scores.csv", caption="../report/scores.rst", category="Scores"),
        fits=RESULTS / FITS_FILE,
        jobs=RESULTS / JOBS_FILE,
        plot_data=directory(RESULTS / "plot_data"),
        provenance=report(RESULTS / "provenance.json", caption="../report/provenance.rst", category="Scores"),
    log:
        LOGS / "gather_scores.log",
    localrule: True
    params:
        entries=lambda _: plan.describe_jobs(),
        study=lambda _: plan.describe_study(),
        code=lambda _: plan.code_hash("gather"),
    run:
        step("gather", log, entries=params.entries, study=params.study, **output)
