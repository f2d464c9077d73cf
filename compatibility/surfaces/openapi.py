"""The OpenAPI document, without its prose."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from surfaces.json_schema import as_reply, as_request, references


def lines(document: Any) -> Iterator[str]:
    schemas = document["components"]["schemas"]
    requests, replies = [], list(document["components"]["responses"].values())
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield from _operation(f"{method.upper()} {path}", operation)
            requests.append([operation.get("parameters"), operation.get("requestBody")])
            replies.append(operation["responses"])
    for name in _reachable(requests, schemas):
        yield from as_request(name, schemas[name])
    for name in _reachable(replies, schemas):
        yield from as_reply(name, schemas[name])


def _operation(route: str, operation: Any) -> Iterator[str]:
    yield route
    yield f"{route} is {operation['operationId']}, for the role {operation['x-role']}"
    for parameter in operation.get("parameters", []):
        name = f"{parameter['in']} {parameter['name']}"
        if parameter["in"] != "path":
            yield from as_request(f"{route} {name}", parameter["schema"])
        if parameter.get("required"):
            yield f"{route} requires {name}"
    body = operation.get("requestBody", {})
    if body.get("required"):
        yield f"{route} requires a body"
    for media_type, content in body.get("content", {}).items():
        yield from as_request(f"{route} body {media_type}", content["schema"])
    for status, response in operation["responses"].items():
        for media_type, content in response.get("content", {}).items():
            yield from as_reply(f"{route} {status} {media_type}", content["schema"])


def _reachable(start: Any, schemas: Any) -> set[str]:
    found: set[str] = set()
    waiting = list(references(start))
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting.extend(references(schemas[name]))
    return found
