"""Written by generate.py: do not edit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias, TypedDict

from retentio._call import Call, Time, given

Role: TypeAlias = Literal["user", "assistant", "system", "tool", "note"]
"""Who said it."""

Visibility: TypeAlias = Literal["shared", "private"]
"""Which of an entity's agents can see an episode, and what is learned from it."""


class NewEpisodeOptions(TypedDict, total=False):
    """The fields that a `NewEpisode` may leave out."""

    actions: Sequence[str]
    """What was done."""
    agent: str | None
    """The agent that was serving the entity."""
    consolidate: bool | None
    """`false` keeps it searchable, but learns no facts from it."""
    entity_type: str | None
    """What the entity is, such as `person`, `organisation` or `project`."""
    expires_at: Time | None
    """When its text, and the facts learned from it, are to be forgotten."""
    external_id: str | None
    """The caller's id for it. Writing it again stores nothing."""
    importance: float | None
    """From 0 to 1; by default the importance rules decide."""
    kind: str | None
    """The type of interaction, such as `support_ticket`."""
    metadata: Mapping[str, Any]
    """The caller's own fields."""
    name: str | None
    """The speaker's name."""
    outcome: str | None
    """How it ended, such as `resolved` or `escalated`."""
    role: Role
    """Who said it; `user` by default."""
    sentiment: float | None
    """From -1 to 1."""
    session: str | None
    """The conversation that it belongs to."""
    speaker_id: str | None
    """The speaker's id, where names are not unique."""
    summary: str | None
    """The caller's summary, which is searched too."""
    time: Time | None
    """When it was said; now by default."""
    visibility: Visibility | None
    """`private` needs `agent`. By default `shared`, or for a revision, as it was."""


class NewEpisode(NewEpisodeOptions):
    """An episode to store. Only `content` is required."""

    content: str
    """The text. JSON also takes an array of content parts, whose text is kept in order."""


OnConflict: TypeAlias = Literal["refuse", "revise", "keep"]
"""What to do when an `external_id` is stored already with other content."""

Wait: TypeAlias = Literal["stored", "searchable", "consolidated"]
"""How far a write must have got."""

State: TypeAlias = Literal["stored", "searchable", "consolidated", "failed"]
"""How far an episode has got."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Receipt:
    """What became of one episode."""

    conflict: bool
    """It is a duplicate with other content, and the stored one was kept."""
    duplicate: bool
    """Nothing was stored, since its `external_id` is known."""
    erased: bool
    """It is a duplicate of an episode that was erased."""
    external_id: str | None
    """The caller's id for it."""
    id: str | None
    """Its id, or that of the episode which it duplicates. Null only if that one was erased."""
    quarantined: bool
    """It tries to instruct the agent, and is held back until released."""
    redactions: int
    """How many credentials were replaced in it."""
    state: State
    """How far it has got."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Remembered:
    """What a write did."""

    degraded: list[str]
    """Why the state asked for was not reached."""
    episodes: list[Receipt]
    """One for each episode, in order."""
    skipped_parts: int
    """Parts of the messages that were not text, such as images."""
    warnings: list[str]
    """What is worth knowing although all went as it should, such as turns in a language that gives no facts."""


Effect: TypeAlias = Literal["states", "ends", "invalidates"]
"""What a claim does to the fact that it names."""

Outcome: TypeAlias = Literal["done", "dropped"]
"""How a task, a plan or a problem ended, or how a remedy fared."""

RuleScope: TypeAlias = Literal["personal", "project"]
"""Where a rule applies."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    """One thing that a text says."""

    confidence: float
    effect: Effect
    negated: bool
    """The text says that it is not so."""
    object: str
    """A short phrase."""
    predicate: str
    """In snake case, such as `lives_in`."""
    quote: str
    """The span of the source that supports it."""
    reason: str | None
    """Why a rule was made, or a fact withdrawn."""
    subject: str
    """Who or what it is about. The entity itself is named by its id."""
    text: str
    """The claim as a third-person sentence."""
    topic: str | None
    """What a general predicate is of: the "followers" of a `count`."""
    valid_from: datetime | None
    """When it became true, if the text says; else the time of its episode counts."""
    valid_until: datetime | None
    due: datetime | None = None
    """When a task is due, where its sentence does not say."""
    outcome: Outcome | None = None
    scope: RuleScope | None = None


Trust: TypeAlias = Literal["tool", "agent", "import", "person", "application"]
"""How far a source is believed, lowest first. Lower trust never supersedes higher."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Supplied:
    """Claims that came with an episode, and were not extracted from it."""

    claims: list[Claim]
    source: str | None
    """The system that they came from, such as `crm`."""
    trust: Trust


@dataclass(frozen=True, kw_only=True, slots=True)
class Wish:
    """What came of a wish to be forgotten."""

    kinds: list[str]
    """The predicates of what it matched. Empty if nothing did."""
    undone: bool
    """It was released, and so hides nothing."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Hold:
    """Why an episode is hidden, and for how long."""

    erase_at: datetime | None
    """When those words are erased. Null if the wish came in an import or a second reading."""
    wish: str
    """The id of the episode that asked for something to be forgotten."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Episode:
    """A stored episode."""

    actions: list[str]
    """What was done."""
    agent: str | None
    """The agent that was serving the entity."""
    consolidate: bool
    """Whether facts are learned from it."""
    content: str
    """The text, whole. Empty once it has expired."""
    entity: str
    """The entity that it is about."""
    entity_type: str | None
    """What the entity is."""
    expired: bool
    """Its text has been removed by expiry."""
    expires_at: datetime | None
    """When its text is to be forgotten."""
    external_id: str | None
    """The caller's id for it."""
    facts_expire: bool
    """It named its own `expires_at`, so its facts go then too. A retention policy keeps typed facts."""
    feedback: int
    """Times marked useful, less times marked not useful."""
    generated_summary: str | None
    """A summary made by consolidation."""
    hidden: bool
    """It records a direct write, a table row, a correction or an invalidation, and is not recalled."""
    id: str
    """Retentio's id for it."""
    importance: float
    """From 0 to 1, before decay."""
    kind: str | None
    """The type of interaction."""
    metadata: dict[str, Any]
    """The caller's own fields."""
    name: str | None
    """The speaker's name."""
    outcome: str | None
    """How it ended."""
    partly_erased: bool
    """Some of its words were erased, and `[erased]` stands in their place."""
    quarantined: bool
    """It is kept out of recall and contexts until it is released: it tries to instruct the agent, or is
    `withheld`.
    """
    recorded_at: datetime
    """When it was stored, by the database's clock."""
    revised_by: str | None
    """The id of the revision that replaced it in recall."""
    revises: str | None
    """The id of the episode that this one revises."""
    role: Role
    """Who said it."""
    sentiment: float | None
    """From -1 to 1."""
    session: str | None
    """The conversation that it belongs to."""
    speaker_id: str | None
    """The speaker's id."""
    summary: str | None
    """The caller's summary."""
    time: datetime
    """When it was said."""
    visibility: Visibility
    """Which agents can see it."""
    summary_sources: list[str] = field(default_factory=list)
    """The ids of the other episodes that were read to make that summary. It is forgotten with any of them."""
    supplied: Supplied | None = None
    """Facts that came with it, and were not extracted."""
    wish: Wish | None = None
    """What came of the wish to be forgotten that it holds."""
    withheld: list[Hold] = field(default_factory=list)
    """The wishes to be forgotten that hide it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Episodes:
    """A page of episodes."""

    episodes: list[Episode]
    """The page."""
    next_cursor: str | None
    """Null on the last page."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Settled:
    """The work that was left when the wait ended."""

    degraded: list[str]
    """Why."""
    failed: int
    """Jobs that have failed for good."""
    pending: int
    """Jobs still to run."""


def remember_all(
    episodes: Sequence[NewEpisode] | None = None,
    *,
    agent: str | None = None,
    deadline_ms: int | None = None,
    messages: Sequence[Mapping[str, Any]] | None = None,
    on_conflict: OnConflict | None = None,
    restore_erased: bool | None = None,
    session: str | None = None,
    wait: Wait | None = None,
) -> Call[Remembered]:
    """Stores episodes, all of them or none.

    Args:
        episodes: Up to 1,000, together with `messages`.
        agent: The agent of those that name none.
        deadline_ms: When to stop waiting; two minutes by default, and 0 means never. The episodes are stored either
            way.
        messages: Messages in OpenAI's or Anthropic's shape. They are stored after `episodes`.
        on_conflict: What to do when an `external_id` is stored already with other content.
        restore_erased: Stores an episode even though one with its `external_id` was erased.
        session: The session of those that name none.
        wait: How far they, and the entity's earlier writes, must have got before the reply.
    """
    fields = given(
        {
            "agent": agent,
            "deadline_ms": deadline_ms,
            "episodes": episodes,
            "messages": messages,
            "on_conflict": on_conflict,
            "restore_erased": restore_erased,
            "session": session,
            "wait": wait,
        }
    )
    return Call(
        "remember",
        "POST /v1/entities/{entity}/episodes",
        Remembered,
        fields,
        writes=True,
        repeatable="with_external_ids",
    )


def episodes(
    *,
    agent: str | None = None,
    cursor: str | None = None,
    external_id: str | None = None,
    include_private: bool | None = None,
    limit: int | None = None,
    newest_first: bool | None = None,
    quarantined: bool | None = None,
    session: str | None = None,
) -> Call[Episodes]:
    """Lists episodes in the order in which they were stored.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        cursor: The `next_cursor` of the page before.
        external_id: Only the one with this id of the caller's, and its revisions.
        include_private: Lists every agent's private episodes too. Only the application can, and only if it names no
            `agent`.
        limit: 100 by default, up to 1,000.
        newest_first: Starts from the last one stored.
        quarantined: Only those that are quarantined, or only those that are not.
        session: Only those of this session.
    """
    fields = given(
        {
            "agent": agent,
            "cursor": cursor,
            "external_id": external_id,
            "include_private": include_private,
            "limit": limit,
            "newest_first": newest_first,
            "quarantined": quarantined,
            "session": session,
        }
    )
    return Call("episodes", "GET /v1/entities/{entity}/episodes", Episodes, fields, writes=False, repeatable="always")


def episode(id: str, *, agent: str | None = None) -> Call[Episode]:
    """Reads one episode.

    Args:
        id: Retentio's id for it.
        agent: The agent that asks, which does not see other agents' private episodes.
    """
    fields = given({"id": id, "agent": agent})
    return Call(
        "episode", "GET /v1/entities/{entity}/episodes/{id}", Episode, fields, writes=False, repeatable="always"
    )


def feedback(id: str, *, agent: str | None = None, useful: bool | None = None) -> Call[Episode]:
    """Marks an episode as useful or not, which moves it up or down in later recalls.

    Args:
        id: Retentio's id for it.
        agent: The agent that says so, which does not see other agents' private episodes.
        useful: `true` by default. With `false` it ranks lower.
    """
    fields = given({"id": id, "agent": agent, "useful": useful})
    return Call(
        "feedback",
        "POST /v1/entities/{entity}/episodes/{id}/feedback",
        Episode,
        fields,
        writes=True,
        repeatable="never",
    )


def buffer(session: str, *, agent: str | None = None, turns: int | None = None) -> Call[Episodes]:
    """Reads the short-term buffer: the last turns of a session, oldest first.

    Args:
        session: The session.
        agent: The agent that asks. It also sees what is private to it.
        turns: How many of its last turns; 20 by default.
    """
    fields = given({"session": session, "agent": agent, "turns": turns})
    return Call(
        "buffer", "GET /v1/entities/{entity}/sessions/{session}", Episodes, fields, writes=False, repeatable="always"
    )


def settle(*, deadline_ms: int | None = None, wait: Wait | None = None) -> Call[Settled]:
    """Waits for the background work on what has been stored so far.

    Args:
        deadline_ms: When to stop waiting; never by default.
        wait: How far it must have got; `consolidated` by default.
    """
    fields = given({"deadline_ms": deadline_ms, "wait": wait})
    return Call("settle", "POST /v1/entities/{entity}/settle", Settled, fields, writes=False, repeatable="always")


def release(id: str, *, agent: str | None = None) -> Call[Episode]:
    """Lets a quarantined episode into recall, contexts and facts.

    Args:
        id: Retentio's id for it.
        agent: The agent that asks, which does not see other agents' private episodes.
    """
    fields = given({"id": id, "agent": agent})
    return Call(
        "release", "POST /v1/entities/{entity}/episodes/{id}/release", Episode, fields, writes=True, repeatable="never"
    )
