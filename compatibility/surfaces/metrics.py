"""The metrics' names, types and labels, on which dashboards and alerts rely."""

from __future__ import annotations

import re
from collections.abc import Iterator


def lines(exposition: str) -> Iterator[str]:
    family = ""
    for line in exposition.splitlines():
        if line.startswith("# TYPE "):
            family, kind = line.split()[2:]
            yield f"{family} is a {kind}"
        elif not line.startswith("#"):
            yield from (f"{family} has the label {label}" for label in re.findall(r'(\w+)="[^"]*"', line))
