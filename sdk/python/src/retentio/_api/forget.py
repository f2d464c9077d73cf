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
class Forgotten:
    """What an erasure did, or would do."""

    assertions: int
    """Sources' words on facts."""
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
    """The ids of other people's episodes that mention the person. They stay, for review."""
    requeued: int
    """Surviving episodes that lost something, and are read again."""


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
    """Erase a session, a person or the like.

    Args:
        agent: The agent that asks, which cannot erase other agents' private episodes. With none, the application
            asks.
        dry_run: Counts what would be erased, and erases nothing.
        episode: The id of an episode. All its revisions go too.
        everything: The whole entity.
        fact: The id of a fact: every episode that says it.
        person: The name or speaker id of one person within the entity: their turns, and the facts that name them.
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


def audit(*, cursor: str | None = None, entity: str | None = None, limit: int | None = None) -> Call[Audit]:
    """List erasures and changes of keys, newest first.

    Args:
        cursor: The `next_cursor` of the page before.
        entity: Only this entity's.
        limit: 100 by default, up to 1,000.
    """
    fields = given({"cursor": cursor, "entity": entity, "limit": limit})
    return Call("audit", "GET /v1/audit", Audit, fields, writes=False, repeatable="always")


def sweep(*, dry_run: bool | None = None) -> Call[Swept]:
    """Remove the tenant's expired text now.

    Args:
        dry_run: Counts what would be removed, and removes nothing.
    """
    fields = given({"dry_run": dry_run})
    return Call("sweep", "POST /v1/store/sweep", Swept, fields, writes=True, repeatable="never")
