"""Written by generate.py: do not edit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias, TypedDict

from retentio._api.episodes import (
    Effect,
    NewEpisode,
    OnConflict,
    Outcome,
    Receipt,
    Role,
    RuleScope,
    Trust,
    Visibility,
)
from retentio._call import Call, Time, given

Status: TypeAlias = Literal["current", "scheduled", "disputed", "superseded", "invalidated"]
"""Where a fact stands."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Attempt:
    """A remedy that was tried for a problem."""

    expires_at: datetime | None
    """When it is forgotten, with its episode's text."""
    text: str
    """In the speaker's words."""
    time: datetime
    """When it was told of."""
    worked: bool | None
    """Null if that was not said."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Recurrence:
    """The reports of one problem, also those from before it was last fixed."""

    count: int
    """How many. A conversation or a ticket counts once."""
    reported_at: list[datetime]
    """When each was made, oldest first."""
    tried: list[Attempt]
    """The remedies, oldest first."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Fact:
    """Something that is true, or was, over one interval of time."""

    confidence: float
    """From 0 to 1. It rises with each episode that says the same."""
    disputed_by: list[str]
    """The ids of the facts of higher trust that say otherwise."""
    due: datetime | None
    """The day on which a task is due, or a plan or a date such as a renewal falls."""
    entity: str
    """The entity in whose memory it is."""
    id: str
    """Stays the same as more is learned."""
    last_said: datetime
    """When it was last said."""
    negated: bool
    """It is known not to be so."""
    object: str
    """The value."""
    outcome: Outcome | None
    """How a task, a plan or a problem ended, if that was said."""
    overdue: bool
    """It is an open task, and its day has passed."""
    predicate: str
    """Such as `lives_in`."""
    reason: str | None
    """Why the rule was made, or the fact withdrawn."""
    recurrence: Recurrence | None
    """How often a problem was reported, and what was tried."""
    scope: RuleScope | None
    """Where a rule applies, if that could be told."""
    set_by: str | None
    """Who set it, if it is a rule of an organisation or a project."""
    source_count: int
    """How many episodes say it."""
    sources: list[str]
    """The ids of the latest of them, newest first."""
    status: Status
    """Where it stands."""
    subject: str
    """Who or what it is about. The entity itself is named by its id."""
    superseded_by: str | None
    """The id of the fact that took its place."""
    text: str
    """The fact as a sentence."""
    topic: str | None
    """What a general predicate is of: the "followers" of a `count`."""
    trust: Trust
    """The highest trust among them."""
    valid_from: datetime
    """When it became true, or was first heard of."""
    valid_until: datetime | None
    """When it ended."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Facts:
    """A page of facts, by subject and predicate, and then oldest first."""

    degraded: list[str]
    """Says so if the latest writes have not been read for facts yet."""
    facts: list[Fact]
    """The page."""
    next_cursor: str | None
    """Null on the last page."""


class NewFactOptions(TypedDict, total=False):
    """The fields that a `NewFact` may leave out."""

    confidence: float | None
    """From 0.4 to 1. By default 1 if pinned, 0.6 if imported, and otherwise 0.75."""
    due: Time | None
    """The day on which a task is due; by default, the one that its text names."""
    negated: bool
    """It is known not to be so."""
    reason: str | None
    """Why a rule or decision was made."""
    subject: str | None
    """Who or what it is about; by default, the entity."""
    text: str | None
    """The fact as a sentence; by default, one is made."""
    topic: str | None
    """What a general predicate is of: the "followers" of a `count`."""
    valid_from: Time | None
    """When it became true; by default, when it is said."""
    valid_until: Time | None
    """When it ends."""


class NewFact(NewFactOptions):
    """A fact to write."""

    object: str
    """The value."""
    predicate: str
    """Such as `lives_in`. One that is not in the table of predicates holds many values."""


@dataclass(frozen=True, kw_only=True, slots=True)
class WrittenFacts:
    """What a write of facts did."""

    episodes: list[Receipt]
    """Their sources: one if the request has an `episode` or an `external_id`, and otherwise one for each fact."""
    facts: list[Fact]
    """Each as it now stands, in order. Those whose episode is quarantined, or was erased, are left out."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Profile:
    """What is firmly known, in the order in which a context shows it."""

    degraded: list[str]
    """Says so if the latest writes have not been read for facts yet."""
    facts: list[Fact]
    """Current facts with a confidence of 0.6 and up: pinned ones, what bears on safety, who someone is, and then
    the latest said.
    """
    rules: list[Fact]
    """Standing rules and decisions."""


@dataclass(frozen=True, kw_only=True, slots=True)
class FactSource:
    """One episode's word on a fact."""

    effect: Effect
    """Whether it states the fact, ends it or withdraws it."""
    episode: str
    """The episode's id."""
    external_id: str | None
    """The caller's id for the episode."""
    name: str | None
    """The speaker's name."""
    quote: str | None
    """The words that say it. Null for a direct write, and once the episode has expired."""
    recorded_at: datetime
    """When it was learned."""
    role: Role
    """Who said it."""
    said_at: datetime
    """When it was said."""
    session: str | None
    """Its conversation."""
    source: str | None
    """The system that supplied it, or the extractor that found it."""
    trust: Trust
    """How far it is believed."""


@dataclass(frozen=True, kw_only=True, slots=True)
class FactDetail:
    """A fact, why it is believed, and how it has changed."""

    fact: Fact
    """The fact."""
    revisions: list[Fact]
    """The facts that it replaced, itself, and those that replaced it, oldest first."""
    sources: list[FactSource]
    """What says it, oldest first, and then what ended or withdrew it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Conflict:
    """A claim that a source of higher trust contradicts."""

    disputed: Fact
    """The claim."""
    standing: list[Fact]
    """What stands against it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Conflicts:
    """Where sources disagree."""

    conflicts: list[Conflict]
    """One for each disputed fact."""
    degraded: list[str]
    """Says so if the latest writes have not been read for facts yet."""


@dataclass(frozen=True, kw_only=True, slots=True)
class DatedFacts:
    """A page of facts, by their dates."""

    degraded: list[str]
    """Says so if the latest writes have not been read for facts yet."""
    facts: list[Fact]
    """The page. Across a tenant it can be short, or empty, and yet not the last."""
    next_cursor: str | None
    """Null on the last page."""


def facts(
    *,
    agent: str | None = None,
    also: Sequence[str] | None = None,
    as_of: Time | None = None,
    cursor: str | None = None,
    history: bool | None = None,
    known_at: Time | None = None,
    limit: int | None = None,
    predicate: str | None = None,
    status: Status | None = None,
    subject: str | None = None,
    topic: str | None = None,
) -> Call[Facts]:
    """Lists facts: the current ones by default.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        also: Other entities of the tenant whose facts are listed as well.
        as_of: What was true at this time. Statuses are as they were then.
        cursor: The `next_cursor` of the page before.
        history: Facts of every status.
        known_at: What the store believed at this time.
        limit: 100 by default, up to 1,000.
        predicate: Only those with this predicate.
        status: Only those with this status.
        subject: Only those about this person or thing.
        topic: Only those of this topic.
    """
    fields = given(
        {
            "agent": agent,
            "also": also,
            "as_of": as_of,
            "cursor": cursor,
            "history": history,
            "known_at": known_at,
            "limit": limit,
            "predicate": predicate,
            "status": status,
            "subject": subject,
            "topic": topic,
        }
    )
    return Call("facts", "GET /v1/entities/{entity}/facts", Facts, fields, writes=False, repeatable="always")


def write_facts(
    facts: Sequence[NewFact],
    *,
    agent: str | None = None,
    episode: NewEpisode | None = None,
    external_id: str | None = None,
    on_conflict: OnConflict | None = None,
    restore_erased: bool | None = None,
    source: str | None = None,
    time: Time | None = None,
    trust: Trust | None = None,
    visibility: Visibility | None = None,
) -> Call[WrittenFacts]:
    """Writes facts with no extraction, all of them or none.

    Args:
        facts: Up to 1,000.
        agent: The agent that writes them.
        episode: An episode to store as their source, and to recall like any other. By default their source is
            hidden.
        external_id: The caller's id for this write. Writing it again stores nothing.
        on_conflict: What to do when that id is stored already with other facts. A revision retires those.
        restore_erased: Stores them even though a write with this `external_id` was erased.
        source: The system that they come from, such as `crm`.
        time: When they were said; now by default.
        trust: How far they are believed. By default `application`, which pins them.
        visibility: `private` needs `agent`. By default `shared`, or for a revision, as it was.
    """
    fields = given(
        {
            "agent": agent,
            "episode": episode,
            "external_id": external_id,
            "facts": facts,
            "on_conflict": on_conflict,
            "restore_erased": restore_erased,
            "source": source,
            "time": time,
            "trust": trust,
            "visibility": visibility,
        }
    )
    return Call(
        "write_facts",
        "POST /v1/entities/{entity}/facts",
        WrittenFacts,
        fields,
        writes=True,
        repeatable="with_external_ids",
    )


def profile(*, agent: str | None = None, as_of: Time | None = None) -> Call[Profile]:
    """Reads the standing rules, and what is firmly known.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        as_of: Now by default.
    """
    fields = given({"agent": agent, "as_of": as_of})
    return Call("profile", "GET /v1/entities/{entity}/profile", Profile, fields, writes=False, repeatable="always")


def fact(id: str, *, agent: str | None = None) -> Call[FactDetail]:
    """Reads one fact, with its sources and its revisions.

    Args:
        id: Its id.
        agent: The agent that asks. It also sees what is private to it.
    """
    fields = given({"id": id, "agent": agent})
    return Call("fact", "GET /v1/entities/{entity}/facts/{id}", FactDetail, fields, writes=False, repeatable="always")


def correct(
    id: str,
    object: str,
    *,
    agent: str | None = None,
    negated: bool | None = None,
    reason: str | None = None,
    text: str | None = None,
    trust: Trust | None = None,
) -> Call[Fact]:
    """Withdraws a fact and writes the right value, which it returns.

    Args:
        id: The id of the wrong fact.
        object: The right value.
        agent: The agent that corrects it.
        negated: Whether the right fact says that it is not so; by default, as the wrong one did.
        reason: What was wrong.
        text: The right fact as a sentence; by default, one is made.
        trust: By default `application`, which pins the new value. No other can correct a pinned fact.
    """
    fields = given(
        {"id": id, "agent": agent, "negated": negated, "object": object, "reason": reason, "text": text, "trust": trust}
    )
    return Call(
        "correct", "POST /v1/entities/{entity}/facts/{id}/correct", Fact, fields, writes=True, repeatable="never"
    )


def invalidate(
    id: str, *, agent: str | None = None, reason: str | None = None, trust: Trust | None = None
) -> Call[Fact]:
    """Withdraws a fact, with a reason.

    Args:
        id: Its id.
        agent: The agent that withdraws it.
        reason: Why.
        trust: By default `application`. No other can withdraw a pinned fact.
    """
    fields = given({"id": id, "agent": agent, "reason": reason, "trust": trust})
    return Call(
        "invalidate", "POST /v1/entities/{entity}/facts/{id}/invalidate", Fact, fields, writes=True, repeatable="never"
    )


def close_fact(
    id: str, *, agent: str | None = None, outcome: Outcome | None = None, trust: Trust | None = None
) -> Call[Fact]:
    """Marks a task, a promise, a plan or a problem as done or dropped.

    Args:
        id: Its id.
        agent: The agent that closes it.
        outcome: `done` by default.
        trust: By default `application`. No other can close a pinned fact.
    """
    fields = given({"id": id, "agent": agent, "outcome": outcome, "trust": trust})
    return Call(
        "close_fact", "POST /v1/entities/{entity}/facts/{id}/close", Fact, fields, writes=True, repeatable="never"
    )


def conflicts(*, agent: str | None = None, as_of: Time | None = None) -> Call[Conflicts]:
    """Lists the disputed facts, each with what stands against it.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        as_of: Now by default.
    """
    fields = given({"agent": agent, "as_of": as_of})
    return Call(
        "conflicts", "GET /v1/entities/{entity}/conflicts", Conflicts, fields, writes=False, repeatable="always"
    )


def find_facts(
    *,
    agent: str | None = None,
    cursor: str | None = None,
    limit: int | None = None,
    predicate: str | None = None,
    problem: str | None = None,
    since: Time | None = None,
    until: Time | None = None,
    value: str | None = None,
) -> Call[DatedFacts]:
    """Finds facts in all entities: by predicate, value and date, or those that share a problem.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        cursor: The `next_cursor` of the page before.
        limit: 100 by default, up to 1,000.
        predicate: Only those with this predicate.
        problem: The problems, fixed ones too, that have at least half of these words.
        since: Only those that are due, or else began, at this time or later.
        until: Only those that are due, or else began, before this time.
        value: Only those whose predicate, topic and value have all these words between them.
    """
    fields = given(
        {
            "agent": agent,
            "cursor": cursor,
            "limit": limit,
            "predicate": predicate,
            "problem": problem,
            "since": since,
            "until": until,
            "value": value,
        }
    )
    return Call("find_facts", "GET /v1/facts", DatedFacts, fields, writes=False, repeatable="always")
