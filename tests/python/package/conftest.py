"""Fixtures that keep the package away from the user's settings, and that give both of its backends."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from retentio import Entity, Memory


@pytest.fixture(autouse=True)
def scratch_settings(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if name.startswith(("RETENTIO_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")) and "_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("RETENTIO_STORE", str(tmp_path / "memory.db"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


@pytest.fixture(params=["embedded", "server"])
def backend(request: pytest.FixtureRequest) -> dict[str, Any]:
    """The arguments of `Memory`."""
    return {"url": request.getfixturevalue("server").url} if request.param == "server" else {}


@pytest.fixture
def memory(backend: dict[str, Any]) -> Iterator[Memory]:
    with Memory(**backend) as memory:
        yield memory


@pytest.fixture
def ana(memory: Memory) -> Entity:
    return memory.entity("ana")
