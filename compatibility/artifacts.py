"""The built binary, and rustdoc's JSON for the crates in it.

rustdoc is run directly, on the libraries that `cargo build` has made. `cargo doc` would check every dependency again.
"""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[1]


class Build:
    def __init__(self, selection: Sequence[str]) -> None:
        command = ["cargo", "build", "--quiet", "--message-format=json-render-diagnostics", *selection]
        output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
        messages = (json.loads(line) for line in output.splitlines())
        built = [one for one in messages if one["reason"] == "compiler-artifact" and not one["profile"]["test"]]
        programs = {one["target"]["name"]: Path(one["executable"]) for one in built if one["executable"]}
        self.binary, self._lister = programs["retentio"], programs["rust-api"]
        self._libraries = [one for one in built if {"lib", "proc-macro"} & set(one["target"]["kind"])]
        self._packages = tomllib.loads((ROOT / "Cargo.lock").read_text("utf-8"))["package"]

    def list_api(self, crate: str, folder: Path) -> str:
        target = next(one["target"] for one in self._libraries if one["target"]["name"] == crate)
        dependencies = [f"--extern={name}={file}" for name, file in self._dependencies(crate)]
        flags = [f"--edition={target['edition']}", f"-Ldependency={self.binary.parent / 'deps'}", *dependencies]
        document = rustdoc(crate, Path(target["src_path"]), folder, flags)
        return subprocess.run([self._lister, document], stdout=subprocess.PIPE, text=True, check=True).stdout

    def _dependencies(self, crate: str) -> Iterator[tuple[str, str]]:
        own = next(one for one in self._libraries if one["target"]["name"] == crate)
        # A package may have been built twice, for build scripts too. A library names the builds that it used.
        metadata = Path(own["filenames"][-1]).read_bytes()
        package = next(one for one in self._packages if one["name"].replace("-", "_") == crate)
        for dependency in package.get("dependencies", []):
            name, _, version = dependency.partition(" ")
            builds = [one for one in self._libraries if _is_package(one["package_id"], name, version)]
            used = [one for one in builds if _hash_of(one["filenames"][-1]) in metadata]
            for one in (used or builds)[:1]:
                yield one["target"]["name"], one["filenames"][-1]


def _is_package(package_id: str, name: str, version: str) -> bool:
    return f"#{name}@{version}" in package_id or f"/{name}#{version}" in package_id


def _hash_of(library: str) -> bytes:
    return Path(library).stem.rpartition("-")[2].encode()


def rustdoc(crate: str, source: Path, folder: Path, flags: Sequence[str]) -> Path:
    """The JSON is an unstable feature, which the variable turns on in a stable toolchain."""
    variables = {**os.environ, "RUSTC_BOOTSTRAP": "1", "CARGO_PKG_VERSION": "0"}
    command = ["rustdoc", "-Zunstable-options", "--output-format=json", "--cap-lints=allow", "--crate-type=lib"]
    subprocess.run([*command, f"--crate-name={crate}", "-o", folder, *flags, source], env=variables, check=True)
    return folder / f"{crate}.json"
