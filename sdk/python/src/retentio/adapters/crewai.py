"""Memory for CrewAI, in place of its own, which needs a language model and an embedding provider.

    crew = Crew(agents=[...], tasks=[...], memory=RetentioMemory(memory, "ana"))

A task's description is stored as the user's words, its result as the assistant's, and what an agent saves as a note.
"""

from __future__ import annotations

import re
from typing import Any, NoReturn
from uuid import uuid4

from crewai.memory.types import MemoryMatch, MemoryRecord
from crewai.memory.unified_memory import Memory as CrewMemory

from retentio._memory import AsyncMemory, Memory, blocking_entity
from retentio.adapters._prompt import memory_for, warn_if_quarantined
from retentio.errors import UnsupportedError
from retentio.types import NewEpisode, Role

__all__ = ["RetentioMemory"]

# How CrewAI hands over a finished task.
EXCHANGE = re.compile(r"(?:Task|Input): (.*?)\nAgent: .*?\nResult: (.*)", re.DOTALL)


class _Said(str):
    """CrewAI passes text alone. Text that a model saves cannot claim a role in this way."""

    role: Role


class _NoStorage:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise UnsupportedError("CrewAI's records are not kept; list, correct and erase memory through the entity")


class RetentioMemory(CrewMemory):
    """The memory of one entity, for a crew, an agent or a flow.

    Args:
        memory: The store or the server.
        entity: The user, customer or project that the work is for.
        budget: The most tokens of memory in a prompt.
        agent: The name under which the crew writes and reads.
    """

    def __init__(
        self, memory: Memory | AsyncMemory, entity: str, *, budget: int = 2_000, agent: str | None = None
    ) -> None:
        super().__init__(storage=_NoStorage())
        self._entity, self._budget, self._agent = blocking_entity(memory, entity), budget, agent

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> RetentioMemory:
        return self

    def recall(self, query: str, scope: str | None = None, *_: Any, **__: Any) -> list[MemoryMatch]:
        """One match, which holds the whole context."""
        _refuse_parts(scope)
        known = memory_for(self._entity, query, self._budget, self._agent)
        return [MemoryMatch(record=MemoryRecord(content=known), score=1.0)] if known else []

    def extract_memories(self, content: str) -> list[str]:
        """Facts are learned later, so this only parts the task from its result."""
        if not (exchange := EXCHANGE.fullmatch(content)):
            return [content]
        asked, answered = map(_Said, exchange.groups())
        asked.role, answered.role = "user", "assistant"
        return [asked, answered]

    def remember(self, content: str, *arguments: Any, **options: Any) -> MemoryRecord | None:
        return next(iter(self.remember_many([content], *arguments, **options)), None)

    def remember_many(
        self, contents: list[str], scope: str | None = None, *_: Any, **options: Any
    ) -> list[MemoryRecord]:
        _refuse_parts(scope or options.get("private"))
        episodes: list[NewEpisode] = [
            {"content": str(text), "role": getattr(text, "role", "note")} for text in contents if text.strip()
        ]
        if not episodes:
            return []
        stored = self._entity.remember_all(episodes, session=f"crewai-{uuid4()}", agent=self._agent)
        warn_if_quarantined(stored)
        receipts = zip(stored.episodes, episodes, strict=True)
        return [MemoryRecord(id=receipt.id, content=episode["content"]) for receipt, episode in receipts]


def _refuse_parts(is_asked_for: object) -> None:
    """Ignoring them would show one part's memory to another."""
    if is_asked_for:
        raise UnsupportedError("scope: scopes and private records are not kept apart; give each an entity of its own")
