rule download_dataset:
    """The files go to a cache that all studies share. The output is a receipt with their checksums."""
    output:
        WORK / "downloads/{dataset}.txt",
    log:
        LOGS / "download/{dataset}.log",
    priority: 2
    localrule: True
    conda:
        "../../environment.yml"
    params:
        sources=lambda wildcards: plan.describe_download(wildcards.dataset),
    script:
        "../scripts/download_dataset.py"


rule prepare_dataset:
    input:
        download_receipt,
        lambda wildcards: plan.local_files(wildcards.dataset),
    output:
        data=WORK / "data/{dataset}.pickle",
        to_split=WORK / "items/{dataset}.pickle",
    log:
        LOGS / "prepare/{dataset}.log",
    priority: 2
    conda:
        "../../environment.yml"
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        dataset=lambda wildcards: plan.describe_dataset(wildcards.dataset),
        code=lambda wildcards: plan.code("prepare_dataset", plan.datasets[wildcards.dataset].modules),
    script:
        "../scripts/prepare_dataset.py"


rule split_dataset:
    input:
        rules.prepare_dataset.output.to_split,
    output:
        RESULTS / "splits/{experiment}/{dataset}.npz",
    log:
        LOGS / "split/{experiment}/{dataset}.log",
    priority: 2
    conda:
        "../../environment.yml"
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        split=lambda wildcards: plan.describe_split(wildcards.experiment),
        code=plan.code("split_dataset"),
    script:
        "../scripts/split_dataset.py"
