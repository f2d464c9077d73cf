"""The engine, in this process."""

from __future__ import annotations

import json
import logging
import os
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from retentio import _native
from retentio._call import Call
from retentio._json import encode
from retentio.errors import InvalidInputError, RetentioError

log = logging.getLogger("retentio")

# Closing waits for the entities that were written to last. The work of any before them is long done, or stays queued.
ENTITIES_TO_SETTLE = 1_000


class Embedded:
    """Closes when told to, when nothing refers to it any more, or when the interpreter exits."""

    def __init__(
        self,
        store: str | os.PathLike[str] | None,
        config: str | os.PathLike[str] | None,
        overrides: Mapping[str, Any],
        tenant: str,
        close_timeout: float,
    ) -> None:
        with _typed_errors():
            settings = _merged(json.loads(_native.load_settings(config)), overrides)
            if store is not None:
                settings["store"] = os.fspath(store)
            self._store = _native.Store(encode(settings), tenant)
        self._written = _Written()
        # With no workers here, waiting would finish nothing.
        seconds = close_timeout if settings["jobs"].get("background", True) else 0
        self._close = weakref.finalize(self, _finish, self._store, self._written, seconds)

    def send(self, entity: str | None, call: Call[Any]) -> Any:
        with _typed_errors():
            reply = self._store.call(entity, call.operation, encode(call.fields))
        if call.writes and entity is not None:
            self._written.add(entity)
        return json.loads(reply)

    def close(self) -> None:
        self._close()


class _Written:
    """The entities that were written to last."""

    def __init__(self) -> None:
        self._entities: dict[str, None] = {}
        self._lock = threading.Lock()

    def add(self, entity: str) -> None:
        with self._lock:
            self._entities.pop(entity, None)
            self._entities[entity] = None
            if len(self._entities) > ENTITIES_TO_SETTLE:
                del self._entities[next(iter(self._entities))]

    def latest_first(self) -> list[str]:
        with self._lock:
            return list(reversed(self._entities))


def _finish(store: _native.Store, written: _Written, seconds: float) -> None:
    if store.is_inherited():
        return
    give_up = time.monotonic() + seconds
    try:
        for entity in written.latest_first() if seconds > 0 else []:
            # A deadline of 0 would mean none, and a day is as good as forever.
            deadline_ms = max(1, int(min(give_up - time.monotonic(), 86_400) * 1000))
            with _typed_errors():
                left = json.loads(store.call(entity, "settle", encode({"deadline_ms": deadline_ms})))
            if left["pending"] or left["failed"]:
                log.warning("closing with background work that stays in the store: %s", "; ".join(left["degraded"]))
            if time.monotonic() >= give_up:
                break
    except RetentioError as error:
        log.warning("closing without waiting for background work, which stays in the store: %s", error)
    finally:
        store.close()


def _merged(settings: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    for name, value in overrides.items():
        is_section = isinstance(value, Mapping) and isinstance(settings.get(name), dict)
        settings[name] = _merged(settings[name], value) if is_section else value
    return settings


@contextmanager
def _typed_errors() -> Iterator[None]:
    try:
        yield
    except _native.Failure as failure:
        raise RetentioError.of(*failure.args) from None
    except UnicodeEncodeError:
        raise InvalidInputError("a name holds half a surrogate pair; give valid Unicode") from None
