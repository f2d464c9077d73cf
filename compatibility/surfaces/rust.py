"""The Rust API, from rustdoc's JSON, with re-exports followed into the crates that define them.

It refuses what could not be kept: a struct or enum that cannot grow, and a signature that names a type which users
cannot name, or one of a library that is not promised. It knows only the kinds of item that the API has.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from surfaces.rust_types import Types, Unpromised, kind_of

AUTO_TRAITS = {"Send", "Sync", "Unpin"}
# Derived beside `PartialEq`, and unstable.
UNSTABLE_TRAITS = {"StructuralPartialEq"}


@dataclass(frozen=True)
class Export:
    path: str
    crate: Any
    item: Any


def lines(name: str, document: Callable[[str], Any]) -> Iterator[str]:
    document = functools.cache(document)
    crate = document(name)
    exports = list(_exports(name, crate, crate["index"][str(crate["root"])], document))
    # An item that has two public paths goes by the shorter.
    exports.sort(key=lambda one: (len(one.path), one.path), reverse=True)
    names = {tuple(one.crate["paths"][str(one.item["id"])]["path"]): one.path for one in exports}
    for export in exports:
        try:
            yield from _item(export, Types(export.crate, names))
        except Unpromised as error:
            raise Unpromised(f"{export.path}: {error}") from None


def _exports(path: str, crate: Any, module: Any, document: Callable[[str], Any]) -> Iterator[Export]:
    for item in _items(crate, module["inner"]["module"]["items"]):
        home, name, use = crate, item["name"], item["inner"].get("use")
        if use:
            home, item = _definition(crate, str(use["id"]), document)
            name = use["name"]
        if item is None:
            continue
        if "module" in item["inner"]:
            yield from _exports(path if use and use["is_glob"] else f"{path}::{name}", home, item, document)
        else:
            yield Export(f"{path}::{name}", home, item)


def _definition(crate: Any, id: str, document: Callable[[str], Any]) -> tuple[Any, Any]:
    """The crate that defines an item, and the item unless it is hidden."""
    if id in crate["index"] or id not in crate["paths"]:
        return crate, crate["index"].get(id)
    path = crate["paths"][id]["path"]
    home = document(path[0])
    return home, next((home["index"].get(id) for id, known in home["paths"].items() if known["path"] == path), None)


def _items(crate: Any, ids: Any) -> Iterator[Any]:
    return (crate["index"][str(id)] for id in ids if str(id) in crate["index"])


def _item(export: Export, types: Types) -> Iterator[str]:
    path, (kind, inner) = export.path, kind_of(export.item["inner"])
    if kind in ("struct", "enum"):
        yield f"{path}{types.generics(inner['generics'])} is {'a struct' if kind == 'struct' else 'an enum'}"
        yield from _members(export, inner, types)
        for block in _items(export.crate, inner["impls"]):
            yield from _impl(export, block["inner"]["impl"], types)
    elif kind == "function":
        yield f"{path}{types.signature(inner)}"
    elif kind in ("constant", "assoc_const"):
        yield f"{path}: {types.type(inner['type'])}"
    elif kind == "type_alias":
        yield f"{path}{types.generics(inner['generics'])} = {types.type(inner['type'])}"
    else:
        raise NotImplementedError(f"{path} is a {kind}; teach {__file__} to write one")


def _members(export: Export, inner: Any, types: Types) -> Iterator[str]:
    shape, parts = kind_of(inner.get("kind", "enum"))
    has_private_field = parts["has_stripped_fields"] if shape == "plain" else shape == "tuple" and None in parts
    if "non_exhaustive" not in export.item["attrs"] and not has_private_field:
        raise Unpromised("it could never grow; mark it #[non_exhaustive]")
    if shape == "enum":
        for variant in _items(export.crate, inner["variants"]):
            fields = _fields(export.crate, *kind_of(variant["inner"]["variant"]["kind"]), types)
            yield f"{export.path}::{variant['name']}" + (f"({', '.join(fields)})" if fields else "")
    else:
        yield from (f"{export.path}.{field}" for field in _fields(export.crate, shape, parts, types))


def _fields(crate: Any, shape: str, parts: Any, types: Types) -> list[str]:
    fields = _items(crate, parts if shape == "tuple" else parts["fields"] if parts else [])
    return [f"{field['name']}: {types.type(field['inner']['struct_field'])}" for field in fields]


def _impl(export: Export, block: Any, types: Types) -> Iterator[str]:
    trait = block["trait"]
    if trait is None:
        for item in _items(export.crate, block["items"]):
            yield from _item(Export(f"{export.path}::{item['name']}", export.crate, item), types)
        return
    name = trait["path"].rpartition("::")[2]
    if block["blanket_impl"] or block["is_negative"] or name in UNSTABLE_TRAITS:
        return
    if block["is_synthetic"] and name not in AUTO_TRAITS:
        return
    try:
        yield f"{types.type(block['for'])} implements {types.path(trait)}"
    except Unpromised:
        return  # Such as utoipa's `ToSchema`.
