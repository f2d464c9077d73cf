"""What the adapters share: the text that memory adds to a prompt, and the warning of what it holds back."""

import logging
from datetime import datetime

from retentio import Entity
from retentio.types import Remembered

log = logging.getLogger("retentio")

# A pasted document can be longer than any query may be, and its opening says what it is about.
QUERY_CHARACTERS = 8_000


def memory_for(entity: Entity, query: str, budget: int | None, agent: str | None, until: datetime | None = None) -> str:
    """What is worth knowing about the entity, for this query, from episodes before `until`. Empty if nothing is."""
    primed = entity.context(
        query[:QUERY_CHARACTERS], budget=budget, agent=agent, recall={"until": until} if until else None
    )
    for reason in primed.degraded:
        log.warning("memory was recalled in part: %s", reason)
    return primed.text


def warn_if_quarantined(stored: Remembered) -> bool:
    """Returns whether any new episode was held back."""
    held_back = [receipt for receipt in stored.episodes if receipt.quarantined]
    for receipt in held_back:
        if not receipt.duplicate:
            log.warning("%s tries to instruct the agent, and is held back until it is released", receipt.id)
    return bool(held_back)
