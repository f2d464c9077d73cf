"""Memory for the OpenAI Agents SDK.

session = RetentioSession(memory, "ana", "chat-1")
await Runner.run(agent, "Hello", session=session, run_config=session.run_config())
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, cast

from agents import RunConfig, SessionSettings, TResponseInputItem
from agents.run_config import CallModelData, ModelInputData

from retentio._call import off_thread
from retentio._json import encode
from retentio._memory import AsyncMemory, Memory, blocking_entity
from retentio.adapters._items import ITEM_KEY, PIECE_KEY, Item, episodes_of, item_of, texts
from retentio.adapters._prompt import memory_for, warn_if_quarantined
from retentio.types import Episode, NewEpisode

__all__ = ["RetentioSession"]

CLEARED_KEY = "openai_agents_cleared"
PAGE = 1_000
BATCH_BYTES = 8 << 20


class RetentioSession:
    """A `Session` whose history is stored in an entity's memory, where facts are learned from it.

    Args:
        memory: The store or the server.
        entity: The user, customer or project that the conversation is with.
        session_id: The conversation.
        budget: The most tokens of memory in a prompt.
        agent: The name under which this agent writes and reads.
        session_settings: The SDK's own, such as a limit on the history.
    """

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        entity: str,
        session_id: str,
        *,
        budget: int | None = None,
        agent: str | None = None,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id = session_id
        self.session_settings = session_settings
        self._entity = blocking_entity(memory, entity)
        self._budget = budget
        self._agent = agent

    def run_config(self, **options: Any) -> RunConfig:
        """A `RunConfig` with these options, which also adds memory to the instructions of each model call."""
        return RunConfig(call_model_input_filter=self.add_memory, **options)

    async def add_memory(self, data: CallModelData[Any]) -> ModelInputData:
        """The filter of `run_config`, to call from one of your own."""
        items, instructions = data.model_data.input, data.model_data.instructions
        asked = next((item for item in reversed(cast(list[Item], items)) if item.get("role") == "user"), {})
        query = "\n".join(text for _, text in texts(asked))
        known = await off_thread(memory_for, self._entity, query, self._budget, self._agent)
        return ModelInputData(items, "\n\n".join(filter(None, [instructions, known])) or None)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The last `limit` items, or all, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return [item for _, item in reversed(await off_thread(self._latest, limit))]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Stores items. Facts are learned from them in the background."""
        episodes = [episode for item in json.loads(encode(items)) for episode in episodes_of(item)]
        if any(item.get("type") == "compaction" for item in items) and not await self.get_items(1):
            # A compacted history says again what is in memory already.
            for episode in episodes:
                episode["importance"], episode["consolidate"] = 0, False
        for batch in _batches(episodes):
            await self._store(batch)

    async def pop_item(self) -> TResponseInputItem | None:
        """Erases the last item, with what was learned from it, and returns it."""
        for ids, item in await off_thread(self._latest, 1):
            for id in ids:
                await off_thread(self._entity.forget, episode=id, agent=self._agent)
            return item
        return None

    async def clear_session(self) -> None:
        """Empties the history, and keeps the memory. To erase both, call the entity's `forget(session=...)`."""
        if await self.get_items(1):
            mark: NewEpisode = {"content": "[cleared]", "role": "system", "importance": 0, "consolidate": False}
            await self._store([{**mark, "metadata": {CLEARED_KEY: True}}])

    async def _store(self, episodes: list[NewEpisode]) -> None:
        stored = await off_thread(self._entity.remember_all, episodes, session=self.session_id, agent=self._agent)
        warn_if_quarantined(stored)

    def _latest(self, limit: int | None) -> list[tuple[list[str], TResponseInputItem]]:
        """Items with their episodes' ids, newest first."""
        found: list[tuple[list[str], TResponseInputItem]] = []
        pieces: list[Episode] = []
        cursor = None
        while limit is None or len(found) < limit:
            size = PAGE if limit is None or pieces else min(limit - len(found), PAGE)
            page = self._entity.episodes(
                session=self.session_id, agent=self._agent, newest_first=True, limit=size, cursor=cursor
            )
            history = list(takewhile(lambda episode: CLEARED_KEY not in episode.metadata, page.episodes))
            for episode in history:
                if PIECE_KEY in episode.metadata:
                    pieces.insert(0, episode)
                elif ITEM_KEY in episode.metadata:
                    if item := item_of(episode, pieces):
                        found.append(([each.id for each in [episode, *pieces]], cast(TResponseInputItem, item)))
                    pieces = []
            if len(history) < len(page.episodes) or not (cursor := page.next_cursor):
                break
        return found[:limit]


def _batches(episodes: list[NewEpisode]) -> Iterator[list[NewEpisode]]:
    batch: list[NewEpisode] = []
    size = 0
    for episode in episodes:
        batch.append(episode)
        size += len(encode(episode).encode(errors="replace"))
        if len(batch) == PAGE or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
