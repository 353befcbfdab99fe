rule test_significance:
    """Run the significance tests, and write all tables and findings."""
    input:
        unpack(report_inputs),
    output:
        folder=report(
            directory("results/{study}/tables"),
            patterns=["{name}.csv"],
            caption="../report/tables.rst",
            category="Tables",
        ),
        contents="results/{study}/work/tables.pickle.gz",
    log:
        "results/{study}/logs/test_significance.log",
    resources:
        mem_mb=memory,
        runtime=runtime,
    params:
        experiments=lambda wildcards: plan_of(wildcards.study).describe_report(),
        code=lambda wildcards: plan.code_hash("tables", plan_of(wildcards.study).view_modules()),
    run:
        step("tables", log, scores=input.scores, plot_data=input.plot_data, experiments=params.experiments, **output)


rule draw_figures:
    """Draw the figures of every experiment's views."""
    input:
        unpack(report_inputs),
        style=plan.figures.style_files,
    output:
        folder=report(
            directory("results/{study}/figures"),
            patterns=["{name}.png"],
            caption="../report/figures.rst",
            category="Figures",
        ),
        contents="results/{study}/work/figures.pickle.gz",
    log:
        "results/{study}/logs/draw_figures.log",
    resources:
        mem_mb=memory,
        runtime=runtime,
    params:
        experiments=lambda wildcards: plan_of(wildcards.study).describe_report(),
        settings=plan.figures.model_dump_json(),
        code=lambda wildcards: plan.code_hash("figures", plan_of(wildcards.study).view_modules()),
    run:
        files = {name: input[name] for name in ("scores", "plot_data")}
        step("figures", log, experiments=params.experiments, settings=params.settings, **files, **output)


rule write_report:
    """Write the report page, and the list of what failed."""
    input:
        unpack(report_inputs),
        tables=rules.test_significance.output.contents,
        figures=rules.draw_figures.output.contents,
        table_folder=rules.test_significance.output.folder,
        figure_folder=rules.draw_figures.output.folder,
        provenance="results/{study}/provenance.json",
        templates=plan.templates(),
    output:
        page=report("results/{study}/report.html", caption="../report/page.rst", category="Findings"),
        failures="results/{study}/work/failures.txt",
    log:
        "results/{study}/logs/write_report.log",
    localrule: True
    params:
        name=lambda wildcards: plan_of(wildcards.study).study.name,
        experiments=lambda wildcards: plan_of(wildcards.study).describe_report(),
        code=lambda _: plan.code_hash("page"),
    run:
        files = {name: input[name] for name in ("scores", "plot_data", "provenance", "tables", "figures")}
        step("page", log, name=params.name, experiments=params.experiments, **files, **output)


rule check_fits:
    """Fail if a fit or a view failed. It comes last, so that such a run still leaves a report."""
    input:
        **rules.write_report.output,
    output:
        receipt="results/{study}/complete.txt",
    log:
        "results/{study}/logs/check_fits.log",
    localrule: True
    run:
        step("check", log, **input, **output)
