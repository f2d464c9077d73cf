"""Between Python's values and the API's JSON."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from retentio.errors import InvalidInputError


def encode(value: Any) -> str:
    """JSON in ASCII, so that half a surrogate pair reaches the engine's rule for it."""
    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"the request cannot be written as JSON: {error}") from None


def plain(value: Any) -> Any:
    """What stands in JSON for a value that has no form of its own there."""
    if isinstance(value, datetime):
        # To Python a time with no zone is local, while to the engine it would be UTC.
        return (value if value.tzinfo else value.astimezone()).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {name.rstrip("_"): field for name, field in dataclasses.asdict(value).items() if field is not None}
    # Pydantic's models, such as the messages that OpenAI's and Anthropic's clients return.
    if hasattr(value, "model_dump") and not isinstance(value, type):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"it holds a {type(value).__name__}; give text, numbers, times, lists and dicts")


def decode(kind: Any, value: Any) -> Any:
    """Builds a reply of this type. Fields that a newer server has added are left out."""
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin in (Union, UnionType):
        return decode(arguments[0], value)  # The only unions in replies are `T | None`.
    if origin is list:
        return [decode(arguments[0], item) for item in value]
    if kind is datetime:
        return datetime.strptime(value, "%Y-%m-%dT%H:%M:%S.%f%z" if "." in value else "%Y-%m-%dT%H:%M:%S%z")
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        return kind(**{name: decode(field, value[key]) for name, key, field in _fields(kind) if key in value})
    return value


@cache
def _fields(kind: type) -> list[tuple[str, str, Any]]:
    return [(name, name.rstrip("_"), field) for name, field in get_type_hints(kind).items()]
