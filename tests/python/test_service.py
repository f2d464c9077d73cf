"""The service as an operator meets it: keys from the command line, logs, alert rules, and generated requests."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from conftest import Server

RULES = Path(__file__).parents[2] / "deploy" / "prometheus"
# Half of the generated requests go to an entity that has something to find.
FUZZING = """
dictionaries.ana.values = ["ana"]
parameters."path.entity" = { dictionary = "ana", probability = 0.5 }
"""


def succeeds(*command: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_keys_are_created_listed_and_revoked_on_the_command_line(server: Server) -> None:
    created = server.run("--tenant", "acme", "keys", "create", "--role", "read", "--entity", "ana")
    with server.client(created["secret"]) as client:
        assert client.get("/v1/entities/ana/facts").status_code == 200
        assert client.get("/v1/entities/ben/facts").status_code == 403
        assert client.delete("/v1/entities/ana").status_code == 403
    with server.client() as client:
        assert client.get("/v1/entities").status_code == 401
    assert server.run("keys", "list")["keys"] == []
    assert server.run("keys", "list", "--all")["keys"] == [created["key"]]

    unused = server.run("keys", "create")
    assert server.run("keys", "revoke", unused["key"]["id"])["revoked_at"]
    with server.client(unused["secret"]) as client:
        assert client.get("/v1/entities").status_code == 401


def test_logs_name_each_operation_and_hold_no_text_of_users(start_server: Callable[..., Server]) -> None:
    server = start_server(RETENTIO_LOG="trace", RETENTIO_LOG_FORMAT="json")
    created, entity = server.run("keys", "create"), "/v1/entities/zebedee@example.com"
    with server.client(created["secret"]) as client:
        episode = {"content": "My manager is Zebedee.", "session": "zebedee", "name": "Zebedee"}
        client.post(f"{entity}/episodes", json={"episodes": [episode], "wait": "consolidated"}).raise_for_status()
        client.post(f"{entity}/recall", json={"query": "Zebedee"}, headers={"X-Request-Id": "r-1"}).raise_for_status()
        assert "zebedee" in client.get(f"{entity}/facts?as_of=zebedee").json()["detail"]
        assert client.get("/zebedee").status_code == 404
        client.delete(entity).raise_for_status()
    server.stop()

    assert server.process.returncode == 0
    log = server.log.read_text()
    assert "zebedee" not in log.lower() and created["secret"] not in log
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    operations = {line["operation"]: line for line in lines if "operation" in line}
    assert list(operations) == ["remember", "recall", "forget"]
    assert operations["recall"]["span"] == {"name": "request", "id": "r-1", "key": created["key"]["id"]}


def test_alert_rules_fire_at_their_thresholds_and_name_real_metrics(server: Server) -> None:
    promtool = os.environ["RETENTIO_TEST_PROMTOOL"]
    succeeds(promtool, "check", "rules", RULES / "alerts.yaml")
    succeeds(promtool, "test", "rules", RULES / "alerts.test.yaml")
    with server.client() as client:
        client.post("/v1/entities/ana/recall", json={"query": "anything"}).raise_for_status()
        served = set(re.findall(r"^retentio_\w+", client.get("/metrics").text, re.MULTILINE))
    named = set(re.findall(r"retentio_\w+", (RULES / "alerts.yaml").read_text()))
    assert named and named <= served


def test_generated_requests_find_no_server_error_and_no_reply_off_the_schema(server: Server) -> None:
    key = server.create_key("--role", "operator", "--requests-per-minute", "0")
    with server.client(key) as client:
        episodes = [{"content": "I moved from Leeds to Porto.", "session": "one"}, {"content": "I love otters."}]
        client.post("/v1/entities/ana/episodes", json={"episodes": episodes, "wait": "consolidated"}).raise_for_status()
    (server.folder / "schemathesis.toml").write_text(FUZZING)
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {key}", "--seed", "1", "--max-examples", "20"),
        *("--phases", "coverage,fuzzing", "--suppress-health-check", "all"),
        *("--checks", "not_a_server_error,content_type_conformance,response_schema_conformance"),
    ]
    # Revocation runs apart from the lists of keys, from which it would learn its own key's id.
    print(succeeds(*command, "--exclude-operation-id", "revoke_key", "--max-time", "60", folder=server.folder))
    succeeds(*command, "--include-operation-id", "revoke_key", folder=server.folder)
    with server.client(key) as client:
        assert client.get("/v1/entities").status_code == 200
