"""Promises that are read straight off the source."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path


def error_codes(catalogue: Path) -> Iterator[str]:
    for code, status in re.findall(r'=> \("(\w+)", (\d{3})\)', catalogue.read_text("utf-8")):
        yield f"{code} has the HTTP status {status}"


def mem0_routes(table: Path) -> Iterator[str]:
    for method, path, role in re.findall(r'\((\w+), "(/[^"]+)", (\w+), ', table.read_text("utf-8")):
        yield f"{method.upper()} {path} needs the role {role.lower()}"


def migrations(folder: Path) -> Iterator[str]:
    """A released migration has run on users' stores, so only its comments and its layout may change."""
    for file in folder.glob("*/*.sql"):
        statements = " ".join(re.sub(r"--.*", "", file.read_text("utf-8")).split())
        yield f"{file.parent.name}/{file.name} {hashlib.sha256(statements.encode()).hexdigest()}"
