"""The Rust API, as the crate public-api lists it, with what is re-exported from the other crates."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

#: Libraries whose traits are not promised, and traits that are unstable or that no caller relies on.
UNPROMISED = re.compile(r"utoipa|StructuralPartialEq|Freeze|UnwindSafe|UnsafeUnpin")


def lines(listing: Callable[[str], str], others: list[str]) -> Iterator[str]:
    """`listing` gives a crate's items, one on each line, with each trait's methods under its `impl`."""
    own = list(_items(listing("retentio")))
    yield from own
    exported = {line.rpartition("::")[2] for line in own if line.startswith("pub use ")}
    for line in (line for crate in others for line in _items(listing(crate))):
        owner = re.search(r"retentio::(\w+)", line.rpartition(" for ")[2])
        if owner and owner[1] in exported:
            yield line


def _items(listing: str) -> Iterator[str]:
    is_of_a_trait = False
    for line in listing.splitlines():
        if line.startswith("impl"):
            is_of_a_trait = " for " in line
        elif is_of_a_trait and re.match(r"pub (fn|type|const) \S*::[A-Z]\w*(<.*?>)?::|pub fn \S*[^:\w]", line):
            continue
        if not UNPROMISED.search(line) and not line.startswith("pub mod "):
            # A type may move between private modules and crates.
            yield re.sub(r"\bretentio\w*(?:::[a-z_]+)*?(::blocking|::config)?(?=::[A-Z])", r"retentio\1", line)
