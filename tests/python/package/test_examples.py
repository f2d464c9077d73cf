"""The example, and every block fenced as `python` in the pages below."""

import json
import re
from pathlib import Path
from typing import Any

import pytest

from .support import ROOT, Answer, python, serving

PAGES = [*sorted(page.name for page in ROOT.glob("*.md")), "docs/agent.md", "docs/python.md", "sdk/python/README.md"]
DOCUMENTED_URL = "http://127.0.0.1:7377"
# A snippet that imports one of these frameworks is given a `model` for it.
MODELS = {
    "from agents ": "import agents.testing as t; model = t.ScriptedModel([[t.assistant_message('Try Braga.')]])",
    "from pydantic_ai ": "model = 'test'",
    "from lang": "import package.chat_model as c; model = c.ScriptedChat(replies=[c.AIMessage('Try Braga.')])",
}


@pytest.mark.parametrize(
    "snippet",
    [
        pytest.param(snippet, id=f"{page}-{number}")
        for page in PAGES
        for number, snippet in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / page).read_text()), 1)
    ],
)
def test_a_snippet_runs(snippet: str, tmp_path: Path, request: pytest.FixtureRequest) -> None:
    if DOCUMENTED_URL in snippet:
        snippet = snippet.replace(DOCUMENTED_URL, request.getfixturevalue("server").url)
    models = [line for sign, line in MODELS.items() if sign in snippet]
    source = "\n".join([f"import sys; sys.path.append({str(ROOT / 'tests/python')!r})", *models, snippet])
    printed = python("-c", source, folder=tmp_path).stdout
    assert printed.strip() or "print(" not in snippet


def test_the_support_agent_gives_its_model_the_history(monkeypatch: pytest.MonkeyPatch) -> None:
    example = str(ROOT / "examples/support_agent.py")
    assert "Leeds: superseded\nBristol: current" in python(example).stdout
    requests: list[Any] = []

    def provider(method: str, path: str, body: bytes) -> Answer:
        requests.append(json.loads(body))
        return 200, {}, {"choices": [{"message": {"role": "assistant", "content": "Is there a proxy?"}}]}

    with serving(provider) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "scripted")
        assert "Is there a proxy?" in python(example, "--model", "scripted").stdout
    system = requests[0]["messages"][0]["content"]
    assert all(known in system for known in ["Business", "Bristol", "chunked transfer"])
