"""What only the HTTP client does: keys, timeouts and retries."""

import socket
import threading
from typing import Any

import pytest
from conftest import Server
from retentio import Memory, RetentioError, errors

from .support import ROOT, Answer, python, serving

STORED: Answer = (
    200,
    {},
    {"episodes": [], "skipped_parts": 0, "degraded": [], "warnings": [], "from_a_newer_server": 1},
)


def problem(status: int, code: str, retry_after: str = "0") -> Answer:
    return status, {"Retry-After": retry_after}, {"code": code, "detail": "scripted"}


def test_the_generated_code_and_the_errors_match_the_api(server: Server) -> None:
    python(str(ROOT / "sdk/python/generate.py"), f"{server.url}/openapi.json", "--check")
    with server.client() as client:
        codes = client.get("/openapi.json").json()["components"]["schemas"]["Code"]["enum"]
    assert {kind.code for kind in RetentioError.__subclasses__()} == {*codes, "unreachable"}


def test_a_key_decides_what_may_be_done(server: Server, monkeypatch: pytest.MonkeyPatch) -> None:
    with Memory(server.store) as local:
        admin = local.create_key(role="admin").secret
    remote = Memory(url=server.url, api_key=admin)
    reader = remote.create_key(role="read")
    assert len(remote.keys().keys) == 2
    with pytest.raises(errors.UnauthenticatedError):
        Memory(url=server.url, api_key="rtk_wrong").entities()
    monkeypatch.setenv("RETENTIO_API_KEY", reader.secret)
    with pytest.raises(errors.ForbiddenError):
        Memory(url=server.url).entity("ana").remember("Hello.")
    assert remote.revoke_key(reader.key.id).revoked_at


def test_a_lost_reply_never_writes_twice(server: Server) -> None:
    paths: list[str] = []

    def lose_every_other_reply(method: str, path: str, body: bytes) -> Answer:
        paths.append(path)
        with server.client() as client:
            reply = client.request(method, path, content=body)
        return None if len(paths) % 2 else (reply.status_code, {}, reply.json())

    with serving(lose_every_other_reply) as url:
        ana = Memory(url=url).entity("ana")
        assert ana.remember("With an id.", external_id="1").episodes[0].duplicate
        assert len(ana.episodes().episodes) == 1
        turn = ana.begin_turn([{"role": "user", "content": "In a turn."}])
        ana.end_turn([{"role": "assistant", "content": "Noted."}], session=turn.session, after=turn.after)
        with pytest.raises(errors.UnreachableError, match="may have been done"):
            ana.remember("With none.")
    assert len(paths) == 9
    assert len(Memory(url=server.url).entity("ana").episodes().episodes) == 4


@pytest.mark.parametrize(
    ("script", "fields", "raised"),
    [
        ([problem(429, "rate_limited"), STORED], {}, None),
        ([problem(503, "store_unavailable")], {}, "store_unavailable"),
        ([problem(503, "store_unavailable"), (502, {}, "Bad gateway"), STORED], {"external_id": "1"}, None),
        ([problem(503, "overloaded")] * 3, {"external_id": "1"}, "overloaded"),
        ([problem(503, "overloaded")], {"external_id": "1", "on_conflict": "revise"}, "overloaded"),
        ([problem(429, "rate_limited", "3600")], {}, "rate_limited"),
        ([problem(400, "a_new_code")], {"external_id": "1"}, "a_new_code"),
        ([(307, {"Location": "/elsewhere"}, {})], {}, "unreachable"),
        ([(200, {}, "A login page")], {}, "unreachable"),
    ],
)
def test_which_writes_are_tried_again(script: list[Answer], fields: dict[str, Any], raised: str | None) -> None:
    answers, code = iter([*script, STORED]), None
    with serving(lambda *request: next(answers)) as url:
        try:
            Memory(url=url).entity("ana").remember("Hello.", **fields)
        except RetentioError as error:
            code = error.code
    assert (code, list(answers)) == (raised, [STORED])


def test_a_silent_server_times_out() -> None:
    done = threading.Event()

    def stay_silent(*request: object) -> None:
        done.wait()

    with serving(stay_silent) as url:
        try:
            with pytest.raises(errors.UnreachableError, match="timed out"):
                Memory(url=url, timeout=0.05, retries=0).entities()
        finally:
            done.set()


def test_a_write_that_never_left_is_not_in_doubt() -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(errors.UnreachableError, match=r"running there\?$"):
            Memory(url=f"http://127.0.0.1:{deaf.getsockname()[1]}", retries=1).entity("ana").remember("Hello.")


@pytest.mark.parametrize(
    "arguments",
    [{"url": ""}, {"url": "localhost:1"}, {"url": "http://a:b@c"}, {"store": "a.db"}, {"api_key": "a\nb"}],
)
def test_wrong_arguments_are_refused_before_any_request(arguments: dict[str, Any]) -> None:
    with serving(lambda *request: None) as url, pytest.raises(errors.InvalidConfigError, match=next(iter(arguments))):
        Memory(**{"url": url, **arguments})
