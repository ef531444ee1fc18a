-- Claims filed under their blocking keys. Made on first use, and anew whenever the rules change.

DROP TABLE IF EXISTS unfiled;
DROP TABLE IF EXISTS filed;
DROP TABLE IF EXISTS block;
DROP TABLE IF EXISTS disturbed;
DROP TABLE IF EXISTS clash;

-- The notes that have changed since they were filed, or whose ledgers have.
CREATE TABLE unfiled (path TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO unfiled SELECT path FROM file WHERE name NOT NULL;

CREATE TRIGGER IF NOT EXISTS unfile_changed AFTER UPDATE OF content ON file
WHEN new.name NOT NULL AND new.content != old.content
BEGIN INSERT OR IGNORE INTO unfiled VALUES (new.path); END;
CREATE TRIGGER IF NOT EXISTS unfile_removed AFTER DELETE ON file WHEN old.name NOT NULL
BEGIN INSERT OR IGNORE INTO unfiled VALUES (old.path); END;
CREATE TRIGGER IF NOT EXISTS unfile_traced AFTER INSERT ON trace
BEGIN INSERT OR IGNORE INTO unfiled VALUES (new.path); END;
CREATE TRIGGER IF NOT EXISTS unfile_untraced AFTER DELETE ON trace
BEGIN INSERT OR IGNORE INTO unfiled VALUES (old.path); END;

CREATE TABLE filed (
    id INTEGER PRIMARY KEY, -- a hash of all that the rules read, so the same after a rebuild
    path TEXT NOT NULL,
    position INTEGER NOT NULL,
    sentence TEXT NOT NULL, -- as JSON
    compared INTEGER NOT NULL DEFAULT 0,
    keys BLOB NOT NULL,
    linked INTEGER NOT NULL
);
CREATE INDEX filed_if_linked ON filed (linked) WHERE linked;
CREATE INDEX filed_by_path ON filed (path);
CREATE INDEX filed_by_compared ON filed (compared);

CREATE TABLE block (key INTEGER, claim INTEGER, PRIMARY KEY (key, claim)) WITHOUT ROWID;
-- The keys that have lost a claim since their claims were compared.
CREATE TABLE disturbed (key INTEGER PRIMARY KEY);

-- What comparing each key's claims found. A pair may stand under several keys.
CREATE TABLE clash (
    key INTEGER,
    a INTEGER,
    b INTEGER,
    level INTEGER NOT NULL,
    rule TEXT NOT NULL,
    about TEXT,
    PRIMARY KEY (key, a, b)
) WITHOUT ROWID;

-- What judges made of pairs of claims. These two tables depend on no rule, so they stay.
CREATE TABLE IF NOT EXISTS judged_pair (
    a TEXT, -- the lesser of the two claims' keys
    b TEXT,
    path_a TEXT NOT NULL,
    path_b TEXT NOT NULL,
    model TEXT NOT NULL,
    conflict INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (a, b)
) WITHOUT ROWID;
-- The groups that a judge has read, and the claims all of whose groups have been read.
CREATE TABLE IF NOT EXISTS judged (key TEXT PRIMARY KEY) WITHOUT ROWID;
