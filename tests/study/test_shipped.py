"""The shipped definitions, and configs that select from them."""

from pathlib import Path

import pytest
from pydantic import ValidationError

from fewlabel.data.catalogue import load_catalogue
from fewlabel.study import shipped
from fewlabel.study.config import Study

RELEASED = Path(__file__).with_name("released")


def study(*experiments, **top):
    return Study.model_validate({"name": "mine", "experiments": list(experiments), **top})


def from_file(path):
    return Study.model_validate({"name": "mine", **shipped.read_yaml(path)})


def test_an_entry_takes_every_key_that_it_does_not_set():
    (whole,), (own,) = study("papers/qsar").experiments, study({"extends": "papers/qsar", "repeats": 1}).experiments
    assert (whole.repeats, whole.max_rows, whole.subject) == (5, 2000, "Molecules")
    assert own == whole.model_copy(update={"repeats": 1})


def test_suites_expand_in_order_and_a_users_names_come_first():
    own = {"datasets": [{"name": "binary", "path": "my.csv"}], "suites": {"small": ["iris", "wine"]}}
    entry = {"extends": "families", "datasets": ["wine", "small", "binary", "crowds"], "kind": "weak_labels"}
    own["suites"]["crowds"] = ["small", "digits"]
    assert study(entry, **own).experiments[0].datasets == ("wine", "iris", "binary", "digits")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("familes", "did you mean 'families'"),
        ({"extends": "paper/families"}, "did you mean 'papers/families'"),
        ({"extends": "families", "add_methods": "RF"}, "as a list"),
        ({"extends": "families", "datasets": ["loop"]}, "the suite loop holds itself"),
    ],
)
def test_a_bad_entry_is_refused_with_the_cause(entry, message):
    with pytest.raises(ValidationError, match=message):
        study(entry, suites={"loop": ["iris", "loop"]})


def test_every_definition_and_every_dataset_is_in_a_study():
    experiments = [own for path in shipped.STUDIES.values() for own in from_file(path).experiments]
    assert {own.name for own in experiments} == {name for _, name, _ in shipped.entries("experiments")}
    assert {name for own in experiments for name in own.datasets} == set(load_catalogue())
    assert not shipped.suites().keys() & load_catalogue().keys()


@pytest.mark.parametrize("file", ["config.yaml", "papers.yaml", "quick.yaml"])
def test_a_config_of_the_first_release_opens_whole(file):
    given, read = shipped.read_yaml(RELEASED / file)["experiments"], from_file(RELEASED / file).experiments
    for entry, experiment in zip(given, read, strict=True):
        assert experiment.model_dump(mode="json", exclude_unset=True).items() >= entry.items()
