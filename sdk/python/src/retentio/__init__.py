"""Long-term memory for AI agents.

    ana = Memory().entity("ana")
    ana.remember("I moved to Porto in March.", wait="consolidated")
    print(ana.context("Suggest a weekend trip").text)

The types of requests and replies are in `retentio.types`, and the exceptions in `retentio.errors`.
"""

from retentio import errors, types
from retentio._memory import AsyncEntity, AsyncMemory, Entity, Memory
from retentio._native import VERSION
from retentio.errors import RetentioError

__version__ = VERSION
__all__ = ["AsyncEntity", "AsyncMemory", "Entity", "Memory", "RetentioError", "errors", "types"]
