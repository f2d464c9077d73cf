-- ../sqlite/0002_reader.sql explains these.

ALTER TABLE entities ADD COLUMN reader bigint NOT NULL DEFAULT 0;

INSERT INTO meta (name, value)
SELECT 'regroup', '' WHERE EXISTS (SELECT 1 FROM assertions);

ALTER TABLE episodes ADD COLUMN private_to text COLLATE "C";
UPDATE episodes SET private_to = body::json ->> 'agent' WHERE body::json ->> 'visibility' = 'private';

ALTER TABLE paused ADD COLUMN agent text COLLATE "C";

CREATE TABLE fact_terms (
    scope bytea NOT NULL,
    subject text COLLATE "C" NOT NULL,
    predicate text COLLATE "C" NOT NULL,
    fact text COLLATE "C" NOT NULL,
    agent text COLLATE "C" NOT NULL,
    term text COLLATE "C" NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    entity text COLLATE "C" NOT NULL,
    time bigint NOT NULL,
    PRIMARY KEY (scope, subject, predicate, fact, agent, term)
);
CREATE INDEX fact_terms_in_order ON fact_terms (tenant, term, time, entity, fact);
