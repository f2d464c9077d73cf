"""`retentio doctor`, on stores whose rows have been tampered with."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest
from conftest import Retentio

Tamper = Callable[[str], None]

# Each statement, and the checks that it must fail.
DAMAGE = {
    "DELETE FROM facts WHERE predicate = 'lives_in'": {"facts"},
    "UPDATE facts SET body = replace(body, 'Porto', 'Paris')": {"facts"},
    "UPDATE facts SET body = 'not JSON'": {"facts"},
    "DELETE FROM assertions WHERE predicate = 'plan'; DELETE FROM facts WHERE predicate = 'plan'": {"facts"},
    "DELETE FROM vectors WHERE seq = 1": {"vectors"},
    "UPDATE vectors SET vector = substr(vector, 1, 40) WHERE seq = 2": {"vectors"},
    "INSERT INTO jobs SELECT scope, 'index', 1, tenant, 0, 1, 0, 0, 0, NULL FROM entities": {"jobs"},
    "INSERT INTO jobs SELECT scope, 'index', 1, tenant, 0, 1, 0, NULL, 8, 'refused' FROM entities": {"jobs"},
}


@pytest.fixture(params=["sqlite", "postgres"])
def tamper(request: pytest.FixtureRequest, retentio: Retentio) -> Tamper:
    """Gives `retentio` a small store of each kind, and runs SQL on it."""

    def on_sqlite(sql: str) -> None:
        with closing(sqlite3.connect(retentio.store)) as connection:
            connection.executescript(sql)

    execute = on_sqlite
    if request.param == "postgres":
        postgres = request.getfixturevalue("postgres")
        retentio.environment["RETENTIO_STORE"], execute = postgres.address, postgres.execute
    # Not the tenant that the doctor is run as.
    write = ("--tenant", "acme")
    retentio.run(*write, "remember", "-e", "ana", "--time", "2024-01-01", "I live in Riga.")
    retentio.run(*write, "remember", "-e", "ana", "I moved to Porto.")
    retentio.run(*write, "facts", "-e", "ana", "add", "plan", "gold")
    return execute


def holdings(retentio: Retentio) -> Any:
    """Every source, every fact with its id, and what a search by meaning finds."""
    exported = retentio.attempt("--tenant", "acme", "export").stdout.splitlines()[1:]
    recalled = retentio.run("--tenant", "acme", "search", "a city in Portugal")["episodes"]
    facts = retentio.run("--tenant", "acme", "facts", "-e", "ana", "--history")["facts"]
    assert (len(recalled), len(facts)) == (2, 3)
    return exported, facts, [episode["id"] for episode in recalled]


def test_damage_to_what_is_derived_is_found_and_rebuilt(retentio: Retentio, tamper: Tamper) -> None:
    assert retentio.doctor() == {}
    retentio.environment["RETENTIO_RERANKER_ENABLED"] = "false"
    before = holdings(retentio)
    for statement, checks in DAMAGE.items():
        tamper(statement)
        faults = retentio.doctor()
        assert set(faults) == checks and all("run `retentio" in remedy for remedy in faults.values()), statement
        assert retentio.doctor("--rebuild") == {}, statement
    assert holdings(retentio) == before

    tamper("UPDATE episodes SET body = 'not JSON' WHERE seq = 1")
    assert "backup" in retentio.doctor()["rows"]
    assert retentio.attempt("doctor", "--rebuild").returncode == 1


def test_another_embedder_is_a_fault_and_a_rebuild_keeps_the_vectors(retentio: Retentio) -> None:
    retentio.run("remember", "-e", "ana", "I moved to Porto.")
    usual = dict(retentio.environment)
    retentio.environment["RETENTIO_EMBEDDER_MODEL"] = "intfloat/e5-small-v2"
    assert "retentio reembed" in retentio.doctor("--rebuild")["embedder"]
    retentio.environment = usual
    assert len(retentio.run("search", "a city in Portugal")["episodes"]) == 1


def test_a_store_that_is_not_there_is_not_created(retentio: Retentio) -> None:
    checks = json.loads(retentio.attempt("doctor").stdout)["checks"]
    assert [(check["name"], check["state"]) for check in checks] == [
        ("store", "warning"),
        ("embedder", "ok"),
        ("reranker", "ok"),
    ]
    assert "there is no store" in retentio.attempt("doctor", "--rebuild").stderr
    assert not Path(retentio.store).exists()


def test_pgsslmode_counts_where_the_address_is_silent(tmp_path, postgres):
    def status(address):
        return Retentio(tmp_path, {"RETENTIO_STORE": address, "PGSSLMODE": "verify-ca"}).attempt("status")

    assert "sslrootcert" in status(postgres.address).stderr
    assert status(f"{postgres.address}&sslmode=prefer").returncode == 0
