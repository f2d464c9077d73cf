"""Written by generate.py: do not edit."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from retentio._call import Call, given


@dataclass(frozen=True, kw_only=True, slots=True)
class Erased:
    """How much an erasure removed."""

    assertions: int
    """Sources' words on facts."""
    edited: int
    """Episodes that lost some words, and stay."""
    episodes: int
    """Episodes, the hidden ones behind direct writes aside."""
    facts: int
    """Facts, past ones included, that nothing else supports."""
    paused: int
    """Paused working memories."""
    summaries: int
    """Generated summaries."""
    vectors: int
    """Vectors."""


@dataclass(frozen=True, kw_only=True, slots=True)
class EpisodeChange:
    """What an erasure would do to one episode."""

    id: str
    """Its id."""
    whole: bool
    """All of it would go."""
    words: list[str]
    """The text that would go."""


@dataclass(frozen=True, kw_only=True, slots=True)
class LostFact:
    """A fact that an erasure would remove."""

    id: str
    """Its id."""
    text: str
    """Its sentence."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Preview:
    """What an erasure would remove. Each list has up to 1,000 entries, and each text up to 300 bytes."""

    episodes: list[EpisodeChange]
    """The episodes that would go, or lose words."""
    facts: list[LostFact]
    """The facts that would go."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Forgotten:
    """What an erasure did, or would do."""

    assertions: int
    """Sources' words on facts."""
    edited: int
    """Episodes that lost some words, and stay."""
    episodes: int
    """Episodes, the hidden ones behind direct writes aside."""
    facts: int
    """Facts, past ones included, that nothing else supports."""
    paused: int
    """Paused working memories."""
    summaries: int
    """Generated summaries."""
    vectors: int
    """Vectors."""
    audit_id: str | None
    """The id of the audit record, if anything was erased."""
    dry_run: bool
    """Nothing was changed."""
    files_pending: bool
    """No read returns the text, but SQLite's log has yet to be emptied of it."""
    mentions: list[str]
    """The ids of episodes that stay, and have the fact's value or a name that the person shares. They are for
    review.
    """
    preview: Preview | None
    """In a dry run, what would go."""
    requeued: int
    """Surviving episodes that lost something, and are read again."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Swept:
    """What a sweep did, or would do."""

    dry_run: bool
    """Nothing was changed."""
    entities: int
    """The entities that they belong to."""
    episodes: int
    """Episodes whose text was removed."""
    files_pending: bool
    """SQLite's log has yet to be emptied of the text."""


AuditAction: TypeAlias = Literal["erase", "create_key", "revoke_key"]
"""What an audit record is of."""


@dataclass(frozen=True, kw_only=True, slots=True)
class AuditRecord:
    """One erasure, or one change of an API key. It holds no text and no name."""

    action: AuditAction
    """What was done."""
    entity_hash: str | None
    """For an erasure, a keyed hash of the entity's id."""
    erased: Erased | None
    """For an erasure, the counts."""
    id: str
    """Its id."""
    key: str | None
    """For a change of a key, its id."""
    target: str
    """What was named: `episode`, `session`, `person`, `fact`, `entity` or `key`."""
    time: datetime
    """When it was done."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Audit:
    """A page of the audit record."""

    next_cursor: str | None
    """Null on the last page."""
    records: list[AuditRecord]
    """The page."""


def forget(
    *,
    agent: str | None = None,
    dry_run: bool | None = None,
    episode: str | None = None,
    everything: bool | None = None,
    fact: str | None = None,
    person: str | None = None,
    session: str | None = None,
    wait: bool | None = None,
) -> Call[Forgotten]:
    """Erases an episode, a session, a person, a fact or the entity, with all that was made from it.

    Args:
        agent: The agent that asks, which cannot erase pinned facts, nor other agents' private episodes. With none,
            the application asks.
        dry_run: Shows what would be erased, and erases nothing.
        episode: The id of an episode. All its revisions go too.
        everything: The whole entity.
        fact: The id of a fact: the words that say it, in its sources and in the replies that repeat it.
        person: The name or speaker id of one person within the entity: their turns, and what others said of them.
        session: A session.
        wait: Waits longer for other readers of a SQLite store, which keep its log from being emptied.
    """
    fields = given(
        {
            "agent": agent,
            "dry_run": dry_run,
            "episode": episode,
            "everything": everything,
            "fact": fact,
            "person": person,
            "session": session,
            "wait": wait,
        }
    )
    return Call("forget", "POST /v1/entities/{entity}/forget", Forgotten, fields, writes=True, repeatable="never")


def sweep(*, dry_run: bool | None = None) -> Call[Swept]:
    """Removes the text of expired episodes now, and what was to be forgotten by now.

    Args:
        dry_run: Counts what would be removed, and removes nothing.
    """
    fields = given({"dry_run": dry_run})
    return Call("sweep", "POST /v1/store/sweep", Swept, fields, writes=True, repeatable="never")


def audit(*, cursor: str | None = None, entity: str | None = None, limit: int | None = None) -> Call[Audit]:
    """Lists erasures and changes of keys, newest first.

    Args:
        cursor: The `next_cursor` of the page before.
        entity: Only this entity's.
        limit: 100 by default, up to 1,000.
    """
    fields = given({"cursor": cursor, "entity": entity, "limit": limit})
    return Call("audit", "GET /v1/audit", Audit, fields, writes=False, repeatable="always")
