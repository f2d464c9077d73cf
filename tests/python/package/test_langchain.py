"""The middleware, the nodes and the tools, in real agents and graphs."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import AIMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from retentio import Entity, Memory, errors
from retentio.adapters.langchain import RetentioMiddleware, memory_tools, recall_node, remember_node

from .chat_model import ScriptedChat

Run = Callable[..., Any]


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request: pytest.FixtureRequest) -> Run:
    def run(graph: Any, messages: Any, **configurable: str) -> Any:
        result = getattr(graph, request.param)({"messages": messages}, {"configurable": configurable})
        return asyncio.run(result) if request.param == "ainvoke" else result

    return run


def noting(times: int) -> ScriptedChat:
    return ScriptedChat(replies=[AIMessage("Noted.") for _ in range(times)])


def calling(name: str, **arguments: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call-{name}"}])


def contents(entity: Entity) -> list[str]:
    return [episode.content for episode in entity.episodes().episodes]


def test_the_middleware_carries_memory_to_another_thread(memory: Memory, ana: Entity, run: Run) -> None:
    model, middleware = noting(4), [RetentioMiddleware(memory)]
    agent = create_agent(model, system_prompt="Be brief.", middleware=middleware, checkpointer=InMemorySaver())
    run(agent, "I live in Porto.", user_id="ana", thread_id="one")
    run(agent, "Thanks.", user_id="ana", thread_id="one")
    assert contents(ana) == ["I live in Porto.", "Noted.", "Thanks.", "Noted."]

    state = run(agent, "Where do I live?", user_id="ana", thread_id="two")
    assert model.prompts[-1][0].text.startswith("Be brief.") and "Porto" in model.prompts[-1][0].text
    assert "Porto" not in str(state) and "Where do I live" not in model.prompts[-1][0].text
    run(agent, "Where do I live?", user_id="bo", thread_id="three")
    assert "Porto" not in str(model.prompts[-1])
    with pytest.raises(errors.InvalidInputError, match="user_id"):
        run(agent, "Who am I?", thread_id="four")


def test_the_users_words_outlast_a_summary_and_a_failed_run(memory: Memory, ana: Entity, run: Run) -> None:
    summariser = ScriptedChat(replies=[AIMessage("They talked of moving house.") for _ in range(4)])
    summarising = SummarizationMiddleware(summariser, trigger=("messages", 2), keep=("messages", 1))
    agent = create_agent(noting(1), middleware=[summarising, RetentioMiddleware(memory)])
    state = run(agent, [("user", "I live in Porto."), ("user", "I play the oboe.")], user_id="ana")
    assert "moving house" in str(state) and "Porto" not in str(state)
    assert contents(ana) == ["I live in Porto.", "I play the oboe.", "Noted."]

    with pytest.raises(IndexError):
        run(create_agent(noting(0), middleware=[RetentioMiddleware(memory)]), "I keep bees.", user_id="ana")
    assert contents(ana)[-1] == "I keep bees."


def test_a_resent_history_stores_only_its_new_turn(memory: Memory, ana: Entity) -> None:
    model = noting(2)
    system = SystemMessage([{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}])
    agent: Any = create_agent(model, system_prompt=system, middleware=[RetentioMiddleware(memory, "ana")])
    agent.invoke({"messages": [("user", "I live in Porto.")]})
    agent.invoke({"messages": [("user", "I live in Porto."), ("ai", "Noted."), ("user", "Hi."), ("user", "Porto?")]})
    assert contents(ana) == ["I live in Porto.", "Noted.", "Hi.", "Porto?", "Noted."]
    assert model.prompts[-1][0].content[0] == system.content[0] and "Porto" in model.prompts[-1][0].text


def test_the_tools_save_and_search(memory: Memory, ana: Entity, run: Run) -> None:
    saving = calling("save_memory", text="Ana's kayak is called Marlin.")
    model = ScriptedChat(replies=[saving, calling("search_memory", query="kayak name"), AIMessage("Marlin.")])
    middleware = [RetentioMiddleware(memory, lambda config: config["configurable"]["customer"])]
    agent = create_agent(model, memory_tools(memory, "ana"), middleware=middleware)
    run(agent, "Keep my kayak's name.", customer="ana")
    assert "is called Marlin" in model.prompts[-1][-1].text
    roles = [episode.role for episode in ana.episodes().episodes]
    assert roles == ["user", "note", "assistant", "tool", "assistant", "tool", "assistant"]


class State(MessagesState):
    memory: str


def test_the_nodes_recall_and_store_once(memory: Memory, ana: Entity, run: Run) -> None:
    model = noting(2)

    def answer(state: State) -> dict[str, Any]:
        return {"messages": model.invoke([SystemMessage(state["memory"]), *state["messages"]])}

    store = remember_node(memory)
    steps: Any = [("recall", recall_node(memory)), ("answer", answer), ("remember", store), ("again", store)]
    graph = StateGraph(State).add_sequence(steps).add_edge(START, "recall").compile()
    run(graph, "I live in Porto.", user_id="ana")
    run(graph, "Where do I live?", user_id="ana")
    assert "Porto" in model.prompts[-1][0].text
    assert contents(ana) == ["I live in Porto.", "Noted.", "Where do I live?", "Noted."]


@dataclass
class Caller:
    user_id: str


@pytest.mark.parametrize("context", [Caller("ana"), {"user_id": "ana"}])
def test_the_user_can_be_named_in_the_runs_context(memory: Memory, ana: Entity, context: Any) -> None:
    model = ScriptedChat(replies=[calling("save_memory", text="She sails."), AIMessage("Noted."), AIMessage("Bye.")])
    agent: Any = create_agent(model, tools=memory_tools(memory), middleware=[RetentioMiddleware(memory)])
    agent.invoke({"messages": "Hello."}, context=context)
    asyncio.run(agent.ainvoke({"messages": "Thanks."}, context=context))
    assert {"Hello.", "She sails.", "Noted.", "Thanks.", "Bye."} <= set(contents(ana))
