"""Read a dataset once, and keep it with its task for the jobs that follow."""

import json
import pickle
from contextlib import chdir
from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0]):
    from fewlabel.core.protocol.splits import Items
    from fewlabel.data.catalogue import Dataset
    from fewlabel.data.tables.targets import task_of

    described = json.loads(snakemake.params.dataset)
    with chdir(described["home"]):
        dataset = Dataset.model_validate(described["entry"])
        data = dataset.load()
    Path(snakemake.output.data).write_bytes(pickle.dumps((dataset.task or task_of(data), data)))
    Path(snakemake.output.to_split).write_bytes(pickle.dumps(Items.of(data)))
