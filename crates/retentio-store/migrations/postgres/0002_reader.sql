-- ../sqlite/0002_reader.sql explains these.

ALTER TABLE entities ADD COLUMN reader bigint NOT NULL DEFAULT 0;

INSERT INTO meta (name, value)
SELECT 'regroup', 'note' WHERE EXISTS (SELECT 1 FROM assertions WHERE predicate = 'note');

ALTER TABLE episodes ADD COLUMN private_to text COLLATE "C";
UPDATE episodes SET private_to = body::json ->> 'agent' WHERE body::json ->> 'visibility' = 'private';

ALTER TABLE paused ADD COLUMN agent text COLLATE "C";
