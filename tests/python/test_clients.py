"""The Responses, messages and models routes, through the official clients. Only the provider is scripted."""

import json
import subprocess
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import agents
import anthropic
import openai
import pytest
from provider import Replying

CALL = "call"
ARGUMENTS = '{"city": "Porto"}'
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
USAGE |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}


def response(number, text):
    """A whole response, and the events that add up to it."""
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed", "content": [part]}
    at = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    pieces = [{"type": "response.output_text.delta", "delta": letter, **at} for letter in text]
    if text == CALL:
        item, pieces = {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": ARGUMENTS}, []
    whole = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": "any", "status": "completed"}
    whole |= {"output": [item], "usage": USAGE}
    return whole, [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        *pieces,
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def message(number, text):
    block, start = {"type": "text", "text": text}, {"type": "text", "text": ""}
    deltas = [{"type": "text_delta", "text": letter} for letter in text]
    if text == CALL:
        start = {"type": "tool_use", "id": "c1", "name": "weather", "input": {}}
        block = {**start, "input": json.loads(ARGUMENTS)}
        deltas = [{"type": "input_json_delta", "partial_json": letter} for letter in ARGUMENTS]
    whole = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "any", "usage": USAGE}
    return {**whole, "content": [block], "stop_reason": "end_turn"}, [
        {"type": "message_start", "message": {**whole, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]


class Provider(Replying):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "headers": self.headers})
        number = len(self.server.requests)
        text = self.server.replies.pop(0) if self.server.replies else f"Reply {number}"
        whole, events = {"/v1/responses": response, "/v1/messages": message}[self.path](number, text)
        if not request.get("stream"):
            return self.send(200, "application/json", json.dumps(whole))
        events = self.server.spoil(events)
        self.send(
            200, "text/event-stream", "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events)
        )

    def do_GET(self):
        self.send(200 if self.server.models else 404, "application/json", json.dumps({"data": self.server.models}))


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        provider.requests, provider.replies, provider.models, provider.spoil = [], [], [], list
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        yield provider
        provider.shutdown()


@pytest.fixture
def server(start_server, provider):
    server = start_server(
        RETENTIO_LLM_MODEL="scripted",
        RETENTIO_LLM_BASE_URL=f"http://127.0.0.1:{provider.server_port}/v1",
        RETENTIO_LLM_HEADERS='{"api-key": "of the gateway"}',
        RETENTIO_SERVER_DEADLINE_MS="0",
    )
    server.key = server.create_key("--role", "write", "--entity", "ana")
    return server


def conversations(server):
    sessions = {}
    for episode in reversed(server.run("episodes", "--entity", "ana")["episodes"]):
        sessions.setdefault(episode["session"], []).append(episode["content"])
    return list(sessions.values())


def respond(server, stream, key=None, **request):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=key or server.key, max_retries=0) as client:
        reply = client.responses.create(model="any", stream=stream, **request)
        return list(reply)[-1].response if stream else reply


def ask_claude(server, stream, key=None, **request):
    with anthropic.Anthropic(base_url=server.url, api_key=key or server.key, max_retries=0) as client:
        if not stream:
            return client.messages.create(model="any", max_tokens=100, **request)
        with client.messages.stream(model="any", max_tokens=100, **request) as events:
            return events.get_final_message()


def user(content):
    return {"role": "user", "content": content}


@pytest.mark.parametrize("stream", [False, True])
def test_responses_follow_a_previous_one_and_are_stored_once(server, provider, stream):
    provider.replies = ["Noted.", CALL, "Sunny.", "Fine.", "Good.", "In Porto."]
    last = respond(server, stream, input="I live in Porto.")
    output = {"type": "function_call_output", "call_id": "c1", "output": "21 degrees"}
    for said in ["Weather?", [output], "Sure?", "Sure?"]:
        last = respond(server, stream, input=said, previous_response_id=last.id)
    assert respond(server, stream, input="Where do I live?", instructions="Be brief.").output_text == "In Porto."
    sent = provider.requests[-1]
    assert sent["instructions"].startswith("Be brief.") and "lives in Porto" in sent["instructions"]
    assert sent["headers"]["api-key"] == "of the gateway" and server.key not in str(sent["headers"])
    first = ["I live in Porto.", "Noted.", "Weather?", f"weather({ARGUMENTS})", "21 degrees", "Sunny."]
    assert conversations(server) == [[*first, "Sure?", "Fine.", "Sure?", "Good."], ["Where do I live?", "In Porto."]]


@pytest.mark.parametrize("stream", [False, True])
def test_anthropics_client_remembers(server, provider, stream):
    provider.replies, history = [CALL, "Sunny.", "In Porto."], [user("I live in Porto.")]
    history.append({"role": "assistant", "content": ask_claude(server, stream, messages=history).content})
    history.append(user([{"type": "tool_result", "tool_use_id": "c1", "content": "21 degrees"}]))
    ask_claude(server, stream, messages=history)
    system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    beta = {"anthropic-beta": "some-feature"}
    ask_claude(server, stream, messages=[user("Where do I live?")], system=system, extra_headers=beta)
    sent = provider.requests[-1]
    assert sent["system"][0] == system[0] and "lives in Porto" in sent["system"][1]["text"]
    assert sent["headers"]["anthropic-beta"] == "some-feature" and server.key not in str(sent["headers"])
    first = ["I live in Porto.", 'weather({"city":"Porto"})', "21 degrees", "Sunny."]
    assert conversations(server) == [first, ["Where do I live?", "In Porto."]]


def test_the_agents_sdk_remembers(server, provider):
    @agents.function_tool
    def weather(city: str) -> str:
        return "21 degrees"

    client = openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key=server.key)
    config = agents.RunConfig(model_provider=agents.OpenAIProvider(openai_client=client), tracing_disabled=True)
    provider.replies = [CALL, "Sunny.", "In Porto."]
    for said in ["I live in Porto.", "Where do I live?"]:
        agents.Runner.run_sync(agents.Agent(name="Guide", tools=[weather]), said, run_config=config)
    assert "lives in Porto" in provider.requests[-1]["instructions"]
    first = ["I live in Porto.", f"weather({ARGUMENTS})", "21 degrees", "Sunny."]
    assert conversations(server) == [first, ["Where do I live?", "In Porto."]]


def test_the_vercel_sdk_remembers(server, provider):
    script = Path(__file__).parents[2] / "sdk/typescript/test/vercel-client.js"
    done = subprocess.run(["node", script, f"{server.url}/v1", server.key], capture_output=True, text=True)
    assert done.stdout.strip() == "Reply 4", done.stderr
    assert "lives in Porto" in provider.requests[-1]["instructions"]
    first = ["I live in Porto.", "Reply 1", "Thanks.", "Reply 2", "Bye.", "Reply 3"]
    assert conversations(server) == [first, ["Where do I live?", "Reply 4"]]


def test_a_broken_stream_or_a_missing_entity_is_an_error(server, provider):
    failure = {"type": "error", "error": {"message": "Overloaded"}}
    for spoil, complaint in [
        (lambda events: events[:4], "stopped early"),
        (lambda it: [*it[:4], failure], "Overloaded"),
    ]:
        provider.spoil = spoil
        with pytest.raises(openai.APIError, match=complaint):
            respond(server, True, input="Hello")
        with pytest.raises(anthropic.APIError, match=complaint):
            ask_claude(server, True, messages=[user("Hello")])
    assert conversations(server) == [["Hello"]]

    unbound = server.create_key("--role", "write")
    with pytest.raises(openai.BadRequestError, match="name the user"):
        respond(server, False, unbound, input="Hello")
    with pytest.raises(anthropic.BadRequestError, match="metadata.user_id"):
        ask_claude(server, False, unbound, messages=[user("Hello")])
    with pytest.raises(anthropic.PermissionDeniedError):
        ask_claude(server, False, messages=[user("Hello")], metadata={"user_id": "bo"})
    assert len(provider.requests) == 4


def test_models_are_the_providers_or_else_the_one_in_the_settings(server, provider):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.key) as client:
        assert [model.id for model in client.models.list()] == ["scripted"]
        provider.models = [{"id": "small"}, {"id": "large"}]
        assert [model.id for model in client.models.list()] == ["small", "large"]
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="rtk_wrong").models.list()
