-- The edition of the reader that has read all of the entity's episodes. 0 is none.
ALTER TABLE entities ADD COLUMN reader INTEGER NOT NULL DEFAULT 0;

-- Facts have new fields and groups. The engine folds and indexes them again when it opens the store.
INSERT INTO meta (name, value)
SELECT 'regroup', '' WHERE EXISTS (SELECT 1 FROM assertions);

-- The only agent that may see the episode.
ALTER TABLE episodes ADD COLUMN private_to TEXT;
UPDATE episodes SET private_to = body ->> 'agent' WHERE body ->> 'visibility' = 'private';

-- The agent that paused it.
ALTER TABLE paused ADD COLUMN agent TEXT;

-- Finds facts across a tenant, in the order of their dates. It is derived from `facts`, whose key `subject` and
-- `predicate` are. A fact has a row for each `term` that finds it. `agent` is empty unless the row is of an agent's own view.
CREATE TABLE fact_terms (
    scope BLOB NOT NULL,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    fact TEXT NOT NULL,
    agent TEXT NOT NULL,
    term TEXT NOT NULL,
    tenant TEXT NOT NULL,
    entity TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (scope, subject, predicate, fact, agent, term)
) STRICT, WITHOUT ROWID;
CREATE INDEX fact_terms_in_order ON fact_terms (tenant, term, time, entity, fact);
