"""The capability, in a real agent."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai.models.test import TestModel
from retentio import Entity, Memory, errors
from retentio.adapters.pydantic_ai import RetentioMemory


@pytest.mark.parametrize("streamed", [False, True])
def test_a_later_conversation_knows_the_user(memory: Memory, ana: Entity, streamed: bool) -> None:
    given: list[str] = []

    def answer(_: Any, info: AgentInfo) -> ModelResponse:
        given.append(info.instructions or "")
        return ModelResponse(parts=[TextPart("Noted.")])

    async def stream(messages: Any, info: AgentInfo) -> AsyncIterator[str]:
        yield answer(messages, info).text or ""

    model = FunctionModel(answer, stream_function=stream)
    agent = Agent(model, instructions="Be brief.", capabilities=[RetentioMemory(memory)])

    async def say(text: str, **options: Any) -> Any:
        if not streamed:
            return (await agent.run(text, **options)).all_messages()
        async with agent.run_stream(text, **options) as result:
            await result.get_output()
        return result.all_messages()

    history = asyncio.run(say("I live in Porto. {{deps}}", user_id="ana"))
    asyncio.run(say("Thanks.", user_id="ana", message_history=history))
    stored = ana.episodes().episodes
    assert [each.content for each in stored] == ["I live in Porto. {{deps}}", "Noted.", "Thanks.", "Noted."]
    assert len({each.session for each in stored}) == 1
    asyncio.run(say("Where do I live?", user_id="ana"))
    assert given[-1].startswith("Be brief.") and "Porto" in given[-1] and "Where do I" not in given[-1]
    asyncio.run(say("Where do I live?", user_id="bo"))
    assert "Porto" not in given[-1]
    with pytest.raises(errors.InvalidInputError, match="user_id"):
        asyncio.run(say("Who am I?"))


def test_tools_are_stored_with_their_roles(memory: Memory, ana: Entity) -> None:
    def weather() -> str:
        return "Rain"

    capability = RetentioMemory(memory, lambda run: run.deps)
    Agent(TestModel(), deps_type=str, tools=[weather], capabilities=[capability]).run_sync("Weather?", deps="ana")
    assert [each.role for each in ana.episodes().episodes] == ["user", "assistant", "tool", "assistant"]
