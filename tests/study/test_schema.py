from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from fewlabel.study import shipped
from fewlabel.study.schema import SCHEMA, config_schema, schema_text

VALIDATOR = Draft202012Validator(config_schema())
ENTRY = {"name": "e", "datasets": ["wine"]}


def test_the_published_schema_is_current():
    assert SCHEMA.read_text(encoding="utf-8") == schema_text(), "run: python src/fewlabel/study/schema.py"
    Draft202012Validator.check_schema(VALIDATOR.schema)


def test_it_takes_all_that_is_shipped_or_was_released():
    for path in [*shipped.STUDIES.values(), *Path(__file__).with_name("released").glob("*.yaml")]:
        VALIDATOR.validate(shipped.read_yaml(path))
    named = {
        key: [{"name": name, **entry} for _, name, entry in shipped.entries(key)] for key in ("methods", "experiments")
    }
    catalogue = [shipped.read_yaml(path).get("datasets", {}) for path in SCHEMA.parent.glob("catalogue/*.yaml")]
    VALIDATOR.validate(
        named | {"datasets": [{"name": name, **entry} for entries in catalogue for name, entry in entries.items()]}
    )


def test_it_takes_the_short_forms():
    keys = {
        "metrics": ["mae", {"function": "my.cost_loss"}],
        "encoder": "TextEncoder",
        "grid": {"M": {"a": {"b": [1]}}},
    }
    VALIDATOR.validate({"only": "a,b", "experiments": ["families", ENTRY | keys | {"n_labeled": [0.1, 20]}]})


@pytest.mark.parametrize(
    "config",
    [
        {"sead": 1},
        {"experiments": [{"name": "e"}]},
        {"experiments": [ENTRY | {"repeats": 0}]},
        {"experiments": [ENTRY | {"repeets": 2}]},
        {"experiments": [ENTRY | {"kind": "harm", "strategies": ["margin"]}]},
        {"methods": [{"name": "m"}]},
        {"datasets": [{"name": "d", "path": "my.csv", "target": "y"}]},
    ],
)
def test_it_refuses_what_a_study_refuses(config):
    assert not VALIDATOR.is_valid(config)
