"""Written by generate.py: do not edit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias, TypedDict

from retentio._api.episodes import (
    Role,
)
from retentio._api.facts import (
    Fact,
)
from retentio._call import Call, Time, given

Mode: TypeAlias = Literal["fast", "best", "classic"]
"""How episodes are ranked."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Contribution:
    """What one feature added to a hit's score."""

    feature: str
    """The feature's name."""
    score: float
    """Its value times its weight."""


@dataclass(frozen=True, kw_only=True, slots=True)
class RecalledEpisode:
    """An episode that a search found."""

    agent: str | None
    """The agent that wrote it."""
    content: str
    """The text, whole."""
    entity: str
    """The entity that it is about."""
    external_id: str | None
    """The caller's id for it."""
    id: str
    """Retentio's id for it."""
    importance: float
    """From 0 to 1."""
    kind: str | None
    """The type of interaction."""
    metadata: dict[str, Any]
    """The caller's own fields."""
    name: str | None
    """The speaker's name."""
    outcome: str | None
    """How it ended."""
    passage: str | None
    """The part that matches best, if the text is long."""
    relevance: float
    """From 0 to 1, with the same meaning for every query."""
    role: Role
    """Who said it."""
    session: str | None
    """The conversation that it belongs to."""
    time: datetime
    """When it was said."""
    explanation: list[Contribution] = field(default_factory=list)
    """Why it ranks where it does, if the request asked."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Recalled:
    """What a search found, best first."""

    degraded: list[str]
    """What the search had to do without, and why."""
    episodes: list[RecalledEpisode]
    """What was said and done."""
    fact_explanations: dict[str, list[Contribution]]
    """Why each fact was found, by its id, if the request asked."""
    facts: list[Fact]
    """What is known."""


Encoding: TypeAlias = Literal["o200k_base", "cl100k_base"]
"""The vocabulary in which a budget is counted."""


class Recall(TypedDict, total=False):
    """A search of an entity's memory."""

    agent: str | None
    """The agent that asks. It also sees what is private to it."""
    also: Sequence[str]
    """Other entities of the tenant to search as well."""
    deadline_ms: int | None
    """A model that would run past this is left out, and the reply says so. 0 means none."""
    diverse: bool
    """Prefers hits that differ from one another, by maximal marginal relevance."""
    diversity_lambda: float | None
    """From 0, difference alone, to 1, score alone; 0.6 by default. It implies `diverse`."""
    explain: bool
    """Shows what each feature added to each hit's score."""
    feedback_weight: float | None
    """How much feedback counts."""
    from_agent: str | None
    """Only episodes that this agent wrote."""
    half_life_days: float | None
    """The age at which recency has halved; 30 by default."""
    importance_weight: float | None
    """How much importance counts."""
    kinds: Sequence[str]
    """Only episodes of one of these kinds."""
    limit: int | None
    """The most episodes to return, and the most facts: 10 by default, up to 200."""
    metadata: Mapping[str, Any]
    """Only episodes whose metadata has all these values."""
    min_importance: float | None
    """Only episodes at least this important."""
    min_relevance: float | None
    """Hits of lower relevance are held back. With 0, none is."""
    mode: Mode | None
    """`fast` by default."""
    now: Time | None
    """The moment against which ages, and phrases such as "last week", are read."""
    outcome: str | None
    """Only episodes with this outcome, in any letter case."""
    query: str
    """What to find. With none, recency and importance decide the order."""
    recency_weight: float | None
    """How much recency counts; about 1 is worth one more matching word. In `classic`, its share of the score."""
    role: Role | None
    """Only episodes in this role."""
    session: str | None
    """Only episodes of this session."""
    since: Time | None
    """Only episodes from this time on."""
    until: Time | None
    """Only episodes before this time."""


ItemKind: TypeAlias = Literal["constraint", "profile", "task", "fact", "episode", "turn", "tool_result", "thought"]
"""What an item is. Kinds are rendered in this order, the stable ones first, so that providers' prompt caches hit."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Item:
    """One piece of a working memory."""

    kind: ItemKind
    """What it is."""
    text: str
    """Its text."""
    expires_at: datetime | None = None
    """When it leaves of itself."""
    heading: str | None = None
    """A heading that it shares with its neighbours, such as the date of its session."""
    id: str | None = None
    """Names it, for updates. A random one is given by default."""
    order: list[int] | None = None
    """Its place among the items of its kind. Those with none keep the order in which they were added."""
    priority: float | None = None
    """From 0 to 1; by default, that of its kind."""
    remark: str | None = None
    """A remark in brackets after it, such as "confirmed"."""
    speaker: str | None = None
    """Who said it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class LeftOut:
    """An item that did not fit."""

    id: str
    """The id of its episode or fact, or its place in the request."""
    kind: ItemKind
    """What it is."""
    priority: float
    """Its priority."""
    text: str
    """How its text starts."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Primed:
    """A working memory, rendered."""

    budget: int
    """The budget."""
    degraded: list[str]
    """What the search had to do without, and why."""
    encoding: Encoding
    """The vocabulary in which they are counted."""
    items: list[Item]
    """What is in the text, in order."""
    left_out: list[LeftOut]
    """What did not fit, highest priority first."""
    text: str
    """The text for the prompt."""
    tokens: int
    """Its length, never over the budget."""
    tokens_by_kind: dict[str, int]
    """The tokens of each kind of item. The rest are headings."""
    utilisation: float
    """The share of the budget in use, from 0 to 1."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Paused:
    """A working memory that has been put aside."""

    expires_at: datetime
    """When it is dropped."""
    id: str
    """Its name."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Discarded:
    """The end of a paused working memory."""

    discarded: bool
    """Whether it was there."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Searched:
    """What a search across entities found, best first."""

    degraded: list[str]
    """What the search could not look at, and why."""
    episodes: list[RecalledEpisode]
    """Each names its entity."""


def recall(
    query: str | None = None,
    *,
    agent: str | None = None,
    also: Sequence[str] | None = None,
    deadline_ms: int | None = None,
    diverse: bool | None = None,
    diversity_lambda: float | None = None,
    explain: bool | None = None,
    feedback_weight: float | None = None,
    from_agent: str | None = None,
    half_life_days: float | None = None,
    importance_weight: float | None = None,
    kinds: Sequence[str] | None = None,
    limit: int | None = None,
    metadata: Mapping[str, Any] | None = None,
    min_importance: float | None = None,
    min_relevance: float | None = None,
    mode: Mode | None = None,
    now: Time | None = None,
    outcome: str | None = None,
    recency_weight: float | None = None,
    role: Role | None = None,
    session: str | None = None,
    since: Time | None = None,
    until: Time | None = None,
) -> Call[Recalled]:
    """Finds the episodes and facts that bear on a query, best first.

    Args:
        query: What to find. With none, recency and importance decide the order.
        agent: The agent that asks. It also sees what is private to it.
        also: Other entities of the tenant to search as well.
        deadline_ms: A model that would run past this is left out, and the reply says so. 0 means none.
        diverse: Prefers hits that differ from one another, by maximal marginal relevance.
        diversity_lambda: From 0, difference alone, to 1, score alone; 0.6 by default. It implies `diverse`.
        explain: Shows what each feature added to each hit's score.
        feedback_weight: How much feedback counts.
        from_agent: Only episodes that this agent wrote.
        half_life_days: The age at which recency has halved; 30 by default.
        importance_weight: How much importance counts.
        kinds: Only episodes of one of these kinds.
        limit: The most episodes to return, and the most facts: 10 by default, up to 200.
        metadata: Only episodes whose metadata has all these values.
        min_importance: Only episodes at least this important.
        min_relevance: Hits of lower relevance are held back. With 0, none is.
        mode: `fast` by default.
        now: The moment against which ages, and phrases such as "last week", are read.
        outcome: Only episodes with this outcome, in any letter case.
        recency_weight: How much recency counts; about 1 is worth one more matching word. In `classic`, its share of
            the score.
        role: Only episodes in this role.
        session: Only episodes of this session.
        since: Only episodes from this time on.
        until: Only episodes before this time.
    """
    fields = given(
        {
            "agent": agent,
            "also": also,
            "deadline_ms": deadline_ms,
            "diverse": diverse,
            "diversity_lambda": diversity_lambda,
            "explain": explain,
            "feedback_weight": feedback_weight,
            "from_agent": from_agent,
            "half_life_days": half_life_days,
            "importance_weight": importance_weight,
            "kinds": kinds,
            "limit": limit,
            "metadata": metadata,
            "min_importance": min_importance,
            "min_relevance": min_relevance,
            "mode": mode,
            "now": now,
            "outcome": outcome,
            "query": query,
            "recency_weight": recency_weight,
            "role": role,
            "session": session,
            "since": since,
            "until": until,
        }
    )
    return Call("recall", "POST /v1/entities/{entity}/recall", Recalled, fields, writes=False, repeatable="always")


def context(
    query: str | None = None,
    *,
    agent: str | None = None,
    also: Sequence[str] | None = None,
    budget: int | None = None,
    constraints: Sequence[str] | None = None,
    deadline_ms: int | None = None,
    encoding: Encoding | None = None,
    history: Sequence[str] | None = None,
    min_relevance: float | None = None,
    mode: Mode | None = None,
    now: Time | None = None,
    recall: Recall | None = None,
    session: str | None = None,
    task: str | None = None,
    thoughts: Sequence[str] | None = None,
    tool_results: Sequence[str] | None = None,
) -> Call[Primed]:
    """Writes what is worth knowing as text for a prompt, inside a token budget.

    Args:
        query: What the prompt is about; by default, the task. With neither, the latest episodes are shown.
        agent: The agent that asks. It also sees what is private to it.
        also: Other entities of the tenant to draw on as well.
        budget: The most tokens in the text; 6,000 by default.
        constraints: Rules that are always shown. It is an error if they cannot fit.
        deadline_ms: A model that would run past this is left out, and the reply says so. 0 means none.
        encoding: The vocabulary in which they are counted.
        history: The turns before the query, oldest first, with which a follow-up is read. By default, those of
            `session`.
        min_relevance: Hits of lower relevance are left out.
        mode: `fast` by default.
        now: The moment against which ages, and phrases such as "last week", are read.
        recall: Filters and weights for the search. Its `agent` and `also` are not read.
        session: The session whose last turns are shown.
        task: What the caller is doing now.
        thoughts: The agent's own notes, oldest first.
        tool_results: The output of tools, oldest first.
    """
    fields = given(
        {
            "agent": agent,
            "also": also,
            "budget": budget,
            "constraints": constraints,
            "deadline_ms": deadline_ms,
            "encoding": encoding,
            "history": history,
            "min_relevance": min_relevance,
            "mode": mode,
            "now": now,
            "query": query,
            "recall": recall,
            "session": session,
            "task": task,
            "thoughts": thoughts,
            "tool_results": tool_results,
        }
    )
    return Call("context", "POST /v1/entities/{entity}/context", Primed, fields, writes=False, repeatable="always")


def pause(
    items: Sequence[Item],
    *,
    agent: str | None = None,
    budget: int | None = None,
    encoding: Encoding | None = None,
    id: str | None = None,
    ttl_seconds: int | None = None,
) -> Call[Paused]:
    """Puts a working memory aside in the store.

    Args:
        items: Its items, as `context` returns them.
        agent: The agent that it belongs to. Only the same agent can resume it.
        budget: Its budget, which they must fit.
        encoding: The vocabulary in which that is counted.
        id: Its name, in place of any with the same; a new one by default.
        ttl_seconds: How long to keep it; a day by default, up to 90 days.
    """
    fields = given(
        {"agent": agent, "budget": budget, "encoding": encoding, "id": id, "items": items, "ttl_seconds": ttl_seconds}
    )
    return Call("pause", "POST /v1/entities/{entity}/paused", Paused, fields, writes=True, repeatable="never")


def resume(id: str, *, agent: str | None = None) -> Call[Primed]:
    """Reads a paused working memory.

    Args:
        id: Its name.
        agent: The agent that paused it.
    """
    fields = given({"id": id, "agent": agent})
    return Call("resume", "GET /v1/entities/{entity}/paused/{id}", Primed, fields, writes=False, repeatable="always")


def discard_paused(id: str, *, agent: str | None = None) -> Call[Discarded]:
    """Drops a paused working memory.

    Args:
        id: Its name.
        agent: The agent that paused it.
    """
    fields = given({"id": id, "agent": agent})
    return Call(
        "discard_paused", "DELETE /v1/entities/{entity}/paused/{id}", Discarded, fields, writes=True, repeatable="never"
    )


def search(
    query: str,
    *,
    agent: str | None = None,
    kinds: Sequence[str] | None = None,
    limit: int | None = None,
    metadata: Mapping[str, Any] | None = None,
    min_relevance: float | None = None,
    per_entity: int | None = None,
    role: Role | None = None,
    since: Time | None = None,
    until: Time | None = None,
) -> Call[Searched]:
    """Finds episodes in all entities, best first.

    Args:
        query: What to find.
        agent: The agent that asks. It also sees what is private to it.
        kinds: Only episodes of one of these kinds.
        limit: The most episodes to return: 10 by default, up to 200.
        metadata: Only episodes whose metadata has all these values.
        min_relevance: Hits of lower relevance are held back. With 0, none is.
        per_entity: The most episodes of any one entity. With 1, the reply is a list of entities.
        role: Only episodes in this role.
        since: Only episodes from this time on.
        until: Only episodes before this time.
    """
    fields = given(
        {
            "agent": agent,
            "kinds": kinds,
            "limit": limit,
            "metadata": metadata,
            "min_relevance": min_relevance,
            "per_entity": per_entity,
            "query": query,
            "role": role,
            "since": since,
            "until": until,
        }
    )
    return Call("search", "POST /v1/search", Searched, fields, writes=False, repeatable="always")
