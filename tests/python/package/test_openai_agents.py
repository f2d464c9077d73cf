"""The session, under the real runner."""

import asyncio
from typing import Any

import pytest
from agents import Agent, Runner, Session, SessionSettings, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from retentio import Entity, Memory
from retentio.adapters.openai_agents import RetentioSession


@function_tool
def weather(city: str) -> str:
    """The weather in a city."""
    return f"Rain in {city}"


async def say(session: RetentioSession, text: str, streamed: bool) -> str:
    """Takes a turn, and returns the instructions that the model got."""
    model = ScriptedModel([[assistant_message("Noted.")]])
    agent = Agent(name="Guide", instructions="Be brief.", model=model)
    config = session.run_config(tracing_disabled=True)
    if streamed:
        async for _ in Runner.run_streamed(agent, text, session=session, run_config=config).stream_events():
            pass
    else:
        await Runner.run(agent, text, session=session, run_config=config)
    return model.calls[0].system_instructions or ""


@pytest.mark.parametrize("streamed", [False, True])
def test_a_later_conversation_knows_the_user(memory: Memory, ana: Entity, streamed: bool) -> None:
    asyncio.run(say(RetentioSession(memory, "ana", "one"), "I live in Porto.", streamed))
    ana.settle()
    assert [fact.object for fact in ana.facts().facts] == ["Porto"]
    instructions = asyncio.run(say(RetentioSession(memory, "ana", "two"), "Where do I live?", streamed))
    assert instructions.startswith("Be brief.") and "Porto" in instructions
    assert "Porto" not in asyncio.run(say(RetentioSession(memory, "bo", "one"), "Where do I live?", streamed))
    assert [each.content for each in ana.episodes(session="two").episodes] == ["Where do I live?", "Noted."]


def test_the_model_gets_the_history_that_the_sdks_own_session_gives(memory: Memory) -> None:
    async def last_input(session: Session) -> Any:
        call = function_call("weather", {"city": "Porto"}, call_id="c1")
        model = ScriptedModel([[call], [assistant_message("Take a coat.")], [assistant_message("Yes.")]])
        agent = Agent(name="Guide", model=model, tools=[weather])
        await Runner.run(agent, "How is Porto?", session=session)
        await Runner.run(agent, "Really?", session=session)
        return model.calls[-1].input

    ours = asyncio.run(last_input(RetentioSession(memory, "ana", "one")))
    assert ours == asyncio.run(last_input(SQLiteSession("one"))) and len(ours) == 5


def test_items_are_limited_popped_and_cleared(memory: Memory, ana: Entity) -> None:
    image = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * 100_000}
    items: list[Any] = [
        {"role": "user", "content": [{"type": "input_text", "text": "Look"}, image]},
        {"role": "user", "content": [{"type": "input_text", "text": "One"}, {"type": "input_text", "text": "Two"}]},
        {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "gAAAAABo"},
        {"type": "function_call_output", "call_id": "c1", "output": ""},
        {"type": "function_call_output", "call_id": "c2", "output": "long " * 14_000},
        {"role": "user", "content": "I live in Porto."},
    ]

    async def story() -> None:
        session = RetentioSession(memory, "ana", "one", session_settings=SessionSettings(limit=2))
        await session.clear_session()
        await session.add_items([])
        await session.add_items(items)
        assert (await session.get_items(), await session.get_items(0)) == (items[-2:], [])
        first, *rest = await session.get_items(100)
        assert rest == items[1:] and "Look" in str(first) and "too large to keep" in str(first)
        ana.settle()
        assert ana.facts().facts
        assert await session.pop_item() == items[-1]
        assert ana.facts().facts == []
        await session.clear_session()
        assert await session.pop_item() is None

    asyncio.run(story())


def test_a_compaction_clears_the_history_and_keeps_the_memory(memory: Memory, ana: Entity) -> None:
    said: list[Any] = [{"role": "user", "content": text} for text in ("I am allergic to kiwi.", "I live in Porto.")]
    compacted: list[Any] = [said[1], {"type": "compaction", "id": "c1", "encrypted_content": "gAAAAABo"}]

    async def story() -> None:
        session = RetentioSession(memory, "ana", "one")
        await session.add_items(said)
        await session.clear_session()
        assert await session.get_items() == []
        await session.add_items(compacted)
        assert await RetentioSession(memory, "ana", "one").get_items() == compacted

    asyncio.run(story())
    ana.settle()
    assert sorted((fact.object, fact.source_count) for fact in ana.facts().facts) == [("Porto", 1), ("kiwi", 1)]


def test_items_of_any_size_come_back_whole(memory: Memory, ana: Entity) -> None:
    nested: Any = "deep"
    for _ in range(30):
        nested = {"in": nested}
    parts = [{"type": "input_text", "text": word * 20_000} for word in ("один ", "два ")]
    items: list[Any] = [
        {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "gAAAAABo" * 20_000},
        {"type": "function_call_output", "call_id": "c1", "output": "0 1 2 3 4 5 6 7 8 9\n" * 110_000},
        {"type": "computer_call_output", "call_id": "c2", "output": {"image_url": "data:," + "A" * 90_000}},
        {"type": "mcp_list_tools", "id": "m1", "tools": [nested]},
        {"role": "user", "content": parts},
    ]

    async def story() -> None:
        session = RetentioSession(memory, "ana", "one")
        await session.add_items(items)
        assert await session.get_items() == items and await session.get_items(2) == items[-2:]
        assert await session.pop_item() == items[-1] and await session.get_items() == items[:-1]
        ana.forget(everything=True)

    asyncio.run(story())
