"""Fetch a dataset's files into the cache that all studies share."""

import json
from pathlib import Path

from fewlabel.data.download import Source, fetch


def run(dataset: str, sources: str, receipt: str) -> None:
    """Fetch the files that `sources` describes, and list their checksums in the file `receipt`."""
    pinned = [Source.model_validate(source) for source in json.loads(sources)]
    for source in pinned:
        fetch(source, needed_by=f"the dataset {dataset}")
    Path(receipt).write_text("".join(f"{source.sha256}  {source.name}\n" for source in pinned), encoding="utf-8")
