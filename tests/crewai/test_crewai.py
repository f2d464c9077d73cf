"""The adapter, in real crews. Only the model is scripted."""

import os
import tempfile

import pytest

# CrewAI reads these as it is imported.
os.environ |= {"CREWAI_DISABLE_TELEMETRY": "true", "OTEL_SDK_DISABLED": "true", "CREWAI_TRACING_ENABLED": "false"}
os.environ |= dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], tempfile.mkdtemp())

from crewai import Agent, BaseLLM, Crew, Task  # noqa: E402
from retentio import Memory, errors  # noqa: E402
from retentio.adapters.crewai import RetentioMemory  # noqa: E402

PROMPTS = []


class Scripted(BaseLLM):
    def call(self, messages, *_, **__):
        PROMPTS.append(str(messages))
        return "Final Answer: Noted. I live in Oslo."

    def supports_function_calling(self):
        return False


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "memory.db") as memory:
        yield memory


def guide(**options):
    return Agent(role="Guide", goal="Suggest trips", backstory="Well travelled", llm=Scripted(model="any"), **options)


def test_a_later_crew_knows_the_user(memory):
    def ask(entity, *said):
        agent = guide()
        task = Task(description="{said}", expected_output="A reply", agent=agent)
        crew = Crew(agents=[agent], tasks=[task], memory=RetentioMemory(memory, entity))
        crew.kickoff_for_each([{"said": each} for each in said])
        return PROMPTS[-1]

    assert "lives in Porto" in ask("ana", "I live in Porto.", "Where do I live?")
    assert "Porto" not in ask("bo", "Where do I live?")
    assert [fact.object for fact in memory.entity("ana").facts().facts] == ["Porto"]


def test_an_agent_alone_remembers_and_parts_are_refused(memory):
    remembered = RetentioMemory(memory, "ana")
    guide(memory=remembered).kickoff("I am allergic to kiwi.")
    guide(memory=remembered).kickoff("Suggest a dessert.")
    assert "allergic to kiwi" in PROMPTS[-1]

    saved = remembered.remember("Input: I like tea\nAgent: Guide\nResult: yes")
    assert memory.entity("ana").episode(saved.id).role == "note"
    for apart in [lambda: remembered.scope("/a").recall("kiwi"), lambda: remembered.remember("Hi", private=True)]:
        with pytest.raises(errors.UnsupportedError, match="entity of its own"):
            apart()
    with pytest.raises(errors.UnsupportedError, match="through the entity"):
        remembered.reset()
