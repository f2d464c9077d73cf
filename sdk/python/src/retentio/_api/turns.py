"""Written by generate.py: do not edit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from retentio._api.episodes import (
    Remembered,
)
from retentio._api.recall import (
    Encoding,
    Mode,
    Primed,
    Recall,
)
from retentio._call import Call, Time, given


class Context(TypedDict, total=False):
    """A request for the text of a prompt."""

    agent: str | None
    """The agent that asks. It also sees what is private to it."""
    also: Sequence[str]
    """Other entities of the tenant to draw on as well."""
    budget: int | None
    """The most tokens in the text; 6,000 by default."""
    constraints: Sequence[str]
    """Rules that are always shown. It is an error if they cannot fit."""
    deadline_ms: int | None
    """A model that would run past this is left out, and the reply says so. 0 means none."""
    encoding: Encoding | None
    """The vocabulary in which they are counted."""
    history: Sequence[str]
    """The turns before the query, oldest first, with which a follow-up is read. By default, those of `session`."""
    min_relevance: float | None
    """Hits of lower relevance are left out."""
    mode: Mode | None
    """`fast` by default."""
    now: Time | None
    """The moment against which ages, and phrases such as "last week", are read."""
    query: str | None
    """What the prompt is about; by default, the task. With neither, the latest episodes are shown."""
    recall: Recall | None
    """Filters and weights for the search. Its `agent` and `also` are not read."""
    session: str | None
    """The session whose last turns are shown."""
    task: str | None
    """What the caller is doing now."""
    thoughts: Sequence[str]
    """The agent's own notes, oldest first."""
    tool_results: Sequence[str]
    """The output of tools, oldest first."""


@dataclass(frozen=True, kw_only=True, slots=True)
class OpenTurn:
    """A turn whose messages have been stored."""

    after: str
    """Names the last of them, for `end_turn`."""
    context: Primed
    """What to give the model, beside the messages."""
    quarantined: int
    """How many of those try to instruct the agent, and are held back until released."""
    session: str
    """The session in which they were stored."""
    stored: int
    """How many were new."""


def begin_turn(
    messages: Sequence[Mapping[str, Any]],
    *,
    agent: str | None = None,
    context: Context | None = None,
    previous_reply_id: str | None = None,
    session: str | None = None,
) -> Call[OpenTurn]:
    """Primes a context for a conversation, and stores its new messages.

    Args:
        messages: The conversation so far, in OpenAI's or Anthropic's shape. Only the turns that are new are stored,
            and system messages never are.
        agent: The agent that is serving the entity.
        context: How to make the context. Its query is the user's last message by default, and its `agent` is not
            read.
        previous_reply_id: The `reply_id` of the reply that the messages follow, for a client that does not send the
            history again.
        session: The conversation's name. Without it, the messages go on from the stored turns that they repeat.
    """
    fields = given(
        {
            "agent": agent,
            "context": context,
            "messages": messages,
            "previous_reply_id": previous_reply_id,
            "session": session,
        }
    )
    return Call(
        "begin_turn", "POST /v1/entities/{entity}/turns/begin", OpenTurn, fields, writes=True, repeatable="always"
    )


def end_turn(
    messages: Sequence[Mapping[str, Any]],
    *,
    after: str,
    agent: str | None = None,
    reply_id: str | None = None,
    session: str,
) -> Call[Remembered]:
    """Stores the model's reply.

    Args:
        messages: What the model said, in OpenAI's or Anthropic's shape.
        after: The `after` of the open turn.
        agent: The agent that is serving the entity.
        reply_id: The provider's id for the reply, by which a later turn can go on from it.
        session: The `session` of the open turn.
    """
    fields = given({"after": after, "agent": agent, "messages": messages, "reply_id": reply_id, "session": session})
    return Call(
        "end_turn", "POST /v1/entities/{entity}/turns/end", Remembered, fields, writes=True, repeatable="always"
    )
