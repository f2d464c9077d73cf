"""Writes the package's types and operations from the server's OpenAPI document. Run it when the API changes:

    python sdk/python/generate.py http://127.0.0.1:7377/openapi.json

A type that a reply can hold becomes a frozen dataclass, and any other a TypedDict.
"""

from __future__ import annotations

import json
import keyword
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import urlopen

Schema = dict[str, Any]

PACKAGE = Path(__file__).parent / "src" / "retentio"
# Each module takes the paths that match first, and the types that no earlier module has taken.
MODULES = {
    "episodes": r"/(episodes|sessions|settle)\b",
    "facts": r"/(facts|profile|conflicts)\b",
    "recall": r"/(recall|context|paused|search)\b",
    "turns": r"/turns\b",
    "graph": r"/(graph|worked)\b",
    "forget": r"/(forget|sweep|audit)\b",
    "service": "",
}
# Routes that are not operations of the engine: other ways to call `forget`.
LEFT_OUT = {"forget_episode", "forget_entity"}
# `remember` is the name of the method for one episode.
RENAMED = {"remember": "remember_all"}
# Fields that may be given by position, other than those in the path, and whether they must be given.
POSITIONAL = {
    "remember": {"episodes": False},
    "recall": {"query": False},
    "context": {"query": False},
    "search": {"query": True},
    "write_facts": {"facts": True},
    "correct": {"object": True},
    "begin_turn": {"messages": True},
    "end_turn": {"messages": True},
    "pause": {"items": True},
}
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
NOTICE = "Written by generate.py: do not edit."
IMPORTS = """
from __future__ import annotations
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias, TypedDict
from retentio._call import Call, Handle, Time, awaitable, blocking, given
"""


@dataclass
class Operation:
    name: str
    route: str
    spec: Schema
    reply: str
    fields: dict[str, Schema]
    required: list[str]

    @property
    def function(self) -> str:
        return RENAMED.get(self.name, self.name)

    @property
    def module(self) -> str:
        return next(module for module, paths in MODULES.items() if re.search(paths, self.route))


def name_of(reference: Schema) -> str:
    return str(reference["$ref"]).rsplit("/", 1)[1]


def identifier(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def description(schema: Schema) -> str:
    described = (part["description"] for part in [schema, *schema.get("oneOf", [])] if "description" in part)
    return " ".join(next(described, "").split())


def docstring(text: str, indent: str, *lines: str) -> str:
    text = text.replace("\\", "\\\\")
    wrapped = [*textwrap.wrap(text, 112 - len(indent)), *lines]
    end = f'\n{indent}"""' if len(wrapped) > 1 else ' """' if text.endswith('"') else '"""'
    return f'{indent}"""' + f"\n{indent}".join(wrapped) + f"{end}\n" if text else ""


def annotation(schema: Schema, in_reply: bool) -> str:
    if "$ref" in schema:
        return "datetime" if in_reply and name_of(schema) == "Time" else name_of(schema)
    if "enum" in schema:
        return f"Literal[{', '.join(map(json.dumps, schema['enum']))}]"
    kind = schema.get("type")
    choices = [{**schema, "type": each} for each in kind] if isinstance(kind, list) else schema.get("oneOf")
    if choices:
        names = dict.fromkeys(annotation(choice, in_reply) for choice in choices)
        return " | ".join(sorted(names, key=lambda name: name == "None"))
    if kind == "array":
        return f"{'list' if in_reply else 'Sequence'}[{annotation(schema.get('items') or {}, in_reply)}]"
    if kind == "object":
        values = schema.get("additionalProperties")
        inner = annotation(values, in_reply) if isinstance(values, dict) else "Any"
        return f"{'dict' if in_reply else 'Mapping'}[str, {inner}]"
    return "datetime" if schema.get("format") == "date-time" else SCALARS.get(str(kind), "Any")


class Api:
    def __init__(self, document: Schema) -> None:
        self.schemas: dict[str, Schema] = document["components"]["schemas"]
        self.operations = list(self._operations(document["paths"]))
        self.in_replies = {name for operation in self.operations for name in self._reach(operation.reply)}
        self.homes: dict[str, str] = {"Time": ""}
        for module in MODULES:
            for operation in (operation for operation in self.operations if operation.module == module):
                for name in [*self._references(operation.fields), *self._reach(operation.reply)]:
                    self.homes.setdefault(name, module)

    def _operations(self, paths: Schema) -> Iterator[Operation]:
        for path, methods in paths.items():
            for method, spec in methods.items():
                replies = spec["responses"]["200"].get("content", {})
                bodies = spec.get("requestBody", {}).get("content", {"application/json": {"schema": {}}})
                is_plain = list(replies) == list(bodies) == ["application/json"]
                if not is_plain or "$ref" not in replies["application/json"]["schema"]:
                    continue
                if not path.startswith("/v1/") or spec["operationId"] in LEFT_OUT:
                    continue
                fields = {each["name"]: {**each, **each["schema"]} for each in spec["parameters"]}
                if "{entity}" in path:
                    del fields["entity"]
                body = self._flat(bodies["application/json"]["schema"])
                fields |= body["properties"]
                reply = name_of(replies["application/json"]["schema"])
                yield Operation(spec["operationId"], f"{method.upper()} {path}", spec, reply, fields, body["required"])

    def _flat(self, schema: Schema) -> Schema:
        """An object's fields, with those of the parts that it is made of."""
        if "$ref" in schema:
            return self._flat(self.schemas[name_of(schema)])
        parts = [*map(self._flat, schema.get("allOf", [])), schema]
        return {
            "properties": {name: field for part in parts for name, field in part.get("properties", {}).items()},
            "required": [name for part in parts for name in part.get("required", [])],
        }

    def _reach(self, name: str) -> list[str]:
        return [*self._references(self.schemas[name]), name]

    def _references(self, schema: Schema) -> list[str]:
        names = re.findall(r'"#/components/schemas/(\w+)"', json.dumps(schema))
        return [reached for name in names for reached in self._reach(name)]

    def definition(self, name: str) -> str:
        schema = self.schemas[name]
        text = re.sub(r" [^.]* converts into one\.", "", description(schema))  # That is so in Rust alone.
        if "properties" not in schema and "allOf" not in schema:
            return f"{name}: TypeAlias = {annotation(schema, name in self.in_replies)}\n{docstring(text, '')}"
        flat = self._flat(schema)
        required = {key: field for key, field in flat["properties"].items() if key in flat["required"]}
        optional = {key: field for key, field in flat["properties"].items() if key not in required}
        if name in self.in_replies:
            head = f"@dataclass(frozen=True, kw_only=True, slots=True)\nclass {name}:"
            return class_of(head, text, members(required, True) + members(optional, True, with_defaults=True))
        if not required:
            return class_of(f"class {name}(TypedDict, total=False):", text, members(optional, False))
        head, about = f"class {name}Options(TypedDict, total=False):", f"The fields that a `{name}` may leave out."
        options = class_of(head, about, members(optional, False))
        return options + class_of(f"class {name}({name}Options):", text, members(required, False))

    def imports(self, but: str = "") -> str:
        homes = ((name, home) for name, home in self.homes.items() if home not in ("", but))
        return "".join(f"from retentio._api.{home} import {name}\n" for name, home in homes)

    def module(self, module: str) -> str:
        types = [self.definition(name) for name, home in self.homes.items() if home == module]
        functions = [function_of(operation) for operation in self.operations if operation.module == module]
        return "\n".join([f'"""{NOTICE}"""', IMPORTS, self.imports(but=module), *types, *functions])

    def methods(self) -> str:
        source = f'"""{NOTICE}"""\n{IMPORTS}'
        source += "".join(f"from retentio._api import {module} as _{module}\n" for module in MODULES)
        for owner in ("Entity", "Memory"):
            owned = [each for each in self.operations if ("{entity}" in each.route) == (owner == "Entity")]
            for prefix, wrap in (("", "blocking"), ("Async", "awaitable")):
                source += f"\nclass {prefix}{owner}Methods(Handle):\n"
                source += "".join(f"    {each.function} = {wrap}(_{each.module}.{each.function})\n" for each in owned)
        return source

    def exports(self) -> str:
        head = f'"""The types of requests and replies. {NOTICE}"""\n\nfrom retentio._call import Time\n'
        return f"{head}{self.imports()}\n__all__ = {sorted(self.homes)}\n"


def class_of(head: str, text: str, body: str) -> str:
    return f"{head}\n{docstring(text or 'A part of a reply.', '    ')}\n{body}\n"


def members(fields: dict[str, Schema], in_reply: bool, with_defaults: bool = False) -> str:
    source = ""
    for name, schema in fields.items():
        kind, default = annotation(schema, in_reply), ""
        if with_defaults and kind.startswith("list[") and not kind.endswith("None"):
            default = " = field(default_factory=list)"
        elif with_defaults:
            kind, default = kind.removesuffix(" | None") + " | None", " = None"
        source += f"    {identifier(name)}: {kind}{default}\n{docstring(description(schema), '    ')}"
    return source


def function_of(operation: Operation) -> str:
    in_path = [name for name in re.findall(r"\{(\w+)\}", operation.route) if name != "entity"]
    positional = dict.fromkeys(in_path, True) | POSITIONAL.get(operation.name, {})
    named = [name for name in operation.fields if name not in positional]

    def parameter(name: str) -> str:
        kind = annotation(operation.fields[name], False).removesuffix(" | None")
        is_required = positional.get(name) or name in operation.required
        return f"{identifier(name)}: {kind}" + ("" if is_required else " | None = None")

    def explanation(name: str) -> list[str]:
        text = f"{identifier(name)}: {description(operation.fields[name])}"
        return textwrap.wrap(text, 112, initial_indent="    ", subsequent_indent="        ")

    parameters = [*map(parameter, positional), *(["*"] if named else []), *map(parameter, named)]
    arguments = [line for name in [*positional, *named] for line in explanation(name)]
    fields = ", ".join(f'"{name}": {identifier(name)}' for name in operation.fields)
    # A role above `read` does not mean that it writes: listing keys needs `admin`.
    writes = operation.spec["x-role"] != "read" and not operation.route.startswith("GET")
    traits = f'writes={writes}, repeatable="{operation.spec["x-repeatable"]}"'
    return (
        f"def {operation.function}({', '.join(parameters)}) -> Call[{operation.reply}]:\n"
        + docstring(operation.spec["summary"] + ".", "    ", *(["", "Args:", *arguments] if arguments else []))
        + f"    fields = given({{{fields}}})\n"
        + f'    return Call("{operation.name}", "{operation.route}", {operation.reply}, fields, {traits})\n'
    )


def tidy(path: Path, source: str) -> str:
    for command in (["format"], ["check", "--fix-only", "--select", "F401,I"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(path), "-"]
        source = subprocess.run(ruff, input=source, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return source


def generate(document: Schema) -> dict[Path, str]:
    api = Api(document)
    sources = {f"_api/{module}.py": api.module(module) for module in MODULES}
    sources |= {"_api/methods.py": api.methods(), "types.py": api.exports()}
    return {PACKAGE / name: tidy(PACKAGE / name, source) for name, source in sources.items()}


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with urlopen(sys.argv[1]) as response:
        files = generate(json.load(response))
    for path, source in files.items():
        if "--check" not in sys.argv:
            path.write_text(source, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != source:
            sys.exit(f"{path} is behind the API; run sdk/python/generate.py with a server's /openapi.json")


if __name__ == "__main__":
    main()
