"""Fetch a dataset's files into the cache, and list their checksums."""

import json
from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0]):
    from fewlabel.data.download import Source, fetch

    sources = [Source.model_validate(source) for source in json.loads(snakemake.params.sources)]
    for source in sources:
        fetch(source, needed_by=f"the dataset {snakemake.wildcards.dataset}")
    Path(snakemake.output[0]).write_text("".join(f"{s.sha256}  {s.location}\n" for s in sources))
