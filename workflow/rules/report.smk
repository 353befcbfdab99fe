rule test_significance:
    """The tests, and all tables and findings."""
    input:
        scores=RESULTS / "scores.csv",
        plot_data=RESULTS / "plot_data",
        published=plan.published_files(),
    output:
        folder=report(
            directory(RESULTS / "tables"), patterns=["{name}.csv"], caption="../report/tables.rst", category="Tables"
        ),
        contents=WORK / "tables.pickle",
    log:
        LOGS / "test_significance.log",
    conda:
        "../../environment.yml"
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        experiments=lambda _: plan.describe_report(),
        code=plan.code("test_significance", plan.view_modules()),
    script:
        "../scripts/test_significance.py"


rule draw_figures:
    input:
        **rules.test_significance.input,
    output:
        folder=report(
            directory(RESULTS / "figures"),
            patterns=["{name}.png"],
            caption="../report/figures.rst",
            category="Figures",
        ),
        contents=WORK / "figures.pickle",
    log:
        LOGS / "draw_figures.log",
    conda:
        "../../environment.yml"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        experiments=lambda _: plan.describe_report(),
        code=plan.code("draw_figures", plan.view_modules()),
    script:
        "../scripts/draw_figures.py"


rule write_report:
    input:
        **rules.test_significance.input,
        tables=rules.test_significance.output.contents,
        figures=rules.draw_figures.output.contents,
        figure_folder=rules.draw_figures.output.folder,
        templates=plan.templates(),
    output:
        page=report(RESULTS / "report.html", caption="../report/page.rst", category="Findings"),
        problems=WORK / "problems.txt",
    log:
        LOGS / "write_report.log",
    localrule: True
    conda:
        "../../environment.yml"
    params:
        name=plan.study.name,
        experiments=lambda _: plan.describe_report(),
        code=plan.code("write_report"),
    script:
        "../scripts/write_report.py"


rule check_fits:
    """Comes last, so that a failed fit ends the run non-zero and still leaves a report."""
    input:
        **rules.write_report.output,
    output:
        RESULTS / "complete.txt",
    log:
        LOGS / "check_fits.log",
    localrule: True
    conda:
        "../../environment.yml"
    script:
        "../scripts/check_fits.py"
