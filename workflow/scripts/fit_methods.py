"""Fit and score one family of methods on one dataset."""

import json
import pickle
from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0], f"dataset {snakemake.wildcards.dataset}"):
    from fewlabel.core.protocol.splits import load_splits
    from fewlabel.study.fit import fit_and_score

    task, data = pickle.loads(Path(snakemake.input.data).read_bytes())
    splits = [split for path in snakemake.input.splits for split in load_splits(path)]
    outcome = fit_and_score(json.loads(snakemake.params.job), task, data, splits)
    Path(snakemake.output[0]).write_bytes(pickle.dumps(outcome))
