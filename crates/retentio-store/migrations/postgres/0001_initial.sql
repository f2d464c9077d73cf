-- The tables of ../sqlite/0001_initial.sql, which explains them. Text is ordered by its bytes, as it is there.
-- `vectors.sketch` and its indexes are extra: they serve search across a tenant's entities.

CREATE TABLE meta (
    name text COLLATE "C" PRIMARY KEY,
    value text COLLATE "C" NOT NULL
);

CREATE TABLE entities (
    scope bytea PRIMARY KEY,
    tenant text COLLATE "C" NOT NULL,
    entity text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    history bytea NOT NULL,
    last_seq bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    body text COLLATE "C" NOT NULL
);
CREATE INDEX entities_by_tenant ON entities (tenant, entity);

CREATE TABLE episodes (
    scope bytea NOT NULL,
    seq bigint NOT NULL,
    id text COLLATE "C" NOT NULL,
    external_id text COLLATE "C",
    session text COLLATE "C",
    time bigint NOT NULL,
    expires_at bigint,
    hidden bigint NOT NULL,
    quarantined bigint NOT NULL,
    version bigint NOT NULL,
    body text COLLATE "C" NOT NULL,
    PRIMARY KEY (scope, seq)
);
CREATE UNIQUE INDEX episodes_by_id ON episodes (scope, id);
CREATE INDEX episodes_by_external_id ON episodes (scope, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX episodes_by_session ON episodes (scope, session, time, seq);
CREATE INDEX episodes_by_version ON episodes (scope, version);
CREATE INDEX episodes_by_expiry ON episodes (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE erased (
    scope bytea NOT NULL,
    hash bytea NOT NULL,
    PRIMARY KEY (scope, hash)
);

CREATE TABLE vectors (
    scope bytea NOT NULL,
    seq bigint NOT NULL,
    hash bytea NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    model text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    vector bytea NOT NULL,
    sketch halfvec(384) NOT NULL,
    PRIMARY KEY (scope, seq, hash)
);
CREATE INDEX vectors_by_hash ON vectors (scope, hash);
CREATE INDEX vectors_by_version ON vectors (scope, version);
CREATE INDEX vectors_by_tenant ON vectors (tenant, model);
CREATE INDEX vectors_by_sketch ON vectors USING hnsw (sketch halfvec_ip_ops);

CREATE TABLE digests (
    scope bytea NOT NULL,
    upto bigint NOT NULL,
    since bigint NOT NULL,
    episodes bigint NOT NULL,
    layout text COLLATE "C" NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (scope, upto)
);
-- Undoing compression would take longer than reading the rest.
ALTER TABLE digests ALTER COLUMN body SET STORAGE EXTERNAL;

CREATE TABLE assertions (
    scope bytea NOT NULL,
    id text COLLATE "C" NOT NULL,
    episode text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    predicate text COLLATE "C" NOT NULL,
    body text COLLATE "C" NOT NULL,
    PRIMARY KEY (scope, id)
);
CREATE INDEX assertions_by_group ON assertions (scope, subject, predicate);
CREATE INDEX assertions_by_episode ON assertions (scope, episode);

CREATE TABLE facts (
    scope bytea NOT NULL,
    subject text COLLATE "C" NOT NULL,
    predicate text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    body text COLLATE "C" NOT NULL,
    PRIMARY KEY (scope, subject, predicate)
);
CREATE INDEX facts_by_version ON facts (scope, version);

CREATE TABLE jobs (
    scope bytea NOT NULL,
    kind text COLLATE "C" NOT NULL,
    seq bigint NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    priority bigint NOT NULL,
    version bigint NOT NULL,
    queued_at bigint NOT NULL,
    due_at bigint,
    attempts bigint NOT NULL,
    error text COLLATE "C",
    PRIMARY KEY (scope, kind, seq)
);
CREATE INDEX jobs_in_order ON jobs (scope, kind, priority, seq) WHERE due_at IS NOT NULL;

CREATE TABLE queues (
    scope bytea NOT NULL,
    kind text COLLATE "C" NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    entity text COLLATE "C" NOT NULL,
    priority bigint NOT NULL,
    due_at bigint,
    not_before bigint NOT NULL,
    lease bigint,
    PRIMARY KEY (scope, kind)
);
CREATE INDEX queues_by_due_time ON queues (kind, priority, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE paused (
    scope bytea NOT NULL,
    id text COLLATE "C" NOT NULL,
    expires_at bigint NOT NULL,
    redis_key text COLLATE "C",
    body text COLLATE "C" NOT NULL,
    PRIMARY KEY (scope, id)
);
CREATE INDEX paused_by_expiry ON paused (expires_at);

CREATE TABLE api_keys (
    id text COLLATE "C" PRIMARY KEY,
    tenant text COLLATE "C" NOT NULL,
    hash bytea NOT NULL UNIQUE,
    body text COLLATE "C" NOT NULL
);

CREATE TABLE audit (
    id text COLLATE "C" PRIMARY KEY,
    tenant text COLLATE "C" NOT NULL,
    time bigint NOT NULL,
    body text COLLATE "C" NOT NULL
);
CREATE INDEX audit_by_time ON audit (tenant, time, id);
