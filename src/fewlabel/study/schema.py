"""The JSON schema of a config, made from the models that read it. Running this module writes `config/schema.json`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from fewlabel.core.paths import CONFIG
from fewlabel.data.catalogue import Dataset, reader_keys
from fewlabel.study.config import Study
from fewlabel.study.experiment import kind_of, kinds

SCHEMA = CONFIG / "schema.json"


class _Plain(GenerateJsonSchema):
    """Without titles that repeat the key, and without defaults, which differ between kinds."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Any:
        return self.generate_inner(schema["schema"])


def config_schema() -> dict[str, Any]:
    """It knows the keys and their types. Whether names and parameters exist is checked when a study starts."""
    models = {"": Study} | {kind: kind_of(kind) for kind in kinds()}
    refs, found = models_json_schema([(model, "validation") for model in models.values()], schema_generator=_Plain)
    shared = found["$defs"]
    by_kind = {name: shared.pop(refs[model, "validation"]["$ref"].rpartition("/")[2]) for name, model in models.items()}
    study, text = by_kind.pop(""), {"type": "string"}

    keys = {kind: [*own["properties"], "extends", "add_methods"] for kind, own in by_kind.items()}
    types = {
        key: _any_of(own["properties"][key] for own in by_kind.values() if key in own["properties"])
        for key in dict.fromkeys(key for own in by_kind.values() for key in own["properties"])
    }
    experiment = _variants("kind", keys, types | {"extends": text, "add_methods": types["methods"]})
    experiment["if"] = {"not": {"required": ["extends"]}}
    experiment["then"] = {"required": ["name", "datasets"]}
    shared["Experiment"] = {"anyOf": [text, experiment]}

    types = {key: own for key, own in shared[Dataset.__name__]["properties"].items() if key != "options"}
    shared[Dataset.__name__] = _variants("reader", reader_keys(), types, default="table") | {"required": ["name"]}
    shared["Metric"] = {"anyOf": [text, shared["Metric"] | {"required": []}]}
    return {"$schema": _Plain.schema_dialect, **study, "required": [], "$defs": shared}


def schema_text() -> str:
    """As the file holds it."""
    return json.dumps(config_schema(), indent=1, ensure_ascii=False) + "\n"


def _variants(tag: str, keys: Mapping[str, list[str]], types: Mapping[str, Any], default: str = "") -> dict[str, Any]:
    """An object whose `tag` decides which keys it may have."""
    properties = {key: types.get(key, {}) for own in keys.values() for key in own} | {tag: {"enum": list(keys)}}
    cases = [
        {
            "if": {"properties": {tag: {"const": name}}, "required": [] if name == default else [tag]},
            "then": {"propertyNames": {"pattern": f"^({'|'.join(own)})$"}},
        }
        for name, own in keys.items()
    ]
    return {"type": "object", "properties": properties, "additionalProperties": False, "allOf": cases}


def _any_of(schemas: Iterable[dict[str, Any]]) -> dict[str, Any]:
    distinct = list({json.dumps(schema): schema for schema in schemas}.values())
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


if __name__ == "__main__":
    SCHEMA.write_text(schema_text(), encoding="utf-8")
