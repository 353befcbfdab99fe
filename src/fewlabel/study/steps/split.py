"""Draw the splits that all methods of an experiment share."""

import json
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.core.protocol.splits import SplitPlan, save_splits
from fewlabel.study.running import store


def run(dataset: str, prepared: str, plan: str, seed: int, splits: str) -> None:
    """Draw the splits that `plan` describes, and save them in the file `splits`.

    They depend on the study's seed and the dataset's name, not on the experiment's name.
    """
    _, data = store.load(prepared)
    try:
        split_plan = SplitPlan.model_validate(json.loads(plan))
        drawn_splits = split_plan.make(data, derive_seed(seed, dataset))
    except InputError as error:
        raise InputError(f"dataset {dataset}: {error}") from None
    save_splits(drawn_splits, len(data.known), Path(splits))
