"""What the adapters share: the text that memory adds to a prompt."""

import logging

from retentio import Entity

log = logging.getLogger("retentio")

# A pasted document can be longer than any query may be, and its opening says what it is about.
QUERY_CHARACTERS = 8_000


def memory_for(entity: Entity, query: str, budget: int | None, agent: str | None) -> str:
    """What is worth knowing about the entity, for this query. Empty if nothing is."""
    primed = entity.context(query[:QUERY_CHARACTERS], budget=budget, agent=agent)
    for reason in primed.degraded:
        log.warning("memory was recalled in part: %s", reason)
    return primed.text
