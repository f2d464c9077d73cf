"""A JSON Schema as lines. A request may come to take more, so each type that it takes is a line of its own. A reply may
not come to hold another type, so all of its types are one line."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

CHOICES = ("oneOf", "anyOf")


def as_request(name: str, schema: Any) -> Iterator[str]:
    yield name
    yield from (f"{name} takes {kind}" for kind in _kinds(schema))
    for part in _parts(schema):
        yield from (f"{name} takes {json.dumps(value)}" for value in part.get("enum", []))
        yield from (f"{name} requires {field}" for field in part.get("required", []))
        for field, inner in part.get("properties", {}).items():
            lines = as_request(f"{name}.{field}", inner)
            # Only an object can come to require something, so only it needs a line as an owner.
            is_object = any("properties" in one for one in _parts(inner))
            yield from (line for line in lines if is_object or line != f"{name}.{field}")


def as_reply(name: str, schema: Any, presence: str = "is") -> Iterator[str]:
    yield f"{name} {presence} {' or '.join(_kinds(schema))}"
    for part in _parts(schema):
        yield from (f"{name} can be {json.dumps(value)}" for value in part.get("enum", []))
        for field, inner in part.get("properties", {}).items():
            yield from as_reply(
                f"{name}.{field}", inner, "is" if field in part.get("required", []) else "is, if there,"
            )


def references(value: Any) -> Iterator[str]:
    """The names of the schemas to which any part of a document refers."""
    if isinstance(value, dict) and "$ref" in value:
        yield value["$ref"].rpartition("/")[2]
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from references(inner)


def _parts(schema: Any) -> Iterator[Any]:
    """The schema, and those written out inside it for its choices, its parts and its items."""
    yield schema
    for inner in [*(one for key in (*CHOICES, "allOf") for one in schema.get(key, [])), schema.get("items")]:
        if inner:
            yield from _parts(inner)


def _kinds(schema: Any) -> list[str]:
    if "$ref" in schema:
        return list(references(schema))
    if "allOf" in schema:
        return [" and ".join(kind for part in schema["allOf"] for kind in _kinds(part))]
    if choices := [one for key in CHOICES for one in schema.get(key, [])]:
        return sorted({kind for choice in choices for kind in _kinds(choice)})
    kinds = schema.get("type", "anything")
    return sorted(_kind(kind, schema) for kind in (kinds if isinstance(kinds, list) else [kinds]))


def _kind(kind: str, schema: Any) -> str:
    if kind == "array":
        return f"array of ({' or '.join(_kinds(schema.get('items') or {}))})"
    if kind == "object" and isinstance(values := schema.get("additionalProperties"), dict):
        return f"map of ({' or '.join(_kinds(values))})"
    return f"{kind} ({schema['format']})" if "format" in schema and kind != "null" else kind
