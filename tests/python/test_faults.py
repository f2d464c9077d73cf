"""A machine that goes wrong. Each fault gives a clear error, loses nothing, and is over when its cause is.

A limit on the size of files stands in for a full disk, since it needs no privilege. These tests need Linux.
"""

from __future__ import annotations

import json
import os
import resource
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from conftest import START_SECONDS, Retentio, Server

ANA = "/v1/entities/ana"
FIRST = "I live in Porto."
# Root obeys permissions once it has given this up.
UNPRIVILEGED = ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def used(retentio: Retentio) -> Retentio:
    """The command, with one episode stored."""
    retentio.environment["RETENTIO_RERANKER_ENABLED"] = "false"
    retentio.run("remember", "-e", "ana", FIRST)
    return retentio


def contents(retentio: Retentio) -> list[str]:
    return [episode["content"] for episode in retentio.run("episodes", "-e", "ana")["episodes"]]


def refusal(retentio: Retentio, code: str, under: Sequence[str] = ()) -> str:
    done = retentio.attempt("remember", "-e", "ana", "I love jazz.", under=under)
    error = json.loads(done.stdout)
    assert (done.returncode, error["code"]) == (1, code), done.stderr
    return str(error["detail"])


def catches_up(client: httpx.Client) -> None:
    """A server does not wait for a job whose next attempt is far off, so it may have to be asked again."""
    give_up = time.monotonic() + START_SECONDS
    while (settled := client.post(f"{ANA}/settle", json={}).json())["pending"]:
        assert time.monotonic() < give_up, settled
        time.sleep(0.1)
    assert settled["failed"] == 0


def test_a_server_outlives_a_full_disk(server: Server) -> None:
    def limit_files(size: int) -> None:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with server.client() as client:
        limit_files(1 << 20)
        acknowledged = []
        for number in range(1000):
            episode = {"content": f"I have {number} stamps."}
            reply = client.post(f"{ANA}/episodes", json={"episodes": [episode]})
            if reply.status_code != 200:
                break
            acknowledged.append(episode["content"])
        assert reply.status_code == 503 and "disk has room" in reply.json()["detail"]
        assert client.post(f"{ANA}/recall", json={"query": "stamps", "min_relevance": 0}).json()["episodes"]

        limit_files(resource.RLIM_INFINITY)
        reply = client.post(f"{ANA}/episodes", json={"episodes": [{"content": FIRST}]})
        assert reply.status_code == 200
        catches_up(client)
    assert sorted(contents(server)) == sorted([*acknowledged, FIRST])
    assert server.doctor() == {}


def test_a_command_ends_wherever_the_disk_fills(used: Retentio) -> None:
    acknowledged, outcomes = [FIRST], set()
    for kilobytes in (0, 40, 80, 120, 400):
        text = f"I have {kilobytes} stamps."
        done = used.attempt("remember", "-e", "ana", text, under=["prlimit", f"--fsize={kilobytes << 10}"])
        outcomes.add((done.returncode, "disk has room" in done.stderr))
        acknowledged += [text] * (done.returncode == 0)
    # Refused, stored with its background work left for later, and done.
    assert outcomes >= {(1, True), (0, True)} and outcomes <= {(1, True), (0, True), (0, False)}
    assert "disk has room" in used.doctor(under=["prlimit", "--fsize=0"])["store"]
    assert sorted(contents(used)) == sorted(acknowledged)
    assert used.doctor() == {}


@pytest.mark.parametrize("what", ["folder", "file"])
def test_a_store_that_may_not_be_written_to_is_read(used: Retentio, what: str) -> None:
    path = used.folder if what == "folder" else Path(used.store)
    mode = path.stat().st_mode
    path.chmod(mode & ~0o222)
    try:
        for command in ["episodes"], ["recall", FIRST], ["context", FIRST], ["export"]:
            assert FIRST in used.attempt(*command, "-e", "ana", under=UNPRIVILEGED).stdout, command
        written = used.attempt("remember", "-e", "ana", "I love plums.", under=UNPRIVILEGED)
        assert json.loads(written.stdout)["code"] == "store_unavailable" and "read-only" in written.stderr
        assert "read-only" in used.doctor(under=UNPRIVILEGED)["writable"]
    finally:
        path.chmod(mode)
    assert used.attempt("remember", "-e", "ana", "I love figs.", under=UNPRIVILEGED).returncode == 0
    assert sorted(contents(used)) == [FIRST, "I love figs."]


def test_a_truncated_store_is_refused_untouched(used: Retentio) -> None:
    store = Path(used.store)
    whole = store.read_bytes()
    for length in (50, 4096, len(whole) // 2, len(whole) - 4096, len(whole) - 1):
        store.write_bytes(whole[:length])
        assert "damaged" in refusal(used, "store_incompatible"), length
        assert store.read_bytes() == whole[:length]
    assert "backup" in used.doctor()["store"]
    store.write_bytes(whole)
    assert contents(used) == [FIRST]


def test_the_log_of_an_emptied_store_is_kept(server: Server) -> None:
    with server.client() as client:
        client.post(f"{ANA}/episodes", json={"episodes": [{"content": FIRST}]}).raise_for_status()
    server.process.kill()
    server.process.wait()
    store = Path(server.store)
    whole = store.read_bytes()
    store.write_bytes(b"")
    assert "damaged" in refusal(server, "store_incompatible")
    store.write_bytes(whole)
    assert contents(server) == [FIRST]


def test_the_doctor_finds_a_damaged_page_and_writes_nothing(used: Retentio) -> None:
    store = Path(used.store)
    whole = store.read_bytes()
    page = whole.index(FIRST.encode()) // 4096 * 4096
    damaged = whole[:page] + bytes(4096) + whole[page + 4096 :]
    store.write_bytes(damaged)
    assert "backup" in used.doctor()["integrity"]
    assert used.attempt("doctor", "--rebuild").returncode == 1
    assert store.read_bytes() == damaged


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_flipped_bit_in_a_model(used: Retentio, name: str) -> None:
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface"
    model = "models--sentence-transformers--all-MiniLM-L6-v2"
    copy = used.folder / "hub" / model
    shutil.copytree(Path(os.environ.get("HF_HUB_CACHE") or Path(home) / "hub") / model, copy, symlinks=True)
    used.environment |= {"HF_HUB_CACHE": str(copy.parent), "HF_HUB_OFFLINE": "1"}
    path = next(copy.glob(f"snapshots/*/{name}"))

    def flip() -> None:
        with path.open("r+b") as file:
            middle = path.stat().st_size // 8 * 4
            os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, middle)[0] ^ 1]), middle)

    flip()
    stored = used.run("remember", "-e", "ana", "I love jazz.")
    assert f"{name} (it does not match its checksum)" in stored["degraded"][0]
    recalled = used.run("recall", "-e", "ana", "jazz")
    assert recalled["degraded"] and recalled["episodes"][0]["content"] == "I love jazz."
    assert name in used.doctor()["embedder"]

    flip()
    used.run("jobs", "retry")
    assert used.run("search", "music")["episodes"][0]["content"] == "I love jazz."
    shutil.rmtree(copy)


class Provider(BaseHTTPRequestHandler):
    """An embedder and a language model that say nothing until `working` is set."""

    working = threading.Event()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.working.is_set():
            self.working.wait()
            return
        vectors = [{"embedding": [1, text.count("cat"), text.count("Porto")]} for text in request.get("input", [])]
        choice = {"message": {"content": '{"facts": []}'}, "finish_reason": "stop"}
        reply = json.dumps({"data": vectors, "choices": [choice]})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def hanging() -> Iterator[dict[str, str]]:
    """The settings that name the provider."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        Provider.working.clear()
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        settings = {"RETENTIO_EMBEDDER_PROVIDER": "openai", "RETENTIO_EXTRACTION_EXTRACTOR": "llm"}
        for section in ("RETENTIO_EMBEDDER", "RETENTIO_LLM"):
            settings[f"{section}_BASE_URL"] = f"http://127.0.0.1:{provider.server_port}/v1"
            settings |= {f"{section}_MODEL": "scripted", f"{section}_TIMEOUT_SECONDS": "2"}
        yield settings | {"RETENTIO_RERANKER_ENABLED": "false"}
        Provider.working.set()
        provider.shutdown()


def test_a_server_outlives_a_provider_that_hangs(start_server: Callable[..., Server], hanging: dict[str, str]) -> None:
    server = start_server(**hanging)
    with server.client() as client:
        write = {"episodes": [{"content": FIRST}], "wait": "consolidated", "deadline_ms": 100}
        stored = client.post(f"{ANA}/episodes", json=write).json()
        assert stored["episodes"][0]["state"] == "stored" and stored["degraded"]
        recalled = client.post(f"{ANA}/recall", json={"query": "Porto"}).json()
        assert "words alone" in recalled["degraded"][0] and recalled["episodes"][0]["content"] == FIRST
        faults = server.doctor("--timeout", "1")
        assert set(faults) == {"embedder", "llm"} and all("did not answer" in fault for fault in faults.values())

        Provider.working.set()
        catches_up(client)
        assert client.post(f"{ANA}/recall", json={"query": "Porto", "deadline_ms": 0}).json()["degraded"] == []
    assert server.doctor() == {}
