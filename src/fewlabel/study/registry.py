"""The built-in methods: one YAML file a family in `config/methods`, one entry a method."""

from fewlabel.study.method import Method
from fewlabel.study.shipped import entries


def load_registry() -> dict[str, Method]:
    """All built-in methods by name."""
    return {name: Method(name=name, family=family, **entry) for family, name, entry in entries("methods")}
