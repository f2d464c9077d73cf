"""Each reader of a public surface notices a break, and recording cannot hide one."""

from __future__ import annotations

import copy
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pytest
from conftest import Retentio

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "compatibility"))

import snapshot  # noqa: E402
from program import Program  # noqa: E402
from surfaces import cli, json_schema, openapi, proto, python, rust, settings, sources, typescript  # noqa: E402


def verdict(before: Iterable[str], after: Iterable[str]) -> str:
    difference = snapshot.compare(set(before), set(after))
    return "break" if difference.breaks else "new" if difference.unrecorded else "same"


def verdicts(read: Callable[[str], Iterable[str]], text: str, *edits: tuple[str, str]) -> list[str]:
    """What becomes of each replacement in a text."""
    assert all(old in text for old, _ in edits)
    before = list(read(text))
    return [verdict(before, read(text.replace(old, new))) for old, new in edits]


def written(file: Path, text: str) -> Path:
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    return file


@pytest.fixture
def program(retentio: Retentio) -> Program:
    return Program(Path(retentio.binary), retentio.folder)


def test_recording_adds_what_is_new_and_hides_no_break(tmp_path: Path) -> None:
    file = written(tmp_path / "snapshot.txt", "a\nb\n")
    for broken in (["a", "c"], ["a", "b", "b requires x"]):
        assert snapshot.check(file, broken, record=True).breaks
    assert snapshot.check(file, ["a", "b", "c"], record=False).unrecorded == ["+ c"]
    assert file.read_text() == "a\nb\n"
    for grown in (["a", "b", "c", "c requires x"], ["a", "b", "c"]):
        assert snapshot.check(file, grown, record=True) == snapshot.Difference([], [])
        assert file.read_text().splitlines() == grown


def test_rust_is_followed_into_re_exports() -> None:
    def read(core: str) -> list[str]:
        return list(
            rust.lines({"retentio": "pub use retentio::Note", "retentio_core": core}.__getitem__, ["retentio_core"])
        )

    text = """pub struct retentio_core::notes::Note
pub retentio_core::notes::Note::text: alloc::string::String
impl core::clone::Clone for retentio_core::notes::Note
pub struct retentio_core::Secret"""
    edits = [("::text", "::words"), ("clone::Clone", "marker::Copy"), ("::notes", "::moved"), ("Secret", "Hidden")]
    assert verdicts(read, text, *edits) == ["break", "break", "same", "same"]


def test_openapi(program: Program) -> None:
    document = json.loads(program.pages("/openapi.json")[0])

    def after(pointer: str, change: Callable[[Any], object]) -> str:
        changed = part = copy.deepcopy(document)
        for key in pointer.split():
            part = part[key]
        change(part)
        return verdict(openapi.lines(document), openapi.lines(changed))

    assert after("paths", lambda paths: paths.pop("/v1/search")) == "break"
    assert after("paths /v1/jobs get parameters", lambda all: all[0].update(required=True)) == "break"
    assert after("paths /v1/jobs get", lambda route: route.update({"x-role": "admin"})) == "break"
    assert after("components schemas Recall", lambda recall: recall.update(required=["query"])) == "break"
    assert after("components schemas Mode enum", lambda modes: modes.remove("fast")) == "break"
    assert after("components schemas Fact required", lambda fields: fields.remove("text")) == "break"
    assert after("components schemas Fact properties text", lambda it: it.update(type=["string", "null"])) == "break"
    assert after("components schemas Recall properties query", lambda it: it.update(type=["string", "null"])) == "new"
    assert after("components schemas Recall properties", lambda all: all.update(more={"type": "string"})) == "new"
    assert after("components schemas Recall", lambda recall: recall.update(description="Other words.")) == "same"


def test_mcp(program: Program) -> None:
    schema = next(tool for tool in program.mcp_tools() if tool["name"] == "remember")["inputSchema"]
    before = list(json_schema.as_request("remember", schema))
    schema["properties"]["facts"]["items"]["required"].append("topic")
    assert verdict(before, json_schema.as_request("remember", schema)) == "break"


def test_proto(tmp_path: Path) -> None:
    def read(text: str) -> list[str]:
        return list(proto.lines(written(tmp_path / "tiny.proto", text).parent))

    text = 'syntax = "proto3"; package p; message M { string a = 1; } service S { rpc Get(M) returns (M); }'
    edits = [("= 1", "= 2"), ("string a", "repeated string a"), ("Get", "Read"), ("1;", "1; bool b = 2;")]
    assert verdicts(read, text, *edits) == ["break", "break", "break", "new"]


def test_command_line(program: Program) -> None:
    def read(text: str) -> Iterable[str]:
        return cli.lines(lambda _: text, ["remember"])

    breaks = [
        ("--session", "--thread"),
        ("-e, ", "    "),
        ("[OPTIONS]", "[OPTIONS] --role <ROLE>"),
        (": user]", ": x]"),
    ]
    added = ("\nOptions:\n", "\nOptions:\n      --more  More\n")
    assert verdicts(read, program.help(["remember"]), *breaks, added) == ["break"] * 4 + ["new"]


def test_settings(program: Program) -> None:
    def read(gone: str) -> list[str]:
        return list(settings.lines(lambda toml: program.complaint_about(toml).replace(gone, ""), "llm", "llm = %s"))

    before = read("nothing")
    assert "llm.provider can be anthropic" in before
    assert [verdict(before, read(name)) for name in ("`base_url`", "`anthropic`")] == ["break", "break"]


def test_python(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def read(text: str) -> list[str]:
        written(tmp_path / "tiny.py", text)
        sys.modules.pop("tiny", None)
        return list(python.lines(["tiny"]))

    text = "class Memory:\n    def recall(self, query, limit=1): ..."
    edits = [("recall", "find"), ("limit=1", "limit"), ("limit=1", "mode=0, limit=1"), ("limit=1", "limit=1, mode=0")]
    assert verdicts(read, text, *edits) == ["break", "break", "break", "new"]


def test_typescript(tmp_path: Path) -> None:
    written(tmp_path / "package.json", '{"name": "tiny", "exports": {".": {"types": "./dist/index.d.ts"}}}')

    def read(text: str) -> list[str]:
        written(tmp_path / "src/index.ts", text)
        return typescript.lines(tmp_path)

    text = "export class Memory { recall(query?: string): void {} }"
    edits = [("query?", "query"), ("string", "string | number")]
    assert verdicts(read, text, *edits) == ["break", "new"]


def test_error_codes_and_migrations(tmp_path: Path) -> None:
    def codes(text: str) -> list[str]:
        return list(sources.error_codes(written(tmp_path / "error.rs", text)))

    def migrations(text: str) -> list[str]:
        written(tmp_path / "sqlite/0001.sql", text)
        return list(sources.migrations(tmp_path))

    assert verdicts(codes, 'Self::NotFound => ("not_found", 404),', ("404", "410")) == ["break"]
    edits = [("(a)", "(a, b)"), ("Why", "How")]
    assert verdicts(migrations, "-- Why\nCREATE TABLE t (a);", *edits) == ["break", "same"]
