RESULTS = plan.results
LOGS = RESULTS / "logs"
WORK = RESULTS / "work"


wildcard_constraints:
    experiment="[^/]+",
    dataset="[^/]+",
    family="[^/]+",


def growing(amount):
    """A resource that doubles with each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)


def download_receipt(wildcards):
    return [WORK / "downloads" / f"{wildcards.dataset}.txt"] if plan.datasets[wildcards.dataset].sources else []


def split_file(wildcards):
    uses_splits = plan.experiments[wildcards.experiment].uses_splits
    return [RESULTS / "splits" / wildcards.experiment / f"{wildcards.dataset}.npz"] if uses_splits else []
