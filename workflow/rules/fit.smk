rule fit_methods:
    """One family of methods on one dataset, over all label counts and repeats."""
    input:
        data=rules.prepare_dataset.output.data,
        splits=split_file,
    output:
        WORK / "fits/{experiment}/{dataset}/{family}.pickle",
    log:
        LOGS / "fit/{experiment}/{dataset}/{family}.log",
    priority: lambda wildcards: int(plan.experiments[wildcards.experiment].slow)
    conda:
        "../../environment.yml"
    threads: 1
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
    params:
        job=lambda wildcards: plan.describe_job(**wildcards),
        code=lambda wildcards: plan.job_code(wildcards.experiment, wildcards.family),
    script:
        "../scripts/fit_methods.py"


rule gather_scores:
    input:
        [rules.fit_methods.output[0].format(**job) for job in plan.jobs()],
    output:
        scores=report(RESULTS / "scores.csv", caption="../report/scores.rst", category="Scores"),
        plot_data=directory(RESULTS / "plot_data"),
    log:
        LOGS / "gather_scores.log",
    localrule: True
    conda:
        "../../environment.yml"
    params:
        code=plan.code("gather_scores"),
    script:
        "../scripts/gather_scores.py"
