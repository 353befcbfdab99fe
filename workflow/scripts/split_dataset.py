"""Draw the splits that all methods of an experiment share."""

import json
import pickle
from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0], f"dataset {snakemake.wildcards.dataset}"):
    from fewlabel.core.protocol.seeds import derive_seed
    from fewlabel.core.protocol.splits import SplitPlan, save_splits

    described = json.loads(snakemake.params.split)
    items = pickle.loads(Path(snakemake.input[0]).read_bytes())
    seed = derive_seed(described["seed"], snakemake.wildcards.dataset)
    save_splits(SplitPlan.model_validate(described["plan"]).make(items, seed), len(items.known), snakemake.output[0])
