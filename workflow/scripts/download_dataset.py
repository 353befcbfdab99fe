"""Fetch a dataset's files into the cache, and list their checksums."""

import json
from pathlib import Path

from fewlabel.data.catalogue import Dataset
from fewlabel.data.download import fetch
from fewlabel.study.logs import logged

with logged(snakemake.log[0]):
    dataset = Dataset.model_validate(json.loads(snakemake.params.dataset)["entry"])
    for source in dataset.sources:
        fetch(source, needed_by=f"the dataset {dataset.name}")
    Path(snakemake.output[0]).write_text("".join(f"{s.sha256}  {s.location}\n" for s in dataset.sources))
