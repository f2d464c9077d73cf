"""gRPC, through a client that protoc generates from proto/."""

from __future__ import annotations

import importlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
import pytest
from conftest import Server
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from intruders import ENTITY, SECRET, Keys, holdings

PROTO = Path(__file__).parents[2] / "proto"
SERVICE = "retentio.v1.Memory"
Code = grpc.StatusCode


class Client:
    def __init__(self, channel: grpc.Channel) -> None:
        self.channel = channel
        self.messages = importlib.import_module("retentio_pb2")
        self.stub = importlib.import_module("retentio_pb2_grpc").MemoryStub(channel)
        self.methods = self.messages.DESCRIPTOR.services_by_name["Memory"].methods_by_name
        self.enums: Any = importlib.import_module("retentio_types_pb2")

    def call(self, method: str, key: str | None = None, **fields: Any) -> Any:
        shape = self.methods[method].input_type
        entity = {"entity": ENTITY} if "entity" in shape.fields_by_name else {}
        request = getattr(self.messages, shape.name)(**{**entity, **fields})
        return getattr(self.stub, method)(request, metadata=[("authorization", f"Bearer {key}")] if key else [])

    def refusal(self, method: str, key: str | None = None, **fields: Any) -> Any:
        with pytest.raises(grpc.RpcError) as caught:
            self.call(method, key, **fields)
        return caught.value


@pytest.fixture(scope="module")
def generated(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    folder = tmp_path_factory.mktemp("generated")
    flags = [f"-I{PROTO}", f"--python_out={folder}", f"--grpc_python_out={folder}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *PROTO.glob("*.proto")], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield


@pytest.fixture
def client(generated: None, server: Server) -> Iterator[Client]:
    with grpc.insecure_channel(server.address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        yield Client(channel)


def test_an_episode_comes_back_as_it_was_written(client: Client, server: Server) -> None:
    episode = {
        "content": "The parcel was left with a neighbour.",
        "role": "ROLE_NOTE",
        "session": "s1",
        "time": "2026-03-10T00:30:00+09:00",
        "external_id": "t-1",
        "actions": ["call courier"],
        "metadata": {"tries": 3, "tags": ["late", None], "depot": {"open": True, "load": 0.5}},
    }
    [receipt] = client.call("Remember", episodes=[episode], wait="STATE_CONSOLIDATED").episodes
    assert receipt.state == client.enums.STATE_CONSOLIDATED
    assert client.call("Remember", episodes=[episode]).episodes[0].duplicate

    stored = client.call("GetEpisode", id=receipt.id)
    assert (stored.time, stored.role, stored.actions) == (episode["time"], client.enums.ROLE_NOTE, ["call courier"])
    assert stored.metadata["depot"]["load"] == 0.5
    assert client.call("ListEpisodes", external_id="t-1").episodes == [stored]
    assert client.call("Buffer", session="s1").episodes == [stored]
    over_http = server.client().post(f"/v1/entities/{ENTITY}/recall", json={"metadata": {"tries": 3}}).json()
    assert over_http["episodes"][0]["metadata"] == episode["metadata"]

    query = "where did the delivery end up?"
    assert [hit.id for hit in client.call("Recall", query=query, min_relevance=0, deadline_ms=0).episodes] == [
        stored.id
    ]
    assert not client.call("Recall", query=query, min_relevance=0, options={"metadata": {"tries": 4}}).episodes
    assert client.call("Forget", episode=receipt.id).episodes == 1
    assert client.refusal("GetEpisode", id=receipt.id).code() == Code.NOT_FOUND


def test_facts_are_learned_written_corrected_and_withdrawn(client: Client) -> None:
    enums = client.enums
    said = [
        {"content": "I live in Porto.", "time": "2025-01-05"},
        {"content": "I moved to Ghent.", "time": "2025-06-01"},
    ]
    client.call("Remember", episodes=said, wait="STATE_CONSOLIDATED")
    [home] = client.call("ListFacts", predicate="lives_in").facts
    assert (home.object, home.status, home.trust) == ("Ghent", enums.FACT_STATUS_CURRENT, enums.TRUST_PERSON)
    assert client.call("ListFacts", predicate="lives_in", as_of="2025-03-01").facts[0].object == "Porto"
    detail = client.call("GetFact", id=home.id)
    assert [fact.object for fact in detail.revisions] == ["Porto", "Ghent"]
    assert detail.sources[0].effect == enums.EFFECT_STATES

    [plan] = client.call("WriteFacts", facts=[{"predicate": "plan", "object": "basic"}]).facts
    corrected = client.call("CorrectFact", id=plan.id, object="premium")
    assert [fact.object for fact in client.call("Profile").facts] == ["premium", "Ghent"]
    withdrawn = client.call("InvalidateFact", id=corrected.id, reason="cancelled")
    assert (withdrawn.status, withdrawn.reason) == (enums.FACT_STATUS_INVALIDATED, "cancelled")


def test_a_context_fits_its_budget_and_can_be_paused(client: Client) -> None:
    client.call("Remember", episodes=[{"content": f"Invoice {number} was paid late."} for number in range(40)])
    memory = client.call(
        "Context", query="invoice", budget=120, constraints=["Be brief."], encoding="ENCODING_CL100K_BASE"
    )
    assert "Be brief." in memory.text and "Invoice" in memory.text and memory.tokens <= 120
    paused = client.call("Pause", items=memory.items, budget=120, encoding=memory.encoding)
    assert client.call("Resume", id=paused.id).text == memory.text
    assert client.call("DiscardPaused", id=paused.id).discarded
    assert client.refusal("Resume", id=paused.id).code() == Code.NOT_FOUND


def test_bad_input_is_refused_by_name(client: Client, server: Server) -> None:
    cases: list[tuple[str, dict[str, Any], str]] = [
        ("Remember", {"episodes": [{"content": "a"}, {"content": "b", "time": "soon"}]}, "episodes[1]: time"),
        ("Remember", {"episodes": [{"content": "a", "role": 99}]}, "role"),
        ("Remember", {"episodes": [{"content": "a"}], "wait": "STATE_FAILED"}, "wait"),
        ("Remember", {"episodes": [{"content": "a", "metadata": {"x": float("nan")}}]}, "metadata"),
        ("Recall", {"limit": 201}, "limit"),
        ("Recall", {"entity": ""}, "entity"),
        ("Pause", {"items": [{"text": "a"}]}, "kind"),
        ("Forget", {"everything": False}, "everything"),
    ]
    for method, fields, named in cases:
        error = client.refusal(method, **fields)
        assert error.code() == Code.INVALID_ARGUMENT and named in error.details()
        assert ("retentio-code", "invalid_input") in error.trailing_metadata()
    assert not client.call("ListEpisodes").episodes
    metrics = server.client().get("/metrics").text.splitlines()
    assert any(f"/{SERVICE}/Recall" in line and '"400"' in line for line in metrics)


def test_health_and_reflection_need_no_key(client: Client, server: Server) -> None:
    server.create_key()
    health = health_pb2_grpc.HealthStub(client.channel)
    for service in ["", SERVICE]:
        reply = health.Check(health_pb2.HealthCheckRequest(service=service))
        assert reply.status == health_pb2.HealthCheckResponse.SERVING
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        health.Check(health_pb2.HealthCheckRequest(service="other"))

    reflection = ProtoReflectionDescriptorDatabase(client.channel)
    assert SERVICE in reflection.get_services()
    assert set(DescriptorPool(reflection).FindServiceByName(SERVICE).methods_by_name) == set(client.methods)


def test_a_task_is_open_until_it_is_closed(client: Client) -> None:
    client.call("WriteFacts", facts=[{"predicate": "to_do", "object": "send the rota", "due": "2020-01-31"}])
    [task] = client.call("ListAllOpen").facts
    assert (task.entity, task.due[:10], task.overdue) == (ENTITY, "2020-01-31", True)
    assert client.call("CloseFact", id=task.id, outcome="OUTCOME_DROPPED").outcome == client.enums.OUTCOME_DROPPED
    assert not client.call("ListOpen").facts


def test_no_method_gives_anything_to_the_wrong_key(client: Client, server: Server) -> None:
    keys = Keys.create(server)
    episode = {"content": f"I live in {SECRET}.", "session": "s"}
    [receipt] = client.call("Remember", keys.owner, episodes=[episode], wait="STATE_CONSOLIDATED").episodes
    [fact] = client.call("ListFacts", keys.owner).facts
    owed = [
        {"predicate": "to_do", "object": f"visit {SECRET}"},
        {"predicate": "spent", "object": "$4", "subject": SECRET},
    ]
    task = client.call("WriteFacts", keys.owner, facts=owed).facts[0]
    client.call("Pause", keys.owner, id="p", items=[{"kind": "ITEM_KIND_THOUGHT", "text": SECRET}])
    reads: dict[str, dict[str, Any]] = {
        "Recall": {"query": "where do I live?", "min_relevance": 0},
        "Context": {"query": "where do I live?"},
        "Brief": {},
        "ListEpisodes": {},
        "GetEpisode": {"id": receipt.id},
        "Buffer": {"session": "s"},
        "Profile": {},
        "ListFacts": {},
        "GetFact": {"id": fact.id},
        "ListOpen": {},
        "ListAllOpen": {},
        "FindFacts": {"predicate": "lives_in"},
        "ListTotals": {},
        "Resume": {"id": "p"},
    }
    writes: dict[str, dict[str, Any]] = {
        "Remember": {"episodes": [{"content": "I live in Rome."}]},
        "WriteFacts": {"facts": [{"predicate": "lives_in", "object": "Rome"}]},
        "CorrectFact": {"id": fact.id, "object": "Rome"},
        "InvalidateFact": {"id": fact.id},
        "CloseFact": {"id": task.id},
        "Pause": {"id": "p", "items": [{"kind": "ITEM_KIND_THOUGHT", "text": "Rome"}]},
        "DiscardPaused": {"id": "p"},
        "Forget": {"everything": True},
    }
    assert {*reads, *writes} == set(client.methods)
    before = holdings(server, keys)

    for method, fields in {**reads, **writes}.items():
        assert client.refusal(method, None, **fields).code() == Code.UNAUTHENTICATED, method
        assert client.refusal(method, keys.revoked, **fields).code() == Code.UNAUTHENTICATED, method
        assert client.refusal(method, keys.other_entity, **fields).code() == Code.PERMISSION_DENIED, method
        if method in writes:
            assert client.refusal(method, keys.reader, **fields).code() == Code.PERMISSION_DENIED, method
        try:
            assert SECRET not in str(client.call(method, keys.other_tenant, **fields)), method
        except grpc.RpcError as error:
            assert error.code() == Code.NOT_FOUND, method
    for method in ["Recall", "Context", "ListFacts"]:
        assert client.refusal(method, keys.other_entity, entity="bo", also=[ENTITY]).code() == Code.PERMISSION_DENIED

    assert holdings(server, keys) == before
    for method, fields in reads.items():
        assert SECRET in str(client.call(method, keys.reader, **fields)), method
