-- The edition of the reader that has read all of the entity's episodes. 0 is none.
ALTER TABLE entities ADD COLUMN reader INTEGER NOT NULL DEFAULT 0;

-- Each value of `note` now folds in a group of its own. The engine files them again when it opens the store.
INSERT INTO meta (name, value)
SELECT 'regroup', 'note' WHERE EXISTS (SELECT 1 FROM assertions WHERE predicate = 'note');
