"""Written by generate.py: do not edit."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from retentio._api.facts import (
    Fact,
)
from retentio._call import Call, Time, given


@dataclass(frozen=True, kw_only=True, slots=True)
class Edge:
    """A fact, as an edge."""

    fact: Fact
    """The fact."""
    from_: str
    """The name of its subject's node."""
    to: str
    """The name of its object's node."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Node:
    """A thing that facts are about."""

    aliases: list[str]
    """Its other names."""
    name: str
    """Its name. The entity itself is named by its id."""
    named: bool
    """It is a named thing, not a plain value such as "vegetarian". Only named things lead further."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Graph:
    """Things, and the facts between them."""

    degraded: list[str]
    """Says so if the latest writes have not been read for facts yet."""
    edges: list[Edge]
    """The nearest first."""
    nodes: list[Node]
    """The ends of the edges."""
    truncated: bool
    """The limit left some out."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Tally:
    """How one action has fared on one kind of problem."""

    action: str
    """What was done, or the tool that was called."""
    failures: int
    """How often it did not."""
    last_error: str | None
    """How the tool's latest error began."""
    last_tried: datetime
    """When it was last tried."""
    problem: str | None
    """The episode's `issue_category` metadata, or else its kind. A tool call has none."""
    successes: int
    """How often it worked."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Worked:
    """How actions have fared."""

    actions: list[Tally]
    """The most successful first, up to 1,000."""


def graph(
    *,
    agent: str | None = None,
    as_of: Time | None = None,
    depth: int | None = None,
    from_: str | None = None,
    limit: int | None = None,
) -> Call[Graph]:
    """Reads the graph of named things, whole or from one of them.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        as_of: Now by default.
        depth: How many edges to go from it; 2 by default, up to 6.
        from_: The name or alias of the node to start from. With none, the whole graph.
        limit: The most edges; 1,000 by default and at most.
    """
    fields = given({"agent": agent, "as_of": as_of, "depth": depth, "from": from_, "limit": limit})
    return Call("graph", "GET /v1/entities/{entity}/graph", Graph, fields, writes=False, repeatable="always")


def worked(*, agent: str | None = None, problem: str | None = None) -> Call[Worked]:
    """Counts how often each action has worked, for each kind of problem.

    Args:
        agent: The agent that asks. It also sees what is private to it.
        problem: Only on this kind of problem.
    """
    fields = given({"agent": agent, "problem": problem})
    return Call("worked", "GET /v1/entities/{entity}/worked", Worked, fields, writes=False, repeatable="always")
