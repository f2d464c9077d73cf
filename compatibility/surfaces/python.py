"""The Python package: its names, and how each can be called. Its types follow from the OpenAPI document."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock

MODULES = [
    "retentio",
    "retentio.errors",
    "retentio.types",
    "retentio.adapters.langchain",
    "retentio.adapters.openai_agents",
]


def of_retentio(source: Path) -> Iterator[str]:
    sys.path.insert(0, str(source))
    # Nothing is called, so the engine need not be built.
    sys.modules.setdefault("retentio._native", MagicMock())
    return lines(MODULES)


def lines(modules: Sequence[str]) -> Iterator[str]:
    for module in map(importlib.import_module, modules):
        for name in _exports(module):
            value = getattr(module, name)
            path = f"{module.__name__}.{name}"
            yield path
            if inspect.isclass(value):
                yield from _class(path, value, module.__name__.partition(".")[0])
            elif inspect.isfunction(value):
                yield from _call(path, value)


def _exports(module: ModuleType) -> list[str]:
    defined = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
    return list(getattr(module, "__all__", [name for name in defined if not name.startswith("_")]))


def _class(path: str, kind: Any, package: str) -> Iterator[str]:
    yield from (f"{path} is a {base.__name__}" for base in kind.__mro__[1:] if issubclass(base, Exception))
    yield from (f"{path} requires {key}" for key in getattr(kind, "__required_keys__", []))
    for base in (base for base in kind.__mro__ if base.__module__.partition(".")[0] == package):
        # Only the package makes replies, so their constructors are not promised.
        special = ["__enter__", "__aenter__"] + ([] if hasattr(base, "__dataclass_fields__") else ["__init__"])
        for name in [*inspect.get_annotations(base), *vars(base)]:
            if name in special or not name.startswith("_"):
                yield f"{path}.{name}"
                if inspect.isfunction(member := getattr(kind, name, None)):
                    yield from _call(f"{path}.{name}", member)


def _call(path: str, function: Any) -> Iterator[str]:
    signature = inspect.signature(function)
    awaited = "an awaitable " if inspect.iscoroutinefunction(function) else ""
    yield f"{path} returns {awaited}{signature.return_annotation}"
    for place, parameter in enumerate((one for one in signature.parameters.values() if one.name != "self"), 1):
        if parameter.kind == parameter.VAR_KEYWORD:
            yield f"{path} takes further keywords"
            continue
        yield f"{path} takes {parameter.name}"
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{path} takes {parameter.name} in place {place}"
        if parameter.default is parameter.empty and parameter.kind != parameter.VAR_POSITIONAL:
            yield f"{path} requires {parameter.name}"
