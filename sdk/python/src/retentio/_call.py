"""An operation is written once, as a function that builds a `Call`. Its blocking and async methods derive from that."""

from __future__ import annotations

import asyncio
import contextvars
import functools
import inspect
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Concatenate, Generic, Literal, ParamSpec, Protocol, TypeAlias, TypeVar

from retentio._json import decode

P = ParamSpec("P")
R = TypeVar("R")

Time: TypeAlias = datetime | date | str | float
"""A `datetime` (local time if it has no zone), a `date`, RFC 3339 text or Unix seconds."""

CONCURRENT_CALLS = 64


@dataclass(frozen=True)
class Call(Generic[R]):
    """One request, ready for either backend."""

    operation: str
    route: str
    """Its method and path on a server."""
    reply: type[R]
    fields: dict[str, Any]
    writes: bool
    repeatable: Literal["always", "with_external_ids", "never"]
    """The operation's `x-repeatable` in the OpenAPI document."""


class Backend(Protocol):
    """The engine in this process, or a server."""

    def send(self, entity: str | None, call: Call[Any]) -> Any:
        """Runs a call, and returns its reply's parsed JSON."""

    def close(self) -> None: ...


def given(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that the caller has set. The engine has the defaults of the others."""
    return {name: value for name, value in fields.items() if value is not None}


class Handle:
    """Where calls go: a backend, and an entity or the whole tenant."""

    _backend: Backend
    _entity: str | None = None

    def _run(self, call: Call[R]) -> R:
        reply: R = decode(call.reply, self._backend.send(self._entity, call))
        return reply


def blocking(build: Callable[P, Call[R]]) -> Callable[Concatenate[Handle, P], R]:
    def method(self: Handle, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._run(build(*args, **kwargs))

    _describe(method, build)
    return method


def awaitable(build: Callable[P, Call[R]]) -> Callable[Concatenate[Handle, P], Coroutine[Any, Any, R]]:
    async def method(self: Handle, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await off_thread(self._run, build(*args, **kwargs))

    _describe(method, build)
    return method


def _describe(method: Any, build: Callable[..., Any]) -> None:
    """Lets `help` show the operation's own name, text and parameters."""
    signature = inspect.signature(build)
    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    method.__name__, method.__qualname__, method.__doc__ = build.__name__, build.__name__, build.__doc__
    method.__signature__ = signature.replace(
        parameters=[receiver, *signature.parameters.values()],
        return_annotation=signature.return_annotation.removeprefix("Call[").removesuffix("]"),
    )


async def off_thread(work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Runs blocking work off the event loop. Once begun it is finished, even if its task is cancelled."""
    bound = functools.partial(work, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(
        _threads(os.getpid()), contextvars.copy_context().run, bound
    )


@functools.cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Not the loop's own few threads, which long waits would use up. A forked process needs its own."""
    return ThreadPoolExecutor(CONCURRENT_CALLS, thread_name_prefix="retentio")
