CREATE TABLE meta (
	changes INTEGER NOT NULL, -- counts writes, so that a writer notices those of others
	unscrubbed INTEGER NOT NULL, -- 1 while forgotten text may still be on disk
	unmerged INTEGER NOT NULL -- 1 while the index holds tokens of forgotten text
);
INSERT INTO meta VALUES (0, 0, 0);

CREATE TABLE apps (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL,
	app_id TEXT NOT NULL
);

CREATE TABLE places (
	id INTEGER PRIMARY KEY,
	hash INTEGER NOT NULL,
	app INTEGER NOT NULL,
	title TEXT NOT NULL,
	url TEXT NOT NULL
);
CREATE INDEX places_by_hash ON places (hash);

CREATE TABLE entries (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	place INTEGER NOT NULL,
	start INTEGER NOT NULL,
	stop INTEGER NOT NULL,
	runs BLOB NOT NULL
);
CREATE INDEX entries_by_place ON entries (place);

-- A block is the entries from id to final.
CREATE TABLE blocks (
	id INTEGER PRIMARY KEY,
	final INTEGER NOT NULL,
	start INTEGER NOT NULL,
	stop INTEGER NOT NULL,
	sealed INTEGER NOT NULL
);
CREATE INDEX blocks_by_time ON blocks (stop, start, final);

-- The pieces that a block brought. They outlive it while later entries use them.
CREATE TABLE texts (
	block INTEGER PRIMARY KEY,
	pieces BLOB NOT NULL
);

-- Texts that may hold pieces which no entry uses any more.
CREATE TABLE unswept (block INTEGER PRIMARY KEY);

-- These two have one row for each sealed block.
CREATE TABLE sieves (
	block INTEGER PRIMARY KEY,
	bits BLOB NOT NULL
);
CREATE VIRTUAL TABLE grams USING fts5 (tokens, content='', detail=none, columnsize=0, tokenize=ascii);
