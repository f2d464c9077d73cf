"""Memory for Pydantic AI, as a capability.

    agent = Agent(model, capabilities=[RetentioMemory(memory)])
    await agent.run("Hello", user_id="ana")

The entity is the run's `user_id`, unless `entity` says otherwise, and the session is its `conversation_id`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import TextPart, ToolCallPart, ToolReturnPart

from retentio._call import off_thread
from retentio._memory import AsyncMemory, Entity, Memory, blocking_entity
from retentio.adapters._prompt import memory_for, warn_if_quarantined
from retentio.errors import InvalidInputError
from retentio.types import NewEpisode

__all__ = ["RetentioMemory"]


@dataclass
class RetentioMemory(AbstractCapability[Any]):
    """Adds memory to the instructions of each run, stores the user's words first, and the reply last.

    Args:
        memory: The store or the server.
        entity: Whose memory it is: an id, or a function of the run's context. By default, its `user_id`.
        budget: The most tokens of memory in a prompt.
        agent: The name under which this agent writes and reads.
    """

    memory: Memory | AsyncMemory
    entity: str | Callable[[RunContext[Any]], str] | None = None
    _: KW_ONLY
    budget: int | None = None
    agent: str | None = None
    _known: str = field(default="", repr=False)

    async def for_run(self, ctx: RunContext[Any]) -> RetentioMemory:
        """Before the question is stored, or it would be recalled as its own best answer."""
        return replace(self, _known=await off_thread(memory_for, self._of(ctx), _asked(ctx), self.budget, self.agent))

    def get_instructions(self) -> Callable[[], str]:
        # As a function's result it is text, and never a template.
        return lambda: self._known

    async def before_run(self, ctx: RunContext[Any]) -> None:
        await self._store(ctx, "asked", [{"content": _asked(ctx)}])

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        await self._store(ctx, "answered", list(_answered(result)))
        return result

    async def _store(self, ctx: RunContext[Any], stage: str, episodes: list[NewEpisode]) -> None:
        episodes = [episode for episode in episodes if episode["content"].strip()]
        # A run that is replayed then stores nothing twice.
        for place, episode in enumerate(episodes if ctx.run_id else []):
            episode["external_id"] = f"{ctx.run_id}/{stage}/{place}"
        if episodes:
            options: dict[str, Any] = {"session": ctx.conversation_id, "agent": self.agent, "on_conflict": "keep"}
            warn_if_quarantined(await off_thread(self._of(ctx).remember_all, episodes, **options))

    def _of(self, ctx: RunContext[Any]) -> Entity:
        id = self.entity(ctx) if callable(self.entity) else self.entity or ctx.user_id
        if id is None:
            raise InvalidInputError("entity: nothing says whose memory this is; run with `user_id`, or give `entity`")
        return blocking_entity(self.memory, id)


def _asked(ctx: RunContext[Any]) -> str:
    parts = [ctx.prompt] if isinstance(ctx.prompt, str) else ctx.prompt or []
    return "\n".join(part for part in parts if isinstance(part, str))


def _answered(result: AgentRunResult[Any]) -> Iterator[NewEpisode]:
    for part in (part for message in result.new_messages() for part in message.parts):
        if isinstance(part, TextPart):
            yield {"content": part.content, "role": "assistant"}
        elif isinstance(part, ToolCallPart):
            call = f"{part.tool_name}({part.args_as_json_str()})"
            yield {"content": call, "role": "assistant", "kind": "tool_call", "actions": [part.tool_name]}
        elif isinstance(part, ToolReturnPart):
            yield {
                "content": part.model_response_str(),
                "role": "tool",
                "metadata": {"tool_call_id": part.tool_call_id},
            }
