rule check_plan:
    """Say before the fits which tests they cannot decide, and which fits are spared."""
    output:
        RESULTS / "plan.txt",
    log:
        LOGS / "check_plan.log",
    priority: 3
    localrule: True
    params:
        text=lambda _: join_lines(
            plan_text(plan.hopeless_tests()) or "Every test can reach significance.", *plan.reuse.notes()
        ),
        shown=lambda _, output: join_lines(plan_message(plan.hopeless_tests(), output[0]), *plan.reuse.notes()),
    message:
        "{params.shown}"
    run:
        Path(output[0]).write_text(f"{params.text}\n", encoding="utf-8")


rule fit_methods:
    """Fit one family of methods on one dataset, over all label counts and repeats."""
    input:
        prepared=rules.prepare_dataset.output[0],
        splits=lambda wildcards: split_file(wildcards.experiment, wildcards.dataset),
    output:
        WORK / "fits/{experiment}/{dataset}/{family}.pickle.gz",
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
        code=lambda wildcards: plan.code_hash("fit", plan.job_classes(wildcards.experiment, wildcards.family)),
    run:
        fit_step(wildcards, log, threads, resources.gpu, params.job, input, output[0])


rule score_predictions:
    """Score the predictions that an experiment keeps. It is apart from the fits, so a new metric refits nothing."""
    input:
        lambda wildcards: expand(rules.fit_methods.output, family=plan.families(wildcards.experiment), **wildcards),
    output:
        outcome=WORK / "scores/{experiment}/{dataset}.pickle.gz",
        predictions=RESULTS / "predictions/{experiment}/{dataset}.parquet",
    log:
        LOGS / "score/{experiment}/{dataset}.log",
    resources:
        mem_mb=memory,
        runtime=runtime,
    params:
        experiment=lambda wildcards: plan.describe_scoring(**wildcards),
        code=lambda wildcards: plan.code_hash("score", plan.metric_functions(wildcards.experiment)),
    run:
        step("score", log, experiment=params.experiment, outcomes=list(input), **output)


rule gather_scores:
    """Join the scores and plot data of all jobs, and record where they come from."""
    input:
        list(dict.fromkeys(map(scores_file, plan.jobs()))),
    output:
        scores=report(RESULTS / "scores.csv", caption="../report/scores.rst", category="Scores"),
        plot_data=directory(RESULTS / "plot_data"),
        provenance=report(RESULTS / "provenance.json", caption="../report/provenance.rst", category="Scores"),
    log:
        LOGS / "gather_scores.log",
    localrule: True
    params:
        study=lambda _: plan.describe_study(),
        code=lambda _: plan.code_hash("gather"),
    run:
        step("gather", log, outcomes=list(input), study=params.study, **output)
