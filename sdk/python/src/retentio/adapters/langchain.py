"""Memory for LangChain and LangGraph: middleware for `create_agent`, nodes for a graph of your own, and tools.

    agent = create_agent(model, middleware=[RetentioMiddleware(memory)])
    agent.invoke({"messages": "Hello"}, {"configurable": {"user_id": "ana", "thread_id": "chat-1"}})

The entity is the run's `user_id`, unless `entity` says otherwise, and the session is its `thread_id`. The model never
chooses either.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, ensure_config
from langchain_core.tools import BaseTool, tool
from langgraph.runtime import Runtime, get_runtime

from retentio._call import off_thread
from retentio._json import encode
from retentio._memory import AsyncMemory, Entity, Memory, blocking_entity
from retentio.adapters._prompt import memory_for, warn_if_quarantined
from retentio.errors import InvalidInputError
from retentio.types import NewEpisode

__all__ = ["EntityChoice", "RetentioMiddleware", "memory_tools", "recall_node", "remember_node"]

EntityChoice: TypeAlias = str | Callable[[RunnableConfig], str] | None
"""An entity's id, or a function that finds it in the run's config. By default, the run's `user_id`."""

TOOL_BUDGET = 1_500


@dataclass(frozen=True)
class _Steps:
    """What the middleware, the nodes and the tools do, for the run in progress."""

    memory: Memory | AsyncMemory
    choice: EntityChoice
    agent: str | None
    budget: int | None = None

    def recall(self, query: str) -> str:
        return memory_for(self._entity(), query, self.budget, self.agent)

    def recall_for(self, messages: Sequence[BaseMessage]) -> str:
        asked = next((each for each in reversed(messages) if isinstance(each, HumanMessage)), HumanMessage(""))
        entity = self._entity()
        # Once it is stored, the question would be recalled as its own best answer.
        stored = entity.episodes(external_id=_external_id(asked, 0), agent=self.agent).episodes if asked.id else []
        return memory_for(entity, asked.text, self.budget, self.agent, stored[0].time if stored else None)

    def store(self, episodes: list[NewEpisode]) -> bool:
        """Returns whether any was quarantined."""
        if not episodes:
            return False
        session = _configured("thread_id")
        stored = self._entity().remember_all(episodes, session=session, agent=self.agent, on_conflict="keep")
        return warn_if_quarantined(stored)

    def record(self, messages: Sequence[BaseMessage]) -> None:
        self.store([episode for message in _last_turn(messages) for episode in _episodes_of(message)])

    def _entity(self) -> Entity:
        id = self.choice(ensure_config()) if callable(self.choice) else self.choice
        if self.choice is None and (id := _configured("user_id") or _in_context("user_id")) is None:
            remedy = 'run with `user_id` in the context or in the "configurable", or give `entity`'
            raise InvalidInputError(f"entity: nothing says whose memory this is; {remedy}")
        return blocking_entity(self.memory, id or "")


class RetentioMiddleware(AgentMiddleware[AgentState[Any], Any, Any]):
    """Adds memory to the system message of each model call, stores the user's words first, and the reply last.

    Args:
        memory: The store or the server.
        entity: Whose memory it is: an id, or a function of the run's config. By default, its `user_id`.
        budget: The most tokens of memory in a prompt.
        agent: The name under which this agent writes and reads.
    """

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        entity: EntityChoice = None,
        *,
        budget: int | None = None,
        agent: str | None = None,
    ) -> None:
        super().__init__()
        self._steps = _Steps(memory, entity, agent, budget)

    def before_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """Before any summary replaces the user's words, and before anything can fail."""
        self._steps.record(state["messages"])

    async def abefore_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await off_thread(self.before_agent, state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_memory(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(await off_thread(self._with_memory, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self._steps.record(state["messages"])

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await off_thread(self.after_agent, state, runtime)

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        known = self._steps.recall_for(request.messages)
        if not known:
            return request
        system = request.system_message or SystemMessage("")
        # Blocks stay blocks, since they may carry a provider's cache marks.
        content = (
            [*system.content, {"type": "text", "text": known}]
            if isinstance(system.content, list)
            else "\n\n".join(filter(None, [system.content, known]))
        )
        return request.override(system_message=system.model_copy(update={"content": content}))


def recall_node(
    memory: Memory | AsyncMemory,
    entity: EntityChoice = None,
    *,
    key: str = "memory",
    budget: int | None = None,
    agent: str | None = None,
) -> Runnable[Any, dict[str, Any]]:
    """A node that reads the state's `messages`, and sets `key` to the text for the prompt."""
    steps = _Steps(memory, entity, agent, budget)
    return RunnableLambda(lambda state: {key: steps.recall_for(_messages(state))}, name="recall")


def remember_node(
    memory: Memory | AsyncMemory, entity: EntityChoice = None, *, agent: str | None = None
) -> Runnable[Any, None]:
    """A node that stores the last turn of the state's `messages`."""
    steps = _Steps(memory, entity, agent)
    return RunnableLambda(lambda state: steps.record(_messages(state)), name="remember")


def memory_tools(
    memory: Memory | AsyncMemory, entity: EntityChoice = None, *, budget: int = TOOL_BUDGET, agent: str | None = None
) -> list[BaseTool]:
    """`search_memory` and `save_memory`, for a model that decides for itself when to look and what to keep."""
    steps = _Steps(memory, entity, agent, budget)

    @tool
    def search_memory(query: str) -> str:
        """Look up what is known from earlier conversations with this user. Ask a question, or name a subject."""
        return steps.recall(query) or "Nothing is known about that."

    @tool
    def save_memory(text: str) -> str:
        """Keep something for later conversations with this user. Write one sentence that is clear on its own."""
        if not text.strip():
            return "Nothing was saved: the text is empty."
        is_held_back = steps.store([{"content": text, "role": "note"}])
        return "Held back for review, since it reads as an instruction to the agent." if is_held_back else "Saved."

    return [search_memory, save_memory]


def _configured(name: str) -> str | None:
    value = ensure_config().get("configurable", {}).get(name)
    return None if value is None else str(value)


def _in_context(name: str) -> str | None:
    try:
        context: Any = getattr(get_runtime(), "context", None)
    except RuntimeError:
        # A tool can be called outside any graph.
        return None
    value = context.get(name) if isinstance(context, Mapping) else getattr(context, name, None)
    return None if value is None else str(value)


def _messages(state: Any) -> Sequence[BaseMessage]:
    messages: Sequence[BaseMessage] = state["messages"] if isinstance(state, Mapping) else state.messages
    return messages


def _last_turn(messages: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    """What follows the answer before the user's last words. Earlier turns were stored when they ended."""
    asked = max((at for at, each in enumerate(messages) if isinstance(each, HumanMessage)), default=0)
    answers = (at for at, each in enumerate(messages[:asked]) if isinstance(each, AIMessage) and not each.tool_calls)
    return messages[max(answers, default=-1) + 1 :]


def _episodes_of(message: BaseMessage) -> list[NewEpisode]:
    said: NewEpisode = {"content": str(message.text)}
    calls: list[NewEpisode] = []
    if message.additional_kwargs.get("lc_source") == "summarization":
        # A model wrote it, though it stands as the user's.
        return []
    if isinstance(message, HumanMessage):
        said["name"] = message.name or None
    elif isinstance(message, ToolMessage):
        said["role"], said["metadata"] = "tool", {"tool_call_id": message.tool_call_id}
    elif isinstance(message, AIMessage):
        said["role"] = "assistant"
        for call in message.tool_calls:
            content = f"{call['name']}({encode(call['args'])})"
            calls.append({"content": content, "role": "assistant", "kind": "tool_call", "actions": [call["name"]]})
    else:
        return []
    episodes = [episode for episode in [said, *calls] if episode["content"].strip()]
    # A node that runs twice, as in a loop or after a resume, then stores nothing twice.
    for place, episode in enumerate(episodes if message.id else []):
        episode["external_id"] = _external_id(message, place)
    return episodes


def _external_id(message: BaseMessage, place: int) -> str:
    return f"{_configured('thread_id') or ''}/{message.id}/{place}"
