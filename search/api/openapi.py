"""Replies and dataclasses as DRF serializers, and their pydantic schemas in the dialect of OpenAPI 3.0."""

from functools import cache
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import ResolvedComponent, build_choice_description_list, safe_ref
from pydantic import TypeAdapter
from rest_framework.serializers import Serializer

from search.replies import Reply


class PydanticSerializer(Serializer[Any]):
    shape: type
    adapter: TypeAdapter[Any]

    def to_representation(self, instance: Any) -> Any:
        return self.adapter.dump_python(instance, mode="json", exclude_defaults=True)


@cache
def serializer_for(shape: type, name: str = "") -> type[PydanticSerializer]:
    """`name` is its name in the schema, by default the class's."""
    return type(name or shape.__name__, (PydanticSerializer,), {"shape": shape, "adapter": TypeAdapter(shape)})


class PydanticSchema(OpenApiSerializerExtension):
    target_class = PydanticSerializer
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        schema = self.target.adapter.json_schema(ref_template="#/components/schemas/{model}")
        if not issubclass(self.target.shape, Reply):
            schema.pop("description", None)  # a dataclass's docstring is for developers
        for name, nested in schema.pop("$defs", {}).items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, _object_schema(nested), name)
            auto_schema.registry.register_on_missing(component)
        return _object_schema(schema)


def _object_schema(schema: dict[str, Any]) -> dict[str, Any]:
    return {key: schema[key] for key in ("type", "description") if key in schema} | {
        "properties": {name: _field_schema(field) for name, field in schema["properties"].items()},
        "required": sorted(schema["required"]),
    }


def _field_schema(original: dict[str, Any]) -> dict[str, Any]:
    """As drf-spectacular spells a serializer's field."""
    field = {key: value for key, value in original.items() if key not in ("title", "default", "anyOf")}
    if "anyOf" in original:
        field |= original["anyOf"][0]
        if "default" not in original:  # otherwise None is left out
            field["nullable"] = True
    for key in field.keys() & {"items", "additionalProperties"}:
        field[key] = {} if field[key] is True else _field_schema(field[key])
    if field.get("type") == "number":
        field["format"] = "double"
    if choices := field.get("enum"):
        listed = build_choice_description_list((choice, choice) for choice in choices)
        field["description"] = f"{field.get('description', '')}\n\n{listed}".strip()
        field["enum"] = [*choices, None] if field.get("nullable") else choices
    return safe_ref(field)
