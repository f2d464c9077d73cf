"""The keys that must get nothing from one entity's memory, for the tests that walk a transport."""

from __future__ import annotations

from dataclasses import dataclass

from conftest import Server

ENTITY = "ana"
SECRET = "Quillhaven"


@dataclass(frozen=True)
class Keys:
    owner: str
    revoked: str
    reader: str
    other_tenant: str
    other_entity: str

    @classmethod
    def create(cls, server: Server) -> Keys:
        doomed = server.run("keys", "create")
        server.run("keys", "revoke", doomed["key"]["id"])
        return cls(
            owner=server.create_key(),
            revoked=doomed["secret"],
            reader=server.create_key("--role", "read"),
            other_tenant=server.create_key("--tenant", "rival"),
            other_entity=server.create_key("--entity", "bo"),
        )


def holdings(server: Server, keys: Keys) -> list[object]:
    """The entity's episodes and facts, as its owner reads them over HTTP."""
    with server.client(keys.owner) as client:
        client.post(f"/v1/entities/{ENTITY}/settle").raise_for_status()
        paths = ["episodes", "facts?history=true"]
        return [client.get(f"/v1/entities/{ENTITY}/{path}").raise_for_status().json() for path in paths]
