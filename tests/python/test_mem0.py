"""mem0's hosted routes, through its unmodified client."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from typing import Any

import pytest
from conftest import Server
from intruders import ENTITY, SECRET, Keys, holdings

# The client reads these, and writes a file in that folder, when it is imported.
FOLDER = tempfile.TemporaryDirectory()
os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=FOLDER.name)

from mem0 import MemoryClient  # noqa: E402
from mem0.exceptions import AuthenticationError, MemoryNotFoundError, ValidationError  # noqa: E402

ANA = {"user_id": "ana"}
EVERYONE = {"OR": [{"user_id": "*"}, {"user_id": None}]}


@pytest.fixture
def client(server: Server) -> Any:
    return MemoryClient(api_key=server.create_key(), host=server.url)


def add(client: Any, text: str, **options: Any) -> str:
    return str(client.add(text, **options)["results"][0]["id"])


def texts(reply: Any) -> list[str]:
    return [memory["memory"] for memory in reply["results"]]


def test_a_memory_keeps_its_id_from_add_to_delete(client: Any, server: Server) -> None:
    messages = [
        {"role": "system", "content": "You are a travel agent."},
        {"role": "user", "content": "I live in Porto."},
        {"role": "assistant", "content": "Noted. Shall I look for trains?"},
    ]
    added = client.add(messages, **ANA, agent_id="travel", app_id="web", run_id="r1", metadata={"topic": "home"})
    assert texts(added) == ["I live in Porto.", "Noted. Shall I look for trains?"]
    assert client.client.get(f"/v1/event/{added['event_id']}/").json()["status"] == "SUCCEEDED"
    id = added["results"][0]["id"]
    memory = client.get(id)
    ids = [memory[name] for name in ["user_id", "agent_id", "app_id", "run_id"]]
    assert (ids, memory["metadata"]) == (["ana", "travel", "web", "r1"], {"topic": "home"})
    [hit] = client.search("which city is home?", filters=ANA, top_k=1)["results"]
    assert hit.pop("score") > 0 and hit == memory

    client.update(id, text="I live in Ghent.")
    updated = client.update(id, metadata={"topic": "move"})
    assert updated == {**memory, "memory": "I live in Ghent.", "metadata": {"topic": "move"}} | {
        "updated_at": updated["updated_at"]
    }
    assert client.search("Ghent", filters=ANA, rerank=True)["results"][0]["id"] == id
    assert texts(client.get_all(filters=ANA)) == ["Noted. Shall I look for trains?", "I live in Ghent."]
    assert [(change["event"], change["old_memory"], change["new_memory"]) for change in client.history(id)] == [
        ("ADD", None, "I live in Porto."),
        ("UPDATE", "I live in Porto.", "I live in Ghent."),
        ("UPDATE", "I live in Ghent.", "I live in Ghent."),
    ]
    server.run("remember", "--entity", "ana", "Hello.")
    assert [fact["object"] for fact in server.run("facts", "--entity", "ana")["facts"]] == ["Ghent"]

    client.delete(id)
    for call in [client.get, client.history, client.delete]:
        with pytest.raises(MemoryNotFoundError):
            call(id)
    exported = str(client.client.get("/v1/entities/ana/episodes").json())
    assert "trains" in exported and "Porto" not in exported and "Ghent" not in exported


def test_what_is_added_again_is_there_once(client: Any) -> None:
    id = add(client, "I drink tea.", **ANA)
    longer = client.add([{"role": "user", "content": text} for text in ["I drink tea.", "No sugar."]], **ANA)
    assert [memory["event"] for memory in longer["results"]] == ["NONE", "ADD"]
    client.update(id, text="I drink coffee.")
    again = add(client, "I drink tea.", **ANA)
    assert again != id and add(client, "I drink tea.", **ANA) == again
    client.delete(again)
    add(client, "I drink tea.", **ANA)
    assert sorted(texts(client.get_all(filters=ANA))) == ["I drink coffee.", "I drink tea.", "No sugar."]


def test_an_update_can_change_only_the_time(client: Any) -> None:
    id = add(client, "I drink tea.", **ANA)
    assert client.update(id, timestamp=1_700_000_000)["created_at"].startswith("2023-11-14")


def test_filters_hold_in_get_all_and_search(client: Any) -> None:
    first = add(client, "a", **ANA, agent_id="x", metadata={"n": 1, "tags": ["red"]}, timestamp=1_700_000_000)
    add(client, "b", **ANA, agent_id="y", run_id="r", metadata={"n": 2, "shop": {"city": "Lyon"}})
    add(client, "c", filters={"AND": [{"user_id": "bo/é"}, {"agent_id": "x"}]}, metadata=ANA)
    add(client, "d", agent_id="x")
    add(client, "e", app_id="web", run_id="r")
    cases: list[tuple[dict[str, Any], str]] = [
        (ANA, "ab"),
        ({"user_id": "nobody"}, ""),
        ({"user_id": "*"}, "abc"),
        ({"user_id": {"in": ["bo/é", "nobody"]}}, "c"),
        ({"agent_id": "x"}, "acd"),
        ({"agent_id": "x", "user_id": None}, "d"),
        ({"run_id": "r"}, "be"),
        ({"AND": [ANA, {"NOT": [{"agent_id": "x"}]}]}, "b"),
        ({"OR": [{"app_id": "web"}, {"AND": [ANA, {"metadata": {"n": {"gte": 2}}}]}]}, "be"),
        ({"NOT": {"user_id": {"ne": "ana"}}}, "ab"),
        ({**ANA, "created_at": {"gte": "2023-11-01", "lt": "2024-01-01"}}, "a"),
        ({"metadata": {"tags": {"contains": "red"}}}, "a"),
        ({"metadata": {"shop.city": {"icontains": "LY"}}}, "b"),
        ({"memory_ids": [first]}, "a"),
        ({"keywords": "D"}, "d"),
    ]
    for filters, wanted in cases:
        assert sorted(texts(client.get_all(filters=filters))) == list(wanted), filters
        assert sorted(texts(client.search("letter", filters=filters))) == list(wanted), filters
    assert texts(client.get_all(filters=ANA, end_date="2023-11-14")) == ["a"]
    assert client.get_all(filters={"memory_ids": [first]}, fields=["id"])["results"] == [{"id": first}]
    owners = {(owner["type"], owner["name"]) for owner in client.users()["results"]}
    assert owners == {("user", "ana"), ("user", "bo/é"), ("agent", "x"), ("app", "web")}

    client.delete_users(agent_id="x")
    assert sorted(texts(client.get_all(filters=EVERYONE))) == ["b", "e"]
    client.reset()
    assert client.users()["count"] == client.get_all(filters=EVERYONE)["count"] == 0


def test_many_memories_page_once_each_and_do_not_starve_a_filter(client: Any) -> None:
    client.add([{"role": "user", "content": f"Pizza order {number}."} for number in range(250)], **ANA, run_id="food")
    add(client, "The bus was late.", **ANA)
    assert texts(client.search("pizza order", filters={**ANA, "NOT": [{"run_id": "food"}]})) == ["The bus was late."]
    assert "The bus was late." not in texts(client.search("the weather on Mars", filters=ANA, threshold=0.5))
    pages = [client.get_all(filters=ANA, page=page, page_size=100) for page in [1, 2, 3]]
    assert [(page["count"], bool(page["previous"]), bool(page["next"])) for page in pages] == [
        (251, False, True),
        (251, True, True),
        (251, True, False),
    ]
    assert len({text for page in pages for text in texts(page)}) == sum(len(texts(page)) for page in pages) == 251
    assert "251" in client.delete_all(**ANA)["message"]
    assert client.get_all(filters=ANA)["count"] == 0


def test_delete_all_takes_only_what_its_filter_names(client: Any) -> None:
    odd = 'o\'Hara "True"\\\t\x7f'
    add(client, "a", user_id=odd, metadata={"draft": True})
    add(client, "b", user_id=odd)
    add(client, "c", **ANA, run_id="r")
    add(client, "d", **ANA)
    client.delete_all(filters={"AND": [{"user_id": odd}, {"metadata": {"draft": True}}]})
    client.delete_all(**ANA, run_id="r")
    assert sorted(texts(client.get_all(filters=EVERYONE))) == ["b", "d"]


def test_a_batch_with_a_bad_entry_changes_nothing(client: Any) -> None:
    ids = [add(client, "a", **ANA), add(client, "b", user_id="bo")]
    with pytest.raises(ValidationError, match=r"memories\[1\]"):
        client.batch_update([{"memory_id": ids[0], "text": "A"}, {"memory_id": ids[1], "text": " "}])
    with pytest.raises(MemoryNotFoundError, match=r"memories\[1\]"):
        client.batch_delete([{"memory_id": ids[0]}, {"memory_id": "nothing"}])
    assert [client.get(id)["memory"] for id in ids] == ["a", "b"]
    client.batch_update([{"memory_id": id, "text": text} for id, text in zip(ids, "AB", strict=True)])
    assert [client.get(id)["memory"] for id in ids] == ["A", "B"]
    client.batch_delete([{"memory_id": id} for id in ids])
    assert client.get_all(filters=EVERYONE)["count"] == 0


def test_expiry_and_infer_on_a_server_with_no_keys(server: Server) -> None:
    client = MemoryClient(api_key="anything", host=server.url)
    id = add(client, "I live in Porto.", **ANA, infer=False, expiration_date="2999-01-31")
    assert client.get(id)["expiration_date"] == "2999-01-31"
    assert client.update(id, expiration_date=None)["expiration_date"] is None
    server.run("remember", "--entity", "ana", "Hello.")
    assert not server.run("facts", "--entity", "ana")["facts"]
    [other] = client.search("hello", filters=ANA, top_k=1)["results"]
    assert client.get(other["id"])["memory"] == "Hello."


def test_the_name_of_the_calling_program_is_taken(client: Any) -> None:
    id = add(client, "a", **ANA, source="my-app")
    assert client.get(id)["memory"] == "a"


def test_what_is_not_understood_is_refused_by_name(client: Any) -> None:
    id = add(client, "a", **ANA)
    calls: list[tuple[str, Callable[[], object]]] = [
        ("custom_instructions", lambda: client.add("b", **ANA, custom_instructions="Be terse.")),
        ("enable_graph", lambda: client.add("b", **ANA, enable_graph=True)),
        ("expiration_date", lambda: client.add("b", **ANA, expiration_date="2001-01-01")),
        ("user_id", lambda: client.add("b")),
        ("user_id", lambda: client.add("b", user_id="mem0:agent:x")),
        ("filters", lambda: client.add("b", filters={"user_id": "*"})),
        ("mem0_app_id", lambda: client.add("b", **ANA, metadata={"mem0_app_id": "web"})),
        ("categories", lambda: client.search("a", filters=ANA, categories=["food"])),
        ("top_k", lambda: client.search("a", filters=ANA, top_k=0)),
        ("show_expired", lambda: client.get_all(filters=ANA, show_expired=True)),
        ("user_id", lambda: client.delete_all()),
        ("user_id", lambda: client.delete_all(user_id="")),
        ("filters", lambda: client.delete_all(filters="{'user_id': ")),
        ("feedback", lambda: client.feedback(id, feedback="POSITIVE")),
    ]
    for named, call in calls:
        with pytest.raises(ValidationError, match=named):
            call()
    bad_filters: list[tuple[str, dict[str, Any]]] = [
        ("user_id", {}),
        ("AND", {"AND": []}),
        ("OR", {"OR": [ANA, {}]}),
        ("userid", {"userid": "ana"}),
        ("like", {"user_id": {"like": "a%"}}),
        ("created_at", {**ANA, "created_at": {"gte": "recently"}}),
        ("greater", {**ANA, "metadata": {"n": {"greater": 1}}}),
    ]
    for named, filters in bad_filters:
        for method in [client.get_all, client.delete_all, lambda filters: client.search("a", filters=filters)]:
            with pytest.raises(ValidationError, match=named):
                method(filters=filters)
    assert texts(client.get_all(filters=EVERYONE)) == ["a"]


def test_no_route_gives_anything_to_the_wrong_key(server: Server) -> None:
    keys = Keys.create(server)
    with pytest.raises(ValueError, match="key"):
        MemoryClient(api_key=keys.revoked, host=server.url)
    id = add(MemoryClient(api_key=keys.owner, host=server.url), f"I live in {SECRET}.", user_id=ENTITY, agent_id="x")
    reads: list[Callable[[Any], object]] = [
        lambda client: client.search("home", filters={"user_id": ENTITY}),
        lambda client: client.get_all(filters={"user_id": ENTITY}),
        lambda client: client.get(id),
        lambda client: client.history(id),
    ]
    writes: list[Callable[[Any], object]] = [
        lambda client: client.add("I live in Rome.", user_id=ENTITY),
        lambda client: client.update(id, text="I live in Rome."),
        lambda client: client.batch_update([{"memory_id": id, "text": "I live in Rome."}]),
        lambda client: client.delete(id),
        lambda client: client.batch_delete([{"memory_id": id}]),
        lambda client: client.delete_all(user_id=ENTITY),
        lambda client: client.delete_users(user_id=ENTITY),
    ]
    reader, other_tenant, other_entity, revoked, keyless = (
        MemoryClient(api_key=key, host=server.url)
        for key in [keys.reader, keys.other_tenant, keys.other_entity, keys.owner, keys.owner]
    )
    # A client checks its key when it is made, so these two lose theirs afterwards.
    revoked.client.headers["Authorization"] = f"Token {keys.revoked}"
    del keyless.client.headers["Authorization"]
    before = holdings(server, keys)

    for call in [*reads, *writes]:
        for client in [keyless, revoked, other_entity, *([reader] if call in writes else [])]:
            with pytest.raises(AuthenticationError):
                call(client)
        try:
            assert SECRET not in str(call(other_tenant))
        except MemoryNotFoundError:
            continue
    for client, status in [(keyless, 401), (revoked, 401), (other_entity, 403), (other_tenant, 404), (reader, 200)]:
        assert client.client.get(f"/v1/event/{id}/").status_code == status
    for client in [keyless, revoked]:
        assert [client.client.get(path).status_code for path in ["/v1/ping/", "/v1/entities/"]] == [401, 401]
    # A filter that names no user reaches only what the key opens.
    for client in [other_tenant, other_entity]:
        assert ENTITY not in [owner["name"] for owner in client.users()["results"]]
        assert not texts(client.get_all(filters=EVERYONE)) + texts(client.search("home", filters={"agent_id": "x"}))
        client.delete_users(agent_id="x")

    assert holdings(server, keys) == before
    assert all(SECRET in str(call(reader)) for call in reads)


def test_a_key_bound_to_an_agent_cannot_reach_what_is_private_to_another(client: Any, server: Server) -> None:
    private = {"content": "Private.", "agent": "x", "visibility": "private", "external_id": "p"}
    client.client.post("/v1/entities/ana/episodes", json={"episodes": [private]}).raise_for_status()
    x, y = (MemoryClient(api_key=server.create_key("--agent", agent), host=server.url) for agent in "xy")
    [memory] = x.get_all(filters=ANA)["results"]
    assert not texts(y.get_all(filters=ANA)) + texts(y.search("private", filters=ANA))
    with pytest.raises(MemoryNotFoundError):
        y.get(memory["id"])
    with pytest.raises(AuthenticationError):
        y.add("Forged.", **ANA, agent_id="x")
    y.delete_all(**ANA)
    assert x.get(memory["id"]) == memory
