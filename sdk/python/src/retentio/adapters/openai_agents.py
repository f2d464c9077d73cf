"""Memory for the OpenAI Agents SDK.

    session = RetentioSession(memory, "ana", "chat-1")
    await Runner.run(agent, "Hello", session=session, run_config=session.run_config())

Each item of the conversation is one episode. Its text is the episode's content, and the rest of it is in the metadata,
so that the runner gets back the items that it gave. Inline images and files too large for that are not kept.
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
from retentio.adapters._prompt import memory_for, warn_if_quarantined
from retentio.types import Episode, NewEpisode, Role

__all__ = ["RetentioSession"]

Item = dict[str, Any]
Place = list[str | int]

METADATA_KEY = "openai_agents"
CLEARED_KEY = "openai_agents_cleared"
METADATA_BYTES = 60_000
PAGE = 1_000
ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}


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
        query = "\n".join(text for _, text in _texts(asked))
        known = await off_thread(memory_for, self._entity, query, self._budget, self._agent)
        return ModelInputData(items, "\n\n".join(filter(None, [instructions, known])) or None)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The last `limit` items, or all, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return [item for _, item in reversed(await off_thread(self._latest, limit))]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Stores items. Facts are learned from them in the background."""
        episodes = [_episode_of(item) for item in json.loads(encode(items))]
        if any(item.get("type") == "compaction" for item in items) and not await self.get_items(1):
            # A compacted history says again what is in memory already.
            for episode in episodes:
                episode["importance"], episode["consolidate"] = 0, False
        for start in range(0, len(episodes), PAGE):
            await self._store(episodes[start : start + PAGE])

    async def pop_item(self) -> TResponseInputItem | None:
        """Erases the last item, with what was learned from it, and returns it."""
        for id, item in await off_thread(self._latest, 1):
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

    def _latest(self, limit: int | None) -> list[tuple[str, TResponseInputItem]]:
        """Items with their episodes' ids, newest first."""
        found: list[tuple[str, TResponseInputItem]] = []
        cursor = None
        while limit is None or len(found) < limit:
            size = PAGE if limit is None else min(limit - len(found), PAGE)
            page = self._entity.episodes(
                session=self.session_id, agent=self._agent, newest_first=True, limit=size, cursor=cursor
            )
            history = list(takewhile(lambda episode: CLEARED_KEY not in episode.metadata, page.episodes))
            found += [(episode.id, _item_of(episode)) for episode in history if METADATA_KEY in episode.metadata]
            if len(history) < len(page.episodes) or not (cursor := page.next_cursor):
                break
        return found


def _texts(item: Item) -> Iterator[tuple[Place, str]]:
    """The pieces of text in an item, and where each is."""
    for key in ("content", "arguments", "output") if item.get("type") != "reasoning" else ():
        value = item.get(key)
        if isinstance(value, str) and value.strip():
            yield [key], value
        for index, part in enumerate(value if isinstance(value, list) else []):
            if isinstance(part, dict) and isinstance(part.get("text"), str) and part["text"].strip():
                yield [key, index, "text"], part["text"]


def _put(item: Any, place: Place, text: str | None) -> None:
    for step in place[:-1]:
        item = item[step]
    item[place[-1]] = text


def _label(item: Item) -> str:
    """What stands before a call's arguments in its episode."""
    return f"{item['name']} " if item.get("type") == "function_call" else ""


def _episode_of(item: Item) -> NewEpisode:
    kind, texts = item.get("type") or "message", list(_texts(item))
    place = texts[0][0] if len(texts) == 1 else None
    if place:
        _put(item, place, None)
    if len(encode(item)) > METADATA_BYTES:
        _drop_attachments(item)
    episode: NewEpisode = {
        "content": _label(item) + "\n".join(text for _, text in texts) if texts else f"[{kind}]",
        "role": ROLES.get(item.get("role", ""), "tool" if kind.endswith("_output") else "assistant"),
        "metadata": {METADATA_KEY: {"item": item, "text_at": place}},
    }
    if kind == "function_call":
        episode["kind"], episode["actions"] = "tool_call", [item["name"]]
    if not texts:
        episode["importance"], episode["consolidate"] = 0, False
    return episode


def _drop_attachments(item: Item) -> None:
    for parts in (value for value in item.values() if isinstance(value, list)):
        for index, part in enumerate(parts):
            if isinstance(part, dict) and part.get("type") in ("input_image", "input_file", "input_audio"):
                parts[index] = {"type": "input_text", "text": "[An attachment was here. It was too large to keep.]"}


def _item_of(episode: Episode) -> TResponseInputItem:
    kept = episode.metadata[METADATA_KEY]
    item = kept["item"]
    if kept["text_at"]:
        _put(item, kept["text_at"], episode.content.removeprefix(_label(item)))
    return cast(TResponseInputItem, item)
