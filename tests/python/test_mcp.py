"""MCP over both transports, through the official SDK."""

from __future__ import annotations

import json
import re
import socket
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
import pytest
from conftest import Retentio, Server
from intruders import ENTITY, SECRET, Keys, holdings
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

pytestmark = pytest.mark.anyio

TOOLS = ["remember", "recall", "context", "profile", "brief", "open", "close", "correct", "forget"]
REVISIONS = [("auto", "2026-07-28"), ("legacy", "2025-11-25")]
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


def over_stdio(retentio: Retentio, *flags: str, mode: str = "auto") -> Client:
    command = StdioServerParameters(command=retentio.binary, args=["mcp", *flags], env=retentio.environment)
    return Client(command, mode=mode, read_timeout_seconds=120)


@asynccontextmanager
async def over_http(server: Server, query: str, key: str | None = None, mode: str = "auto") -> AsyncIterator[Client]:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp?{query}", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client: Client, tool: str, *, fails: bool = False, **arguments: Any) -> str:
    result: Any = await client.call_tool(tool, arguments)
    [block] = result.content
    assert bool(result.is_error) == fails, block.text
    return str(block.text)


def id_beside(words: str, text: str) -> str:
    """The id on the first line that has these words."""
    line = next(line for line in text.splitlines() if words in line)
    return str(re.findall(r"\b[a-z]+_[0-9a-f]{12,}\b", line)[0])


def request(method: str, **params: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": method, "method": method, "params": params}


def handshake(revision: str) -> dict[str, Any]:
    return request("initialize", protocolVersion=revision, capabilities={}, clientInfo={"name": "t", "version": "1"})


async def use_every_tool(client: Client) -> None:
    tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == TOOLS
    assert all(tool.annotations and len(tool.annotations.model_dump(exclude_none=True)) == 4 for tool in tools)
    assert "Nothing" in await call(client, "recall", query="anything")

    note: dict[str, Any] = {
        "text": "Ana works at Norvik, and wants dates written day first.",
        "facts": [{"predicate": "works_at", "object": "Norvik", "text": "Her employer is Norvik."}],
        "rules": [{"rule": "Write dates day first", "topic": "dates", "reason": "she is in Europe"}],
    }
    note_id = id_beside("Remembered", await call(client, "remember", **note))
    assert id_beside("Already remembered", await call(client, "remember", **note)) == note_id
    assert id_beside("Ana works", await call(client, "recall", query="Norvik", limit=3, budget=500)) == note_id
    assert "Write dates day first" in await call(client, "context", query="draft an email", budget=500)

    wrong = id_beside("Her employer is Norvik", await call(client, "profile"))
    right = id_beside("Halden", await call(client, "correct", id=wrong, object="Halden", reason="misheard"))
    assert id_beside("Halden", await call(client, "correct", id=wrong, object="Halden", reason="misheard")) == right
    profile = await call(client, "profile")
    assert "Norvik" not in profile and profile.index("day first") < profile.index("Halden")
    for _ in range(2):
        assert "Withdrawn" in await call(client, "correct", id=right)

    assert "Erased" in await call(client, "forget", id=note_id)
    assert "Nothing was erased" in await call(client, "forget", id=note_id)
    assert "No rules or facts" in await call(client, "profile")

    await call(client, "remember", text="Rota.", facts=[{"predicate": "to_do", "object": "send the rota"}])
    assert "### Open and coming (1)" in await call(client, "brief")
    task = id_beside("send the rota", await call(client, "open"))
    for _ in range(2):
        assert "Closed" in await call(client, "close", id=task, outcome="dropped")
    assert "Nothing is open" in await call(client, "open")


@pytest.mark.parametrize(("mode", "revision"), REVISIONS)
async def test_every_tool_over_stdio(retentio: Retentio, mode: str, revision: str) -> None:
    async with over_stdio(retentio, "--entity", ENTITY, mode=mode) as client:
        assert client.protocol_version == revision
        await use_every_tool(client)


@pytest.mark.parametrize(("mode", "revision"), REVISIONS)
async def test_every_tool_over_http(server: Server, mode: str, revision: str) -> None:
    async with over_http(server, f"entity={ENTITY}", mode=mode) as client:
        assert client.protocol_version == revision
        await use_every_tool(client)


def test_an_old_client_is_served_while_the_model_hub_is_silent(tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(120)
        endpoint, empty = f"http://127.0.0.1:{hub.getsockname()[1]}", str(tmp_path / "models")
        variables = {"HF_ENDPOINT": endpoint, "HF_HOME": empty, "HF_HUB_CACHE": empty, "XDG_CACHE_HOME": empty}
        retentio = Retentio(tmp_path, {**variables, "NO_PROXY": "127.0.0.1", "RETENTIO_LOG": "trace"})
        command, pipe = [retentio.binary, "mcp", "--entity", ENTITY], subprocess.PIPE
        with (
            subprocess.Popen(command, env=retentio.environment, stdin=pipe, stdout=pipe, text=True) as process,
            hub.accept()[0],
        ):
            assert process.stdin and process.stdout
            note = {"text": "Half an emoji: \ud83d", "facts": [{"predicate": "likes", "object": "emoji"}]}
            messages = [
                handshake("2024-11-05"),
                {"jsonrpc": "2.0", "method": "notifications/initialized"},
                request("tools/call", name="remember", arguments=note),
            ]
            print(*map(json.dumps, messages), sep="\n", file=process.stdin, flush=True)
            greeting, stored = (json.loads(process.stdout.readline())["result"] for _ in range(2))
            assert greeting["protocolVersion"] == "2024-11-05" and not stored["isError"]
            assert process.communicate(timeout=120)[0] == ""
            assert process.returncode == 0
    assert retentio.run("episodes", "--entity", ENTITY)["episodes"][0]["content"] == "Half an emoji: \ufffd"


async def test_an_agent_changes_its_mind_but_not_what_is_pinned(server: Server) -> None:
    pinned = {"facts": [{"predicate": "status", "topic": "account", "object": "suspended"}]}
    [fact] = server.client().post(f"/v1/entities/{ENTITY}/facts", json=pinned).json()["facts"]
    async with over_http(server, f"entity={ENTITY}") as client:
        claim = {"predicate": "status", "topic": "account", "object": "active"}
        assert "disputed" in await call(client, "remember", text="The account is active.", facts=[claim])
        assert "pinned" in await call(client, "correct", id=fact["id"], object="active", fails=True)
        for id in [fact["id"], fact["sources"][0]]:
            assert "pinned" in await call(client, "forget", id=id, fails=True)

        for tool in ["pnpm", "yarn", "pnpm", "pnpm"]:
            await call(client, "remember", text=f"Chose {tool}.", rules=[{"rule": f"Use {tool}", "topic": "packages"}])
        await call(client, "remember", text="I live in Porto.")
        server.client().post(f"/v1/entities/{ENTITY}/settle").raise_for_status()
        await call(client, "correct", id=id_beside("Porto", await call(client, "profile")), object="Ghent")
        profile = await call(client, "profile")
    assert all(words in profile for words in ["Use pnpm", "suspended", "Ghent"])
    assert not any(words in profile for words in ["yarn", "active", "Porto"])
    assert sum("Chose" in it["content"] for it in server.run("episodes", "--entity", ENTITY)["episodes"]) == 3


async def test_bad_arguments_are_named_to_the_model(retentio: Retentio) -> None:
    cases: list[tuple[str, dict[str, Any], str]] = [
        ("recall", {}, "query"),
        ("recall", {"query": "a", "entity": "bo"}, "entity"),
        ("recall", {"query": "a", "limit": 0}, "limit"),
        ("context", {"budget": 3}, "budget"),
        ("remember", {"text": " "}, "text"),
        ("remember", {"text": "a", "about": "bo"}, "about"),
        ("remember", {"text": "a", "facts": [{"predicate": "likes"}]}, "object"),
        ("correct", {"id": "nothing"}, "not_found"),
        ("forget", {"query": "everything"}, "query"),
    ]
    async with over_stdio(retentio, "--entity", ENTITY) as client:
        for tool, arguments, named in cases:
            assert named in await call(client, tool, fails=True, **arguments)
    assert not retentio.run("entities")["entities"]


async def test_reads_of_five_thousand_memories_fit_and_say_that_there_is_more(start_server: Any) -> None:
    server = start_server(RETENTIO_JOBS_BACKGROUND="false")
    http, path = server.client(), f"/v1/entities/{ENTITY}"
    for start in range(0, 5000, 1000):
        notes = [{"content": f"Release {n} changed the billing export. " * 8} for n in range(start, start + 1000)]
        http.post(f"{path}/episodes", json={"episodes": notes}).raise_for_status()
    facts = [{"predicate": "maintains", "object": f"package {n}"} for n in range(300)]
    http.post(f"{path}/facts", json={"facts": facts}).raise_for_status()

    def tokens(text: str) -> int:
        """Counts it as the constraint of a context, less the heading and indents that this adds."""
        reply = http.post("/v1/entities/nobody/context", json={"constraints": [text], "budget": 100_000})
        return int(reply.json()["tokens"]) - text.count("\n") - 5

    async with over_http(server, f"entity={ENTITY}") as client:
        for tool, arguments in [("recall", {"query": "billing"}), ("context", {"query": "billing"}), ("profile", {})]:
            for budget in [{}, {"budget": 200}]:
                text = await call(client, tool, fails=False, **arguments, **budget)
                memory, ending = text.split("</retentio-memory>")
                assert "more" in ending and tokens(text) <= budget.get("budget", 2000), text
                assert "billing" in memory or "package" in memory

        seen, skip = [], ["0"]
        while skip:
            text = await call(client, "profile", skip=int(skip[0]))
            seen += re.findall(r"package (\d+)", text)
            skip = re.findall(r"`skip`: (\d+)", text)
        assert sorted(map(int, seen)) == list(range(300))


def git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def test_auto_names_a_project_alike_in_every_clone(tmp_path: Path) -> None:
    retentio = Retentio(tmp_path, {"GIT_CONFIG_GLOBAL": str(tmp_path / "none"), "GIT_CONFIG_NOSYSTEM": "1"})
    inside = tmp_path.resolve() / "shop" / "src"
    inside.mkdir(parents=True)

    def entity() -> str:
        return str(retentio.run("mcp", "--entity", "auto", "--project", str(inside), "--print-profile")["entity"])

    assert entity() == str(inside)
    git(inside.parent, "init")
    assert entity() == str(inside.parent)
    git(inside, "remote", "add", "upstream", "https://git.example/other/shop")
    assert entity() == "git.example/other/shop"
    git(inside, "remote", "add", "origin", "../elsewhere")
    assert entity() == str(inside.parent)
    for url in [
        "git@git.example:Acme/Shop.git",
        "ssh://git@git.example:2222/acme/shop.git",
        "https://git.example/acme/shop/",
        "https://ana:p@ss/w#rd@git.example:8443/acme/shop.git?token=hunter2",
    ]:
        git(inside, "remote", "set-url", "origin", url)
        assert entity() == "git.example/acme/shop", url


def test_a_project_keeps_its_memory_when_it_gains_a_remote(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    retentio = Retentio(tmp_path, {"GIT_CONFIG_GLOBAL": str(tmp_path / "none"), "GIT_CONFIG_NOSYSTEM": "1"})
    notes = tmp_path / "notes.jsonl"
    notes.write_text('{"content": "The deploy script is ship.sh."}')
    for clone in ["first", "second"]:
        git(tmp_path, "init", clone)
    monkeypatch.chdir(tmp_path / "first")
    retentio.run("import", str(notes), "--entity", "auto")
    for clone in ["first", "second"]:
        git(tmp_path / clone, "remote", "add", "origin", "https://git.example/acme/shop")
        monkeypatch.chdir(tmp_path / clone)
        retentio.run("remember", f"Written in the {clone} clone.", "--entity", "auto")
        assert "ship.sh" in str(retentio.run("recall", "deploy script", "--entity", "auto"))
    [project] = retentio.run("entities")["entities"]
    assert (project["episodes"], project["aliases"]) == (3, ["git.example/acme/shop"])
    assert retentio.run("mcp", "--entity", "auto", "--print-profile")["entity"] == project["id"]


async def test_a_project_draws_on_personal_memory_and_each_process_has_a_session(retentio: Retentio) -> None:
    flags = ["--entity", "shop", "--also", "me"]
    async with over_stdio(retentio, *flags) as first, over_stdio(retentio, *flags) as second:
        assert (await first.list_tools()).tools[0].input_schema["properties"]["about"]["enum"] == ["shop", "me"]
        await call(first, "remember", text="We indent with tabs.", rules=[{"rule": "Use tabs", "topic": "indents"}])
        await call(second, "remember", text="The staging host is called heron.")
        rule = {"rule": "Answer in German", "topic": "language"}
        await call(second, "remember", text="Wants German answers.", rules=[rule], about="me")
        assert "heron" in await call(first, "recall", query="staging host")
    assert len({it["session"] for it in retentio.run("episodes", "--entity", "shop")["episodes"]} - {None}) == 2

    hook = retentio.run("mcp", *flags, "--print-profile")["text"]
    assert "Use tabs" in hook and "Answer in German" in hook
    async with over_stdio(retentio, "--entity", "blog", "--also", "me") as other:
        profile = await call(other, "profile")
        assert "tabs" not in profile
        assert "Erased" in await call(other, "forget", id=id_beside("German", profile))
    assert not retentio.run("episodes", "--entity", "me")["episodes"]


def test_http_refuses_a_web_page_and_a_wrong_address(server: Server) -> None:
    def post(query: str, **headers: str) -> Any:
        return server.client().post(f"/mcp?{query}", json=handshake("2025-03-26"), headers={**ACCEPT, **headers})

    assert post("entity=ana").json()["result"]["protocolVersion"] == "2025-03-26"
    assert post("entity=ana", Origin="https://pages.example").status_code == 403
    for query, named in [("", "entity"), ("entity=a&entity=b", "entity"), ("entity=a&tenant=b", "tenant")]:
        assert post(query).status_code == 400 and post(query).json()["detail"].startswith(named)


def test_a_key_does_not_let_a_web_page_in(server: Server) -> None:
    client = server.client(server.create_key())
    for origin, status in [(server.url, 200), ("https://pages.example", 403), ("null", 403)]:
        reply = client.post("/mcp?entity=ana", json=handshake("2025-11-25"), headers={**ACCEPT, "Origin": origin})
        assert reply.status_code == status, origin


async def test_no_tool_gives_anything_to_the_wrong_key(server: Server) -> None:
    keys, address = Keys.create(server), f"entity={ENTITY}"
    async with over_http(server, "", server.create_key("--entity", ENTITY)) as owner:
        fact = {"predicate": "lives_in", "object": SECRET}
        fact_id = id_beside(SECRET, await call(owner, "remember", text=f"Lives in {SECRET}.", facts=[fact]))
        await call(owner, "remember", text="A trip.", facts=[{"predicate": "to_do", "object": f"visit {SECRET}"}])
        task_id = id_beside("visit", await call(owner, "open"))
    reads: dict[str, dict[str, Any]] = {
        "recall": {"query": SECRET},
        "context": {"query": "home"},
        "profile": {},
        "brief": {},
        "open": {},
    }
    writes: dict[str, dict[str, Any]] = {
        "remember": {"text": "I live in Rome."},
        "correct": {"id": fact_id, "object": "Rome"},
        "close": {"id": task_id},
        "forget": {"id": fact_id},
    }
    assert {*reads, *writes} == set(TOOLS)
    before = holdings(server, keys)

    refused = [
        (None, address, 401),
        (keys.revoked, address, 401),
        (keys.other_entity, address, 403),
        (keys.other_entity, f"also={ENTITY}", 403),
    ]
    async with (
        over_http(server, address, keys.reader) as reader,
        over_http(server, address, keys.other_tenant) as other_tenant,
        over_http(server, "", keys.other_entity) as other_entity,
    ):
        for tool, arguments in {**reads, **writes}.items():
            # These never get as far as a connected client.
            for key, query, status in refused:
                body = request("tools/call", name=tool, arguments=arguments)
                assert server.client(key).post(f"/mcp?{query}", json=body, headers=ACCEPT).status_code == status
            for client in [other_tenant, other_entity]:
                assert SECRET not in str(await client.call_tool(tool, arguments))
            answer = await call(reader, tool, fails=tool in writes, **arguments)
            assert answer.startswith("forbidden") if tool in writes else SECRET in answer
    assert holdings(server, keys) == before
