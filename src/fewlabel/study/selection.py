"""The config key `only`, which narrows a study to some of its experiments or datasets."""

from collections.abc import Mapping, Sequence

from fewlabel.core.errors import InputError, nearest
from fewlabel.study.experiment import Experiment
from fewlabel.study.shipped import expand_suites


def select(
    experiments: Sequence[Experiment], only: Sequence[str], suites: Mapping[str, Sequence[str]]
) -> list[Experiment]:
    """Keep the experiments that `only` names, on the datasets that it names. Naming none of either keeps them all.

    An experiment brings those whose scores it reads.
    """
    by_name = {experiment.name: experiment for experiment in experiments}
    all_datasets = dict.fromkeys(name for experiment in experiments for name in experiment.datasets)
    other_names = [name for name in only if name not in by_name]
    for name in other_names:
        if all_datasets.keys().isdisjoint(expand_suites([name], suites)):
            raise InputError(f"only: {nearest('experiment or dataset of this study', name, [*by_name, *all_datasets])}")

    named_experiments = [name for name in only if name in by_name] or list(by_name)
    wanted_experiments = set(named_experiments)
    for name in named_experiments:
        wanted_experiments.update(by_name[name].required_experiments())
    wanted_datasets = expand_suites(other_names, suites) or list(all_datasets)

    narrowed = {}
    for name, experiment in by_name.items():
        datasets = tuple(dataset for dataset in experiment.datasets if dataset in wanted_datasets)
        if name in wanted_experiments and datasets:
            narrowed[name] = experiment.model_copy(update={"datasets": datasets})

    # An experiment goes when one whose scores it reads has no dataset left.
    selected = [
        experiment for experiment in narrowed.values() if experiment.required_experiments().keys() <= narrowed.keys()
    ]
    if not selected:
        raise InputError("only: none of these experiments has any of these datasets")
    return selected
