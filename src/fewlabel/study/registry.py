"""The built-in methods: one YAML file a family in `config/methods`, one entry a method."""

import yaml

from fewlabel.core.paths import CONFIG
from fewlabel.study.method import Method


def load_registry() -> dict[str, Method]:
    """All built-in methods by name."""
    methods: dict[str, Method] = {}
    for path in sorted((CONFIG / "methods").glob("*.yaml")):
        for name, entry in yaml.safe_load(path.read_bytes()).items():
            if name in methods:
                raise ValueError(f"{path.name} repeats the method {name!r} of {methods[name].family}.yaml")
            methods[name] = Method.model_validate({"name": name, "family": path.stem, **entry})
    return methods
