"""The JSON schema of a config, made from the models that read it. Running this module writes `config/schema.json`."""

import json
from collections.abc import Iterable, Mapping

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core.core_schema import WithDefaultSchema

from fewlabel.core.paths import CONFIG
from fewlabel.data.catalogue import Dataset, reader_keys
from fewlabel.study.config import Study
from fewlabel.study.experiment import experiment_class, kinds

SCHEMA = CONFIG / "schema.json"
_STRING = {"type": "string"}


class _PlainSchemaGenerator(GenerateJsonSchema):
    """Schema generator that leaves out titles, which repeat the key, and defaults, which differ between kinds."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def config_schema() -> JsonSchemaValue:
    """Build the schema of a config's keys and their types. Whether names exist is checked when a study starts."""
    classes = {kind: experiment_class(kind) for kind in kinds()}
    models: list[type[BaseModel]] = [Study, *classes.values()]
    _, generated = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_PlainSchemaGenerator
    )

    definitions = generated["$defs"]
    study = definitions.pop(Study.__name__)
    properties_by_kind = {kind: definitions.pop(cls.__name__)["properties"] for kind, cls in classes.items()}

    # An experiment and a metric may each be given by a name alone.
    definitions["Experiment"] = {"anyOf": [_STRING, _experiment_schema(properties_by_kind)]}
    definitions["Metric"] = {"anyOf": [_STRING, definitions["Metric"] | {"required": []}]}
    definitions[Dataset.__name__] = _dataset_schema(definitions[Dataset.__name__]["properties"])
    return {"$schema": _PlainSchemaGenerator.schema_dialect, **study, "required": [], "$defs": definitions}


def schema_text() -> str:
    """Write the schema as the text of `config/schema.json`."""
    return json.dumps(config_schema(), indent=1, ensure_ascii=False) + "\n"


def _experiment_schema(properties_by_kind: Mapping[str, JsonSchemaValue]) -> JsonSchemaValue:
    """Join the schemas of all kinds into that of an entry of `experiments`."""
    alternatives: dict[str, list[JsonSchemaValue]] = {}
    for properties in properties_by_kind.values():
        for key, key_schema in properties.items():
            alternatives.setdefault(key, []).append(key_schema)
    types = {key: _any_of(schemas) for key, schemas in alternatives.items()}
    types["extends"] = _STRING
    types["add_methods"] = types["methods"]

    keys = {kind: [*properties, "extends", "add_methods"] for kind, properties in properties_by_kind.items()}
    schema = _tagged_object("kind", keys, types)
    schema["if"] = {"not": {"required": ["extends"]}}
    schema["then"] = {"required": ["name", "datasets"]}
    return schema


def _dataset_schema(properties: JsonSchemaValue) -> JsonSchemaValue:
    """Build the schema of an entry of `datasets`, in which the reader's options stand beside the other keys."""
    types = {key: key_schema for key, key_schema in properties.items() if key != "options"}
    return _tagged_object("reader", reader_keys(), types, default="table") | {"required": ["name"]}


def _tagged_object(
    tag: str, allowed_keys: Mapping[str, list[str]], types: JsonSchemaValue, default: str = ""
) -> JsonSchemaValue:
    """Build the schema of an object in which the value of the key `tag` decides which other keys are allowed."""
    properties = {}
    cases = []
    for tag_value, keys in allowed_keys.items():
        for key in keys:
            properties[key] = types.get(key, {})
        condition = {"properties": {tag: {"const": tag_value}}, "required": [] if tag_value == default else [tag]}
        cases.append({"if": condition, "then": {"propertyNames": {"pattern": f"^({'|'.join(keys)})$"}}})

    properties[tag] = {"enum": list(allowed_keys)}
    return {"type": "object", "properties": properties, "additionalProperties": False, "allOf": cases}


def _any_of(schemas: Iterable[JsonSchemaValue]) -> JsonSchemaValue:
    """Join schemas as alternatives, each distinct one once."""
    distinct = list({json.dumps(schema): schema for schema in schemas}.values())
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


if __name__ == "__main__":
    SCHEMA.write_text(schema_text(), encoding="utf-8")
