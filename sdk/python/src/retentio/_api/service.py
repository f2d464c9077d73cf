"""Written by generate.py: do not edit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from retentio._api.facts import (
    DatedFacts,
)
from retentio._api.recall import (
    Encoding,
    Primed,
)
from retentio._call import Call, Time, given


@dataclass(frozen=True, kw_only=True, slots=True)
class EntityInfo:
    """A user, customer or project that has memory."""

    aliases: list[str]
    """The names and speaker ids that mean it."""
    created_at: datetime
    """Its first write."""
    entity_type: str | None
    """What it is, such as `person`, `organisation` or `project`."""
    episodes: int
    """How many episodes it has."""
    id: str
    """Its id."""
    pending_jobs: int
    """How many of its jobs are still to run."""
    updated_at: datetime
    """Its latest change."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Total:
    """A sum in one currency or unit."""

    amount: float
    """The sum."""
    entries: int
    """How many entries it rests on."""
    facts: list[str]
    """The ids of the latest 100 of those facts, newest first."""
    subject: str
    """Who spent or logged it."""
    text: str
    """The two together, as `$1,671.49`."""
    unit: str
    """Such as `$`, `CHF` or `steps`. Empty for money whose currency was not said."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Totals:
    """Sums."""

    degraded: list[str]
    """Says so if the latest writes have not been read for facts yet."""
    totals: list[Total]
    """One for each subject and each currency or unit."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Queued:
    """Work that has been put in the queue."""

    queued: int
    """How much."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Entities:
    """A page of entities."""

    entities: list[EntityInfo]
    """The page."""
    next_cursor: str | None
    """Null on the last page."""


JobState: TypeAlias = Literal["pending", "failed"]
"""Whether a job will be tried."""


@dataclass(frozen=True, kw_only=True, slots=True)
class JobInfo:
    """Work still to do for one episode."""

    attempts: int
    """How many attempts have failed."""
    due_at: datetime | None
    """When it is next tried."""
    entity: str
    """Its entity."""
    episode: str
    """The id of its episode."""
    error: str | None
    """Why the last one did."""
    kind: str
    """`index`, `consolidate`, `link` or `index_derived`."""
    queued_at: datetime
    """When it was asked for."""
    state: JobState
    """Whether it will be tried."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Jobs:
    """A page of jobs."""

    jobs: list[JobInfo]
    """The page."""
    next_cursor: str | None
    """Null on the last page."""


KeyRole: TypeAlias = Literal["read", "write", "admin", "operator"]
"""What a key may do. Each role includes those before it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class ApiKey:
    """An API key, without its secret."""

    agent: str | None
    """The only agent for which it speaks."""
    also: list[str]
    """Other entities that it may read."""
    created_at: datetime
    """When it was created."""
    entity: str | None
    """The only entity that it opens."""
    id: str
    """Names it in lists and logs, and to revoke it."""
    name: str | None
    """What it is for."""
    requests_per_minute: int | None
    """Its own rate limit."""
    revoked_at: datetime | None
    """When it was revoked."""
    role: KeyRole
    """What it may do."""
    tenant: str
    """The tenant that it opens."""


@dataclass(frozen=True, kw_only=True, slots=True)
class CreatedKey:
    """A new API key."""

    key: ApiKey
    """The rest of the key."""
    secret: str
    """What a client sends. It is not stored, so this is the only time that it is shown."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Keys:
    """A page of API keys, revoked ones included."""

    keys: list[ApiKey]
    """The page."""
    next_cursor: str | None
    """Null on the last page."""


@dataclass(frozen=True, kw_only=True, slots=True)
class QueueStatus:
    """Background work."""

    failed: int
    """Jobs that have failed for good."""
    oldest_seconds: float
    """How long the oldest pending one has waited."""
    pending: int
    """Jobs still to run."""


@dataclass(frozen=True, kw_only=True, slots=True)
class StatusReport:
    """The state of a store, as one tenant sees it."""

    embedder: str | None
    """The embedder in the settings."""
    entities: int
    """How many entities the tenant has."""
    episodes: int
    """How many episodes they have."""
    extractor: str | None
    """What reads episodes for facts."""
    files_pending: bool
    """Erased text is out of every read, but SQLite's log has yet to be emptied of it."""
    format: int
    """The version of its format."""
    jobs: QueueStatus
    """Their background work."""
    llm: str | None
    """The language model in the settings."""
    reranker: str | None
    """The reranker in the settings."""
    store: str
    """Where the store is."""
    store_embedder: str | None
    """The fingerprint of the embedder that made the store's vectors."""
    unsupported_language: int
    """How many turns gave no facts because the extractor does not read their language."""
    version: str
    """Retentio's version."""
    warnings: list[str]
    """What needs attention, and the remedy."""


def brief(
    *,
    agent: str | None = None,
    also: Sequence[str] | None = None,
    budget: int | None = None,
    deadline_ms: int | None = None,
    encoding: Encoding | None = None,
    now: Time | None = None,
    session: str | None = None,
) -> Call[Primed]:
    """Writes who this is, what is open, what keeps going wrong, what changed, and where the last conversation
    stopped.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        also: Other entities of the tenant to draw on as well.
        budget: The most tokens in the text; 1,500 by default.
        deadline_ms: How long to wait for the latest writes to be read. 0 means without limit.
        encoding: The vocabulary in which they are counted.
        now: The moment at which things are open, due or recent.
        session: The session that is starting, and so is not the last conversation.
    """
    fields = given(
        {
            "agent": agent,
            "also": also,
            "budget": budget,
            "deadline_ms": deadline_ms,
            "encoding": encoding,
            "now": now,
            "session": session,
        }
    )
    return Call("brief", "POST /v1/entities/{entity}/brief", Primed, fields, writes=False, repeatable="always")


def describe() -> Call[EntityInfo]:
    """Describes the entity itself."""
    fields = given({})
    return Call("describe", "GET /v1/entities/{entity}", EntityInfo, fields, writes=False, repeatable="always")


def set_entity(*, aliases: Sequence[str] | None = None, entity_type: str | None = None) -> Call[EntityInfo]:
    """Sets the entity's type and aliases.

    Args:
        aliases: All the names and speaker ids that mean the entity itself. Facts about them become facts about it.
            An agent cannot set them.
        entity_type: Such as `person`, `organisation` or `project`. For anything but a person, "we" means the
            entity.
    """
    fields = given({"aliases": aliases, "entity_type": entity_type})
    return Call("set_entity", "PATCH /v1/entities/{entity}", EntityInfo, fields, writes=True, repeatable="always")


def open(
    *,
    agent: str | None = None,
    cursor: str | None = None,
    limit: int | None = None,
    now: Time | None = None,
    until: Time | None = None,
) -> Call[DatedFacts]:
    """Lists what is open: tasks, promises, problems and coming dates.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        cursor: The `next_cursor` of the page before.
        limit: 100 by default, up to 1,000.
        now: The moment from which dates are to come; now by default.
        until: Only what is due before this time.
    """
    fields = given({"agent": agent, "cursor": cursor, "limit": limit, "now": now, "until": until})
    return Call("open", "GET /v1/entities/{entity}/open", DatedFacts, fields, writes=False, repeatable="always")


def totals(
    *, agent: str | None = None, kind: str | None = None, since: Time | None = None, until: Time | None = None
) -> Call[Totals]:
    """Adds up what was spent or logged, by kind and period.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        kind: Only those of this kind, such as "food", "coffee" or "steps".
        since: Only those from this time on.
        until: Only those before this time.
    """
    fields = given({"agent": agent, "kind": kind, "since": since, "until": until})
    return Call("totals", "GET /v1/entities/{entity}/totals", Totals, fields, writes=False, repeatable="always")


def consolidate(*, session: str | None = None) -> Call[Queued]:
    """Queues episodes to be read again for facts, in place of what was learned from them.

    Args:
        session: Only those of this session.
    """
    fields = given({"session": session})
    return Call(
        "consolidate", "POST /v1/entities/{entity}/consolidate", Queued, fields, writes=True, repeatable="never"
    )


def entities(*, cursor: str | None = None, limit: int | None = None, search: str | None = None) -> Call[Entities]:
    """Lists entities by id.

    Args:
        cursor: The `next_cursor` of the page before.
        limit: 100 by default, up to 1,000.
        search: Only those whose id holds this.
    """
    fields = given({"cursor": cursor, "limit": limit, "search": search})
    return Call("entities", "GET /v1/entities", Entities, fields, writes=False, repeatable="always")


def all_open(
    *,
    agent: str | None = None,
    cursor: str | None = None,
    limit: int | None = None,
    now: Time | None = None,
    until: Time | None = None,
) -> Call[DatedFacts]:
    """Lists what is open in all entities.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        cursor: The `next_cursor` of the page before.
        limit: 100 by default, up to 1,000.
        now: The moment from which dates are to come; now by default.
        until: Only what is due before this time.
    """
    fields = given({"agent": agent, "cursor": cursor, "limit": limit, "now": now, "until": until})
    return Call("all_open", "GET /v1/open", DatedFacts, fields, writes=False, repeatable="always")


def jobs(
    *, cursor: str | None = None, entity: str | None = None, failed: bool | None = None, limit: int | None = None
) -> Call[Jobs]:
    """Lists background work that is pending or has failed.

    Args:
        cursor: The `next_cursor` of the page before.
        entity: Only this entity's.
        failed: Only those that have failed for good.
        limit: 100 by default, up to 1,000.
    """
    fields = given({"cursor": cursor, "entity": entity, "failed": failed, "limit": limit})
    return Call("jobs", "GET /v1/jobs", Jobs, fields, writes=False, repeatable="always")


def retry_jobs(*, entity: str | None = None) -> Call[Queued]:
    """Queues failed jobs again.

    Args:
        entity: Only this entity's.
    """
    fields = given({"entity": entity})
    return Call("retry_jobs", "POST /v1/jobs/retry", Queued, fields, writes=True, repeatable="never")


def reembed() -> Call[Queued]:
    """Makes this process's embedder that of the whole store, every tenant included, and queues what it has not
    embedded.
    """
    fields = given({})
    return Call("reembed", "POST /v1/store/reembed", Queued, fields, writes=True, repeatable="never")


def create_key(
    *,
    agent: str | None = None,
    also: Sequence[str] | None = None,
    entity: str | None = None,
    name: str | None = None,
    requests_per_minute: int | None = None,
    role: KeyRole | None = None,
) -> Call[CreatedKey]:
    """Creates an API key for the server.

    Args:
        agent: The only agent for which it speaks.
        also: Other entities that a key with `entity` may read, such as a team's shared knowledge.
        entity: The only entity that it opens.
        name: What it is for.
        requests_per_minute: Its rate limit, in place of the server's. 0 means none.
        role: `write` by default.
    """
    fields = given(
        {
            "agent": agent,
            "also": also,
            "entity": entity,
            "name": name,
            "requests_per_minute": requests_per_minute,
            "role": role,
        }
    )
    return Call("create_key", "POST /v1/keys", CreatedKey, fields, writes=True, repeatable="never")


def keys(*, cursor: str | None = None, limit: int | None = None) -> Call[Keys]:
    """Lists API keys, without their secrets.

    Args:
        cursor: The `next_cursor` of the page before.
        limit: 100 by default, up to 1,000.
    """
    fields = given({"cursor": cursor, "limit": limit})
    return Call("keys", "GET /v1/keys", Keys, fields, writes=False, repeatable="always")


def all_keys(*, cursor: str | None = None, limit: int | None = None) -> Call[Keys]:
    """Lists the API keys of the whole store, every tenant included.

    Args:
        cursor: The `next_cursor` of the page before.
        limit: 100 by default, up to 1,000.
    """
    fields = given({"cursor": cursor, "limit": limit})
    return Call("all_keys", "GET /v1/store/keys", Keys, fields, writes=False, repeatable="always")


def revoke_key(id: str) -> Call[ApiKey]:
    """Revokes an API key.

    Args:
        id: Its id, not its secret.
    """
    fields = given({"id": id})
    return Call("revoke_key", "DELETE /v1/keys/{id}", ApiKey, fields, writes=True, repeatable="never")


def status() -> Call[StatusReport]:
    """Reports on the store, the queue and the models."""
    fields = given({})
    return Call("status", "GET /v1/status", StatusReport, fields, writes=False, repeatable="always")
