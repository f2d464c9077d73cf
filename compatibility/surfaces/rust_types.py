"""Writes the types and signatures of rustdoc's JSON much as Rust does, without the names of parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

# Their types go by their last name, since they move between modules, and between these crates.
PROMISED_CRATES = {"core", "alloc", "std", "serde", "serde_core", "serde_json"}


class Unpromised(Exception):
    """Something is public that a later release could not keep."""


def kind_of(tagged: Any) -> tuple[str, Any]:
    """The variant and the content of one of rustdoc's enums."""
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


def _within(brackets: str, parts: Iterable[str]) -> str:
    listed = ", ".join(parts)
    return f"{brackets[0]}{listed}{brackets[1]}" if listed or brackets == "()" else ""


class Types:
    def __init__(self, crate: Any, exported: Mapping[tuple[str, ...], str]) -> None:
        """`exported` gives the public path of each item, by the path of its definition."""
        self._paths, self._exported = crate["paths"], exported

    def signature(self, function: Any) -> str:
        inputs = _within("()", (self.type(kind) for _, kind in function["sig"]["inputs"]))
        qualifiers = [word for word in ("const", "async", "unsafe") if function["header"][f"is_{word}"]]
        generics, output = self.generics(function["generics"]), self._output(function["sig"]["output"])
        conditions = [kind_of(one)[1] for one in function["generics"]["where_predicates"]]
        where = [f"where {self.type(one['type'])}: {self._bounds(one['bounds'])}" for one in conditions]
        return " ".join([f"{generics}{inputs}{output}", *where, *(f"is {word}" for word in qualifiers)])

    def generics(self, generics: Any) -> str:
        written = []
        for parameter in generics["params"]:
            inner = kind_of(parameter["kind"])[1]
            bounds = f": {self._bounds(inner['bounds'])}" if inner.get("bounds") else ""
            default = f" = {self.type(inner['default'])}" if inner.get("default") else ""
            if not inner.get("is_synthetic"):
                written.append(parameter["name"] + bounds + default)
        return _within("<>", written)

    def type(self, tagged: Any) -> str:
        kind, inner = kind_of(tagged)
        match kind:
            case "primitive" | "generic" | "lifetime" | "outlives":
                return str(inner)
            case "resolved_path":
                return self.path(inner)
            case "type" | "equality":
                return self.type(inner)
            case "trait_bound":
                return self.path(inner["trait"])
            case "tuple":
                return _within("()", map(self.type, inner))
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] else ""
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "impl_trait":
                return f"impl {self._bounds(inner)}"
            case "dyn_trait":
                return "dyn " + " + ".join(self.path(one["trait"]) for one in inner["traits"])
        raise NotImplementedError(f"teach {__file__} to write a {kind}")

    def path(self, path: Any) -> str:
        defined = tuple(self._paths.get(str(path["id"]), {}).get("path", ["a hidden item", path["path"]]))
        if defined not in self._exported and defined[0] not in PROMISED_CRATES:
            raise Unpromised(f"it names {'::'.join(defined)}, which is not part of the API; hide it, or export that")
        return self._exported.get(defined, defined[-1]) + self._arguments(path["args"])

    def _arguments(self, arguments: Any) -> str:
        kind, inner = kind_of(arguments or "none")
        if kind == "parenthesized":
            return _within("()", map(self.type, inner["inputs"])) + self._output(inner["output"])
        if kind == "none":
            return ""
        constraints = (f"{one['name']} = {self.type(one['binding'])}" for one in inner["constraints"])
        return _within("<>", [*map(self.type, inner["args"]), *constraints])

    def _bounds(self, bounds: Any) -> str:
        return " + ".join(map(self.type, bounds))

    def _output(self, output: Any) -> str:
        return f" -> {self.type(output)}" if output else ""
