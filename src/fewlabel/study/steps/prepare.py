"""Read a dataset once, and keep it with its task for the jobs that follow."""

import json
import os
from contextlib import chdir

from fewlabel.data.catalogue import Dataset
from fewlabel.data.download import cache_folder
from fewlabel.study.running import store


def run(entry: str, home: str, prepared: str) -> None:
    """Read the dataset that `entry` describes, and save it in `prepared`. Its relative paths start from `home`."""
    os.environ["FEWLABEL_CACHE"] = str(cache_folder().absolute())  # Where the download step left the files.
    with chdir(home):
        dataset = Dataset.model_validate(json.loads(entry))
        data = dataset.load()

    task = dataset.task or str(data.task)
    store.save((task, data), prepared)
