"""The Agents SDK's items as episodes, and back.

An item's text is its episode's content, and the rest is in the metadata. An item that is too large for one episode is
followed by pieces. Inline images and files that take it over the limit of metadata are not kept.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from retentio.adapters._prompt import log
from retentio.types import Episode, NewEpisode, Role

Item = dict[str, Any]
Place = list[str | int]

ITEM_KEY = "openai_agents"
PIECE_KEY = "openai_agents_piece"
ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}
METADATA_BYTES = 60_000
DEEPEST = 12
# In characters, which take up to four bytes in text, and two in JSON that is itself a string.
TEXT_PIECE = 500_000
JSON_PIECE = 28_000


def texts(item: Item) -> Iterator[tuple[Place, str]]:
    """The pieces of text in an item, and where each is."""
    for key in ("content", "arguments", "output") if item.get("type") != "reasoning" else ():
        value = item.get(key)
        if isinstance(value, str) and value.strip():
            yield [key], value
        for index, part in enumerate(value if isinstance(value, list) else []):
            if isinstance(part, dict) and isinstance(part.get("text"), str) and part["text"].strip():
                yield [key, index, "text"], part["text"]


def episodes_of(item: Item) -> list[NewEpisode]:
    kind, said = item.get("type") or "message", list(texts(item))
    role = ROLES.get(item.get("role", ""), "tool" if kind.endswith("_output") else "assistant")
    place = said[0][0] if len(said) == 1 else None
    if place:
        _put(item, place, None)
    if not _fits(item):
        _drop_attachments(item)
    content = _label(item) + "\n".join(text for _, text in said)
    kept = {ITEM_KEY: {"item": item, "text_at": place}}
    if not _fits(item) or len(content) > TEXT_PIECE:
        return [_wordless(kind, role, {ITEM_KEY: {}}), *_pieces(item, said, role)]
    episode: NewEpisode = {"content": content, "role": role, "metadata": kept} if said else _wordless(kind, role, kept)
    if kind == "function_call":
        episode["kind"], episode["actions"] = "tool_call", [item["name"]]
    return [episode]


def item_of(episode: Episode, pieces: list[Episode]) -> Item | None:
    """None if too little is left of it."""
    kept = episode.metadata[ITEM_KEY]
    if kept:
        item: Item = kept["item"]
        if kept["text_at"]:
            _put(item, kept["text_at"], episode.content.removeprefix(_label(item)))
        return item
    marks = [piece.metadata[PIECE_KEY] for piece in pieces]
    try:
        whole: Item = json.loads("".join(mark.get("json", "") for mark in marks))
    except ValueError:
        log.warning("%s is left out of the history, since a piece of it is gone", episode.id)
        return None
    found: dict[tuple[str | int, ...], str] = {}
    for piece, mark in zip(pieces, marks, strict=True):
        if place := tuple(mark.get("text_at", ())):
            found[place] = found.get(place, "") + mark.get("space", piece.content)
    for place, text in found.items():
        _put(whole, list(place), text)
    return whole


def _pieces(item: Item, said: list[tuple[Place, str]], role: Role) -> Iterator[NewEpisode]:
    for place, text in said:
        _put(item, place, "")
        for part in _cut(text, TEXT_PIECE):
            if part.strip():
                yield {"content": part, "role": role, "metadata": {PIECE_KEY: {"text_at": place}}}
            else:
                yield _wordless("piece", role, {PIECE_KEY: {"text_at": place, "space": part[:1_000]}})
    for part in _cut(json.dumps(item), JSON_PIECE):
        yield _wordless("piece", role, {PIECE_KEY: {"json": part}})


def _cut(text: str, size: int) -> Iterator[str]:
    """At a line's end or a space if there is one, so that a credential is not split past recognition."""
    start = 0
    while len(text) - start > size:
        gaps = (text.rfind(gap, start + size // 2, start + size) for gap in "\n ")
        end = next((gap + 1 for gap in gaps if gap >= 0), start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def _wordless(kind: str, role: Role, metadata: dict[str, Any]) -> NewEpisode:
    return {"content": f"[{kind}]", "role": role, "metadata": metadata, "importance": 0, "consolidate": False}


def _fits(item: Item) -> bool:
    return len(json.dumps(item)) <= METADATA_BYTES and _depth(item) <= DEEPEST


def _depth(value: Any) -> int:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inside is None else 1 + max(map(_depth, inside), default=0)


def _put(item: Any, place: Place, text: str | None) -> None:
    for step in place[:-1]:
        item = item[step]
    item[place[-1]] = text


def _label(item: Item) -> str:
    """What stands before a call's arguments in its episode."""
    return f"{item['name']} " if item.get("type") == "function_call" else ""


def _drop_attachments(item: Item) -> None:
    for parts in (value for value in item.values() if isinstance(value, list)):
        for index, part in enumerate(parts):
            if isinstance(part, dict) and part.get("type") in ("input_image", "input_file", "input_audio"):
                parts[index] = {"type": "input_text", "text": "[An attachment was here. It was too large to keep.]"}
