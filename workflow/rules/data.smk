rule mark_record:
    """Without its record, Snakemake would take any result for current. All jobs then run, and find their fits by key."""
    output:
        RECORD_MARKER,
    log:
        LOGS / "mark_record.log",
    priority: 3
    localrule: True
    run:
        Path(output[0]).touch()


rule download_dataset:
    """Fetch a dataset's files. It runs on the submitting host, since a cluster's nodes often have no network."""
    output:
        WORK / "downloads/{dataset}.txt",
    log:
        LOGS / "download/{dataset}.log",
    priority: 2
    retries: 1  # For a transfer that breaks off. A busy server is asked again within the job.
    localrule: True
    params:
        sources=lambda wildcards: plan.describe_download(wildcards.dataset),
    run:
        step("download", log, dataset=wildcards.dataset, receipt=output[0], **params)


rule prepare_dataset:
    """Read a dataset once, for all the jobs that use it."""
    input:
        download_receipt,
        local_files,
        RECORD_MARKER,
    output:
        WORK / "data/{dataset}.pickle.gz",
    log:
        LOGS / "prepare/{dataset}.log",
    priority: 2
    resources:
        mem_mb=memory,
        runtime=runtime,
    params:
        entry=lambda wildcards: plan.describe_dataset(wildcards.dataset),
        home=lambda wildcards: str(plan.local_files[wildcards.dataset].home),
        files=lambda wildcards: plan.describe_files(wildcards.dataset),
        code=lambda wildcards: plan.code_hash("prepare", plan.datasets[wildcards.dataset].modules),
    run:
        step("prepare", log, entry=params.entry, home=params.home, prepared=output[0])


rule split_dataset:
    """Draw an experiment's splits of a dataset. It takes milliseconds, which is not worth a place in a cluster's queue."""
    input:
        rules.prepare_dataset.output,
    output:
        RESULTS / "splits/{experiment}/{dataset}.npz",
    log:
        LOGS / "split/{experiment}/{dataset}.log",
    priority: 2
    localrule: True
    params:
        plan=lambda wildcards: plan.describe_split(wildcards.experiment),
        seed=plan.study.seed,
        code=lambda _: plan.code_hash("split"),
    run:
        step(
            "split",
            log,
            dataset=wildcards.dataset,
            prepared=input[0],
            plan=params.plan,
            seed=params.seed,
            splits=output[0],
        )
