-- `scope` is 16 bytes derived from the tenant and the entity. Times are microseconds since 1970.
-- `version` is the number of the entity's commit that last wrote the row. A `body` is JSON.

CREATE TABLE meta (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE entities (
    scope BLOB PRIMARY KEY,
    tenant TEXT NOT NULL,
    entity TEXT NOT NULL,
    version INTEGER NOT NULL,
    history BLOB NOT NULL,
    last_seq INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX entities_by_tenant ON entities (tenant, entity);

CREATE TABLE episodes (
    scope BLOB NOT NULL,
    seq INTEGER NOT NULL,
    id TEXT NOT NULL,
    external_id TEXT,
    session TEXT,
    time INTEGER NOT NULL,
    expires_at INTEGER,
    hidden INTEGER NOT NULL,
    quarantined INTEGER NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (scope, seq)
) STRICT;
CREATE UNIQUE INDEX episodes_by_id ON episodes (scope, id);
CREATE INDEX episodes_by_external_id ON episodes (scope, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX episodes_by_session ON episodes (scope, session, time, seq);
CREATE INDEX episodes_by_version ON episodes (scope, version);
CREATE INDEX episodes_by_expiry ON episodes (expires_at) WHERE expires_at IS NOT NULL;

-- Keyed hashes of the external ids of erased episodes.
CREATE TABLE erased (
    scope BLOB NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (scope, hash)
) STRICT;

-- One row for each text that was embedded for an episode: a passage, or the sentence of a fact.
CREATE TABLE vectors (
    scope BLOB NOT NULL,
    seq INTEGER NOT NULL,
    hash BLOB NOT NULL,
    tenant TEXT NOT NULL,
    model TEXT NOT NULL,
    version INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (scope, seq, hash)
) STRICT;
CREATE INDEX vectors_by_hash ON vectors (scope, hash);
CREATE INDEX vectors_by_version ON vectors (scope, version);

-- A copy, laid out to load quickly, of the episodes and vectors whose version is above `since` and at most `upto`.
-- It is derived: any row may be deleted, and one of another `layout` is ignored. `episodes` counts those in it and before it.
CREATE TABLE digests (
    scope BLOB NOT NULL,
    upto INTEGER NOT NULL,
    since INTEGER NOT NULL,
    episodes INTEGER NOT NULL,
    layout TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (scope, upto)
) STRICT;

-- `subject` and `predicate` name the group of assertions that fold together.
CREATE TABLE assertions (
    scope BLOB NOT NULL,
    id TEXT NOT NULL,
    episode TEXT NOT NULL,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (scope, id)
) STRICT;
CREATE INDEX assertions_by_group ON assertions (scope, subject, predicate);
CREATE INDEX assertions_by_episode ON assertions (scope, episode);

-- The fold of one group.
CREATE TABLE facts (
    scope BLOB NOT NULL,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (scope, subject, predicate)
) STRICT;
CREATE INDEX facts_by_version ON facts (scope, version);

-- Work still to do for one episode. A failed job has no `due_at`.
CREATE TABLE jobs (
    scope BLOB NOT NULL,
    kind TEXT NOT NULL,
    seq INTEGER NOT NULL,
    tenant TEXT NOT NULL,
    priority INTEGER NOT NULL,
    version INTEGER NOT NULL,
    queued_at INTEGER NOT NULL,
    due_at INTEGER,
    attempts INTEGER NOT NULL,
    error TEXT,
    PRIMARY KEY (scope, kind, seq)
) STRICT;
CREATE INDEX jobs_in_order ON jobs (scope, kind, priority, seq) WHERE due_at IS NOT NULL;

-- What workers lease: one entity's jobs of one kind. While it is leased, `due_at` is the end of the lease.
CREATE TABLE queues (
    scope BLOB NOT NULL,
    kind TEXT NOT NULL,
    tenant TEXT NOT NULL,
    entity TEXT NOT NULL,
    priority INTEGER NOT NULL,
    due_at INTEGER,
    not_before INTEGER NOT NULL,
    lease INTEGER,
    PRIMARY KEY (scope, kind)
) STRICT;
CREATE INDEX queues_by_due_time ON queues (kind, priority, due_at) WHERE due_at IS NOT NULL;

-- With a `redis_key`, the body is in Redis.
CREATE TABLE paused (
    scope BLOB NOT NULL,
    id TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    redis_key TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (scope, id)
) STRICT;
CREATE INDEX paused_by_expiry ON paused (expires_at);

CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE audit (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    time INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_time ON audit (tenant, time, id);
