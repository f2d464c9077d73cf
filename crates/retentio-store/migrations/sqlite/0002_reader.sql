-- The edition of the reader that has read all of the entity's episodes. 0 is none.
ALTER TABLE entities ADD COLUMN reader INTEGER NOT NULL DEFAULT 0;

-- Each value of `note` now folds in a group of its own. The engine files them again when it opens the store.
INSERT INTO meta (name, value)
SELECT 'regroup', 'note' WHERE EXISTS (SELECT 1 FROM assertions WHERE predicate = 'note');

-- The only agent that may see the episode.
ALTER TABLE episodes ADD COLUMN private_to TEXT;
UPDATE episodes SET private_to = body ->> 'agent' WHERE body ->> 'visibility' = 'private';

-- The agent that paused it.
ALTER TABLE paused ADD COLUMN agent TEXT;
