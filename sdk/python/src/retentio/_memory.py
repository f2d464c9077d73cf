"""The handles: a store or a server as one tenant sees it, and one entity in it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from retentio._api.episodes import NewEpisodeOptions, OnConflict, Remembered, Wait, remember_all
from retentio._api.methods import AsyncEntityMethods, AsyncMemoryMethods, EntityMethods, MemoryMethods
from retentio._call import Backend, Call, Handle, awaitable, blocking, given, off_thread
from retentio._embedded import Embedded
from retentio.errors import InvalidConfigError, InvalidInputError

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


def remember(
    content: str,
    *,
    wait: Wait | None = None,
    on_conflict: OnConflict | None = None,
    restore_erased: bool | None = None,
    deadline_ms: int | None = None,
    **fields: Unpack[NewEpisodeOptions],
) -> Call[Remembered]:
    """Store one episode. When this returns it is on disk, and the next recall finds it.

    Args:
        content: What was said or done.
        wait: How far it must have got. With `consolidated`, its facts have been learned too.
        on_conflict: What to do when its `external_id` is stored already with other content.
        restore_erased: Stores it even though an episode with its `external_id` was erased.
        deadline_ms: When to stop waiting. It is stored either way.
        fields: The rest of a `NewEpisode`, such as `role`, `session`, `time`, `external_id` and `metadata`.
    """
    episode: Any = {"content": content, **given(dict(fields))}
    return remember_all(
        [episode], wait=wait, on_conflict=on_conflict, restore_erased=restore_erased, deadline_ms=deadline_ms
    )


class _Entity(Handle):
    def __init__(self, backend: Backend, id: str) -> None:
        # None would otherwise mean the whole tenant.
        if not isinstance(id, str) or not id:
            raise InvalidInputError("entity: give the id of a user, customer or project, as text that is not empty")
        self._backend, self._entity = backend, id

    @property
    def id(self) -> str:
        """The entity's id."""
        return str(self._entity)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"


class Entity(_Entity, EntityMethods):
    """The memory of one user, customer or project. `Memory.entity` gives one."""

    remember = blocking(remember)


class AsyncEntity(_Entity, AsyncEntityMethods):
    """The memory of one user, customer or project. `AsyncMemory.entity` gives one."""

    remember = awaitable(remember)


class _Memory(Handle):
    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        tenant: str | None = None,
        config: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        close_timeout: float = 30,
        url: str | None = None,
        api_key: str | None = None,
        timeout: float | None = 150,
        retries: int = 2,
    ) -> None:
        """Opens a store in this process, with the settings of the `retentio` command; or, with `url`, uses a server.

        Args:
            store: A SQLite file, which is created if need be, or a `postgres://` address. By default
                `RETENTIO_STORE`, else a file in the user's data folder.
            tenant: Whose memory it is. By default `RETENTIO_TENANT`, else `default`.
            config: A settings file, in place of the usual one.
            settings: Overrides in the shape of that file, such as `{"context": {"budget": 2000}}`.
            close_timeout: The seconds for which closing waits for background work.
            url: The address of a server. Its key decides the tenant, and it has its own settings.
            api_key: The key for it. By default `RETENTIO_API_KEY`.
            timeout: The seconds for which the server may be silent on one attempt; None for no limit.
            retries: How often a call to it is tried again, where that cannot write twice.
        """
        if url is None:
            if api_key is not None:
                raise InvalidConfigError("api_key: it is for a server; give `url` too, or leave it out")
            if tenant is None:
                tenant = os.environ.get("RETENTIO_TENANT") or "default"
            self._backend = Embedded(store, config, settings or {}, tenant, close_timeout)
            return
        if local := given({"store": store, "tenant": tenant, "config": config, "settings": settings}):
            raise InvalidConfigError(f"{', '.join(local)}: the server and its key decide this; leave it out with `url`")
        from retentio._remote import Remote  # Importing urllib3 takes longer than all the rest.

        self._backend = Remote(url, api_key or os.environ.get("RETENTIO_API_KEY"), timeout, retries)


class Memory(_Memory, MemoryMethods):
    """A store, or a server, as one tenant sees it. Keep one for the whole program: threads can share it."""

    def entity(self, id: str) -> Entity:
        """The memory of one user, customer or project. It comes into being with its first write."""
        return Entity(self._backend, id)

    def close(self) -> None:
        """Waits up to `close_timeout` for the background work on what was written, and closes the store.

        What is left stays queued in the store. The same happens when the interpreter exits.
        """
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncMemory(_Memory, AsyncMemoryMethods):
    """`Memory` for asyncio. A write that has begun is finished, even if its task is cancelled."""

    def entity(self, id: str) -> AsyncEntity:
        """The memory of one user, customer or project. It comes into being with its first write."""
        return AsyncEntity(self._backend, id)

    async def close(self) -> None:
        """As `Memory.close`."""
        await off_thread(self._backend.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def blocking_entity(memory: Memory | AsyncMemory, id: str) -> Entity:
    """For adapters, which take either kind of memory and write each step once."""
    return Entity(memory._backend, id)
