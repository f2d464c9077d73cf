"""Compares each public surface with its snapshot. Run it through scripts/snapshots."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import snapshot
from artifacts import ROOT, Build
from program import Program
from surfaces import cli, json_schema, metrics, openapi, proto, python, rust, settings, sources, typescript

SNAPSHOTS = Path(__file__).parent / "snapshots"


def read_surfaces(build: Build, scratch: Path) -> dict[str, Iterable[str]]:
    program = Program(build.binary, scratch)
    # A metric with labels is not shown until something has been counted.
    document, _, exposition = program.pages("/openapi.json", "/v1/entities", "/metrics")
    tools = program.mcp_tools()
    return {
        "rust": rust.lines(lambda crate: build.list_api(crate, scratch), ["retentio_core", "retentio_models"]),
        "openapi": openapi.lines(json.loads(document)),
        "metrics": metrics.lines(exposition),
        "mem0": sources.mem0_routes(ROOT / "crates/retentio-server/src/mem0/mod.rs"),
        "proto": proto.lines(ROOT / "proto"),
        "cli": cli.lines(program.help),
        "settings": settings.lines(program.complaint_about),
        "mcp": (line for tool in tools for line in json_schema.as_request(tool["name"], tool["inputSchema"])),
        "python": python.of_retentio(ROOT / "sdk/python/src"),
        "typescript": typescript.lines(ROOT / "sdk/typescript"),
        "errors": sources.error_codes(ROOT / "crates/retentio-core/src/error.rs"),
        "migrations": sources.migrations(ROOT / "crates/retentio-store/migrations"),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/snapshots", description=__doc__)
    parser.add_argument("--record", action="store_true", help="add what is new to the snapshots")
    parser.add_argument("selection", nargs="*", help="after --, the arguments of an earlier `cargo build` to reuse")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        surfaces = read_surfaces(Build(arguments.selection or ["--workspace"]), Path(scratch))
        differences = {
            name: snapshot.check(SNAPSHOTS / f"{name}.txt", lines, arguments.record) for name, lines in surfaces.items()
        }
    for name, difference in differences.items():
        if difference.breaks:
            print(f"{name}: these break a promise; see docs/compatibility.md", *difference.breaks, sep="\n  ")
        if difference.unrecorded:
            print(f"{name}: to promise these, run scripts/snapshots --record", *difference.unrecorded, sep="\n  ")
    return int(any(difference.breaks or difference.unrecorded for difference in differences.values()))


if __name__ == "__main__":
    sys.exit(main())
