"""`only`: some experiments or datasets of a study."""

from collections.abc import Mapping, Sequence

from fewlabel.core.errors import InputError, nearest
from fewlabel.study.experiment import Experiment
from fewlabel.study.shipped import expand


def select(
    experiments: Sequence[Experiment], only: Sequence[str], suites: Mapping[str, Sequence[str]]
) -> list[Experiment]:
    """The named experiments, or all, on the named datasets, or all. Each brings those whose scores it reads."""
    by_name = {experiment.name: experiment for experiment in experiments}
    used = dict.fromkeys(name for experiment in experiments for name in experiment.datasets)
    for name in only:
        if name not in by_name and used.keys().isdisjoint(expand([name], suites)):
            raise InputError(f"only: {nearest('experiment or dataset of this study', name, [*by_name, *used])}")
    chosen = [name for name in only if name in by_name] or list(by_name)
    chosen += [needed for name in chosen for needed in by_name[name].needs()]
    datasets = expand([name for name in only if name not in by_name], suites) or list(used)
    kept = {
        name: experiment.model_copy(update={"datasets": own})
        for name, experiment in by_name.items()
        if name in chosen and (own := tuple(dataset for dataset in experiment.datasets if dataset in datasets))
    }
    if not (selected := [experiment for experiment in kept.values() if experiment.needs().keys() <= kept.keys()]):
        raise InputError("only: none of these experiments has any of these datasets")
    return selected
