"""A server, over HTTP.

A call is tried again only if that cannot write twice: it never left, the rate limit turned it away, or the OpenAPI
document says that it can be repeated.
"""

from __future__ import annotations

import json
import os
import random
import re
import time
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import urllib3

from retentio._call import CONCURRENT_CALLS, Call
from retentio._json import encode
from retentio._native import VERSION
from retentio.errors import InvalidConfigError, InvalidInputError, RateLimitedError, RetentioError, UnreachableError

CONNECT_SECONDS = 10
FIRST_PAUSE_SECONDS = 0.25
# A server that asks for a longer pause than this is not waited for.
LONGEST_PAUSE_SECONDS = 30
TRANSIENT_STATUSES = (429, 503, 504)


class Remote:
    def __init__(self, url: str, api_key: str | None, timeout: float | None, retries: int) -> None:
        self._url = _checked_url(url)
        self._headers = {"Content-Type": "application/json", "User-Agent": f"retentio-python/{VERSION}"}
        if api_key:
            if not re.fullmatch(r"[!-~]+", api_key.strip()):
                raise InvalidConfigError("api_key: it holds characters that no key has; copy it again")
            self._headers["Authorization"] = f"Bearer {api_key.strip()}"
        if timeout is not None and not timeout > 0:
            raise InvalidConfigError("timeout: give a number of seconds above 0, or None for no limit")
        self._timeout = urllib3.Timeout(connect=min(CONNECT_SECONDS, timeout or CONNECT_SECONDS), read=timeout)
        self._retries = retries
        # By process, since a fork must not share its parent's connections.
        self._pools: dict[int, urllib3.PoolManager] = {}
        self._is_closed = False

    def send(self, entity: str | None, call: Call[Any]) -> Any:
        if self._is_closed:
            raise InvalidInputError("this memory is closed; open another")
        method, target, body = _request(entity, call)
        can_repeat = _can_repeat(call)
        attempt = 0
        while True:
            try:
                response = self._pool().request(method, self._url + target, body=body, headers=self._headers)
            except urllib3.exceptions.HTTPError as cause:
                is_transient = not isinstance(cause, urllib3.exceptions.SSLError)
                may_have_run = not isinstance(
                    cause, urllib3.exceptions.ConnectTimeoutError
                )  # Or any failure to connect.
                error: RetentioError = self._unreachable(str(cause), call.writes and may_have_run)
            else:
                reply = _parsed(response)
                if response.status == 200 and reply is not None:
                    return reply
                error = _problem(response, reply or {}) or self._unreachable(
                    f"the answer, with status {response.status}, is not Retentio's", call.writes
                )
                from_gateway = response.status == 502 and isinstance(error, UnreachableError)
                is_transient = response.status in TRANSIENT_STATUSES or from_gateway
                may_have_run = not isinstance(error, RateLimitedError)

            backoff = min(FIRST_PAUSE_SECONDS * 2**attempt, LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1)
            pause = backoff if error.retry_after is None else error.retry_after
            is_safe = can_repeat or not may_have_run
            if not (is_transient and is_safe) or attempt >= self._retries or pause > LONGEST_PAUSE_SECONDS:
                raise error
            time.sleep(pause)
            attempt += 1

    def close(self) -> None:
        self._is_closed = True
        self._pool().clear()

    def _pool(self) -> urllib3.PoolManager:
        process = os.getpid()
        if process not in self._pools:
            self._pools[process] = urllib3.PoolManager(maxsize=CONCURRENT_CALLS, retries=False, timeout=self._timeout)
        return self._pools[process]

    def _unreachable(self, cause: str, may_have_written: bool) -> UnreachableError:
        doubt = "; the write may have been done, so check before repeating it" if may_have_written else ""
        return UnreachableError(f"no reply from {self._url} ({cause}); is `retentio serve` running there?{doubt}")


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        has_extras = parts.username or parts.query or parts.fragment
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not has_extras:
            return url.rstrip("/")
    except ValueError:
        pass
    raise InvalidConfigError("url: give the server's address, such as http://127.0.0.1:7377, and any key as `api_key`")


def _request(entity: str | None, call: Call[Any]) -> tuple[str, str, str | None]:
    """The method, the path with its query string, and the body."""
    method, template = call.route.split()
    fields = dict(call.fields)

    def segment(match: re.Match[str]) -> str:
        value = entity if match[1] == "entity" else fields.pop(match[1], None)
        # An empty segment, or a bare "..", would name another route.
        if not isinstance(value, str) or not value:
            raise InvalidInputError(f"{match[1]}: give text that is not empty")
        return quote(value, safe="", errors="surrogatepass").replace(".", "%2E")

    path = re.sub(r"\{(\w+)\}", segment, template)
    if method not in ("GET", "DELETE"):
        return method, path, encode(fields)
    pairs = [
        (name, item if isinstance(item, str) else json.dumps(item))
        for name, value in json.loads(encode(fields)).items()
        for item in (value if isinstance(value, list) else [value])
    ]
    return method, f"{path}?{urlencode(pairs, errors='surrogatepass')}" if pairs else path, None


def _can_repeat(call: Call[Any]) -> bool:
    if call.repeatable != "with_external_ids":
        return call.repeatable == "always"
    fields = json.loads(encode(call.fields))
    # A late second revision could undo another caller's.
    if fields.get("on_conflict") == "revise" or fields.get("messages"):
        return False
    written = fields.get("episodes") or [fields]
    return isinstance(written, list) and all(isinstance(part, dict) and part.get("external_id") for part in written)


def _parsed(response: urllib3.BaseHTTPResponse) -> dict[str, Any] | None:
    try:
        body = json.loads(response.data)
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def _problem(response: urllib3.BaseHTTPResponse, body: dict[str, Any]) -> RetentioError | None:
    code, detail, seconds = body.get("code"), body.get("detail"), response.headers.get("Retry-After", "")
    if not (isinstance(code, str) and isinstance(detail, str)):
        return None
    return RetentioError.of(code, detail, float(seconds) if seconds.isdecimal() else None)
