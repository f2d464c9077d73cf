"""Input past each limit of docs/limits.md, given to a binary whose memory and CPU time are capped."""

from __future__ import annotations

import copy
import http.client
import json
import resource
import struct
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import grpc
import pytest
from conftest import Retentio, Server

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "bench/limits"))
from inputs import workbook  # noqa: E402

MEMORY_BYTES = 512 << 20
CPU_SECONDS = 60
NO_MODELS = {"RETENTIO_EMBEDDER_PROVIDER": "none", "RETENTIO_RERANKER_ENABLED": "false"}
ANA = "/v1/entities/ana"
DEEP = 200_000


def stated_limits() -> dict[str, int]:
    rows = [line.split("|") for line in (ROOT / "docs/limits.md").read_text().splitlines() if line.startswith("| ")]
    sizes = {row[1].strip(): row[2].split() for row in rows[1:]}
    shifts = {"KiB": 10, "MiB": 20, "GiB": 30}
    return {name: int(size[0].replace(",", "")) << shifts.get(size[-1], 0) for name, size in sizes.items()}


LIMITS = stated_limits()


def cap(pid: int = 0) -> None:
    resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.prlimit(pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.fixture(scope="module")
def capped(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    # Each thread's stack counts against the cap.
    server = Server(tmp_path_factory.mktemp("capped"), {**NO_MODELS, "TOKIO_WORKER_THREADS": "2"})
    try:
        cap(server.process.pid)
        server.wait_until_ready()
        yield server
    finally:
        server.stop()


def run_capped(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    retentio = Retentio(folder, {**NO_MODELS, "TOKIO_WORKER_THREADS": "2"})
    command = [retentio.binary, *arguments]
    return subprocess.run(command, env=retentio.environment, input=given, capture_output=True, preexec_fn=cap)


def nested(levels: int) -> Any:
    return {"a": nested(levels - 1)} if levels else 1


def episode(**fields: Any) -> tuple[str, str, Any]:
    return "POST", "/episodes", {"episodes": [{"content": "Hello", "consolidate": False, **fields}]}


def names(count: int) -> list[str]:
    return [f"n{number}" for number in range(count)]


# For each limit, a request of a given size.
REQUESTS: dict[str, Callable[[int], tuple[str, str, Any]]] = {
    "Text": lambda size: episode(content="." * size, role="assistant"),
    "Query": lambda size: ("POST", "/recall", {"query": "a" * size}),
    "Name": lambda size: episode(session="a" * size),
    "Short text": lambda size: ("POST", "/facts", {"facts": [{"predicate": "likes", "object": "a" * size}]}),
    "Metadata": lambda size: episode(metadata={"k": "a" * (size - len('{"k":""}'))}),
    "Metadata depth": lambda size: episode(metadata=nested(size)),
    "Actions": lambda size: episode(actions=names(size)),
    "Aliases": lambda size: ("PATCH", "", {"aliases": names(size)}),
    "Batch": lambda size: ("POST", "/episodes", {"episodes": [{"content": "Hello", "consolidate": False}] * size}),
    "Results": lambda size: ("POST", "/recall", {"query": "a", "limit": size}),
    "Page": lambda size: ("GET", f"/facts?limit={size}", None),
    "Filter": lambda size: ("POST", "/recall", {"query": "a", "kinds": names(size)}),
    "Other entities": lambda size: ("POST", "/recall", {"query": "a", "also": names(size)}),
    "Graph depth": lambda size: ("GET", f"/graph?depth={size}", None),
    "Budget": lambda size: ("POST", "/context", {"budget": size}),
    "Working items": lambda size: (
        "POST",
        "/paused",
        {"items": [{"kind": "fact", "text": "a"}] * size, "budget": 9999},
    ),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_at_a_limit_is_served_and_one_past_it_is_refused(capped: Server, name: str) -> None:
    limit = LIMITS[name]
    with capped.client() as client:
        requests = [REQUESTS[name](size) for size in (limit, limit + 1)]
        at, past = (client.request(method, f"/v1/entities/{name}{path}", json=body) for method, path, body in requests)
    assert at.status_code == 200, at.text
    assert past.json()["code"] in ("too_large", "invalid_input") and str(limit) in past.json()["detail"], past.text


@pytest.mark.parametrize(("name", "path"), [("Request", f"{ANA}/episodes"), ("Upload", f"{ANA}/import")])
def test_a_body_that_is_too_long_is_refused_before_it_is_sent(capped: Server, name: str, path: str) -> None:
    connection = http.client.HTTPConnection(capped.address)
    connection.request("POST", path, headers={"Content-Length": str(LIMITS[name] + 1)})
    response = connection.getresponse()
    assert response.status == 413 and str(LIMITS[name]) in json.load(response)["detail"]


@pytest.mark.parametrize("path", [f"{ANA}/episodes", "/mcp?entity=ana", "/v3/memories/add/", "/v1/chat/completions"])
def test_small_json_that_would_be_huge_in_memory_is_refused(capped: Server, path: str) -> None:
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    many = '{"messages": [' + "{}," * (LIMITS["Request"] // 3 - 10) + "{}]}"
    deep = '{"messages": ' + "[" * DEEP + "]" * DEEP + "}"
    with capped.client() as client:
        too_many, too_deep = (client.post(path, content=body, headers=headers) for body in (many, deep))
    assert too_many.status_code == 413 and str(LIMITS["Values in a request"]) in too_many.text
    assert too_deep.is_client_error and "recursion limit" in too_deep.text


def test_what_many_parts_of_a_message_share_is_checked_before_it_is_copied(capped: Server) -> None:
    parts = [{"text": "a"}, {"type": "tool_use"}] * 10_000
    with capped.client() as client:
        for field in ("name", "tool_call_id"):
            message = {"role": "user", field: "a" * 1_000_000, "content": parts}
            reply = client.post(f"{ANA}/episodes", json={"messages": [message]})
            assert reply.status_code == 413 and field in reply.text


def field(number: int, inside: bytes) -> bytes:
    """A protobuf field of a string or a message."""
    length, digits = len(inside), []
    while length > 0x7F:
        digits.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([number << 3 | 2, *digits, length]) + inside


def test_grpc_is_held_to_the_same_limits(capped: Server) -> None:
    entity, values = field(1, b"grpc"), str(LIMITS["Values in a request"])
    with grpc.insecure_channel(capped.address, [("grpc.enable_http_proxy", 0)]) as channel:
        remember = channel.unary_unary("/retentio.v1.Memory/Remember")
        # Read as fields, this text would be past the limit.
        remember(entity + field(2, field(1, b"((" * (LIMITS["Values in a request"] + 1))))
        for message, limit in [
            (field(2, field(1, b"a" * LIMITS["Request"])), str(LIMITS["Request"])),
            (field(2, b"") * 10_000_000, values),
            (field(2, field(1, b"") * 1_000_000), values),
        ]:
            with pytest.raises(grpc.RpcError) as refused:
                remember(entity + message)
            assert ("retentio-code", "too_large") in refused.value.trailing_metadata()
            assert limit in refused.value.details()


def test_mcp_refuses_a_line_that_is_too_long_and_goes_on(tmp_path: Path) -> None:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    lines = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "ping", "params": {"a": "a" * 2 * LIMITS["Request"]}},
        {"id": 3, "method": "ping", "params": {"a": [0] * LIMITS["Values in a request"]}},
        {"id": 4, "method": "ping"},
    ]
    given = "".join(json.dumps({"jsonrpc": "2.0", **line}) + "\n" for line in lines).encode()
    done = run_capped(tmp_path, "mcp", "--entity", "ana", given=given)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply["id"] for reply in replies if "result" in reply] == [1, 4], done.stderr
    assert ["32 MiB" in reply["error"]["message"] for reply in replies if "error" in reply] == [True, True]


def write_bomb(path: Path, name: str, mebibytes: int, copies: int = 1) -> None:
    """A zip of spaces, whose directory lists the same bytes so many times."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(name, "w") as member:
            member.write(b"[{")
            for _ in range(mebibytes):
                member.write(b" " * (1 << 20))
        for number in range(1, copies):
            again = copy.copy(archive.filelist[0])
            again.filename = f"{number}{name}"
            archive.filelist.append(again)


def understated_bomb(path: Path) -> None:
    write_bomb(path, "a.json", 64)
    file = bytearray(path.read_bytes())
    for size_at in (22, file.rindex(b"PK\x01\x02") + 24):
        struct.pack_into("<I", file, size_at, 1_000)
    path.write_bytes(file)


def naming_one_string(rows: int, columns: int, size: int) -> bytes:
    header = "<row><c t='inlineStr'><is><t>id</t></is></c><c t='inlineStr'><is><t>note</t></is></c></row>"
    row = "<row><c><v>1</v></c>" + "<c t='s'><v>0</v></c>" * columns + "</row>"
    return workbook(header + row * rows, f"<sst><si><t>{'a' * size}</t></si></sst>")


def holding(make: Callable[[], str | bytes]) -> Callable[[Path], object]:
    return lambda path: path.write_bytes(made.encode() if isinstance(made := make(), str) else made)


# How to write each file, and what its refusal says.
REFUSED_FILES: dict[str, tuple[Callable[[Path], object], str]] = {
    "zip bomb": (lambda path: write_bomb(path, "a.json", 64, copies=1_000), "over the limit of 2048 MiB"),
    "zip bomb that hides its size": (understated_bomb, "it cannot be read"),
    "xlsx bomb": (lambda path: write_bomb(path, "xl/workbook.xml", 257), "the limit of 256 MiB"),
    "xlsx row of one string": (holding(lambda: naming_one_string(1, 10_000, 1 << 20)), "the limit of 8 MiB"),
    "xlsx sheet of one string": (holding(lambda: naming_one_string(100_000, 1, 1 << 20)), "the limit of 256 MiB"),
    "open quote": (holding(lambda: 'id,name\n1,"' + "a\n" * LIMITS["Row"]), "the limit of 8 MiB"),
    "columns": (holding(lambda: "id,name\n" + "1,a\n" * 20_000 + "," * LIMITS["Columns"]), "16384 cells"),
    "line": (holding(lambda: "Ana: " + "a" * LIMITS["Line"]), "the limit of 16 MiB"),
    "nesting": (holding(lambda: "[" * DEEP + "]" * DEEP), "recursion limit"),
}
# One record, between two good ones, and what is said of it.
SKIPPED_RECORDS: dict[str, tuple[Callable[[], str], str]] = {
    "bytes": (lambda: json.dumps({"content": "a" * LIMITS["Record"]}), "the limit of 64 MiB"),
    "values": (lambda: '{"content": [' + "0," * 8_000_000 + "0]}", f"the limit of {LIMITS['Values in a record']}"),
    "nesting": (lambda: '{"content": ' + "[" * DEEP + "]" * DEEP + "}", "recursion limit"),
    "lines that never close": (lambda: '{"content": [\n' * 100_000 + "!", "not valid JSON"),
    "shared name": (lambda: json.dumps({"id": "a" * (8 << 20), "messages": [{"content": "a"}] * 99_999}), "of 512"),
    "shared metadata": (
        lambda: json.dumps({"metadata": {"a": "a" * (8 << 20)}, "content": [{"type": "tool_use"}] * 1_000}),
        "of 65536",
    ),
}


@pytest.mark.parametrize("name", REFUSED_FILES)
def test_a_file_past_a_limit_is_refused(tmp_path: Path, name: str) -> None:
    write, reason = REFUSED_FILES[name]
    write(tmp_path / "file")
    done = run_capped(tmp_path, "import", str(tmp_path / "file"), "--entity", "ana")
    assert done.returncode == 1 and reason in done.stderr.decode(), done.stderr[:1_000]


@pytest.mark.parametrize("name", SKIPPED_RECORDS)
def test_a_record_past_a_limit_costs_only_itself(tmp_path: Path, name: str) -> None:
    make, reason = SKIPPED_RECORDS[name]
    file = f'{{"content": "Before"}}\n{make()}\n{{"content": "After"}}\n'
    done = run_capped(tmp_path, "--json", "import", "-", "--entity", "ana", given=file.encode())
    assert done.returncode == 3, done.stderr[:1_000]
    report = json.loads(done.stdout)
    assert report["imported"] == 2 and reason in report["skipped_records"][0]["reason"], report
