"""Fetch a dataset's files into the cache, and list their checksums."""

import json
from pathlib import Path

from fewlabel.data.download import Source, fetch
from fewlabel.study.logs import logged

with logged(snakemake.log[0]):
    sources = [Source.model_validate(source) for source in json.loads(snakemake.params.sources)]
    for source in sources:
        fetch(source, needed_by=f"the dataset {snakemake.wildcards.dataset}")
    Path(snakemake.output[0]).write_text("".join(f"{s.sha256}  {s.location}\n" for s in sources))
