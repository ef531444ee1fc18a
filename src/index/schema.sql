-- The index is disposable: any change to this file makes every vault build it anew.

-- `scan` is the sum of the files' signatures. `edition` is drawn anew whenever passages change.
-- `encodings` stands for the rules by which the notes were decoded.
CREATE TABLE state (key TEXT PRIMARY KEY, value)
WITHOUT ROWID;

-- Notes and ledgers. A file that is to be read again next time has its signature inverted.
CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    signature INTEGER NOT NULL,
    content INTEGER NOT NULL,
    name TEXT, -- what links call it; null for a ledger
    claims INTEGER NOT NULL DEFAULT 0,
    stamped INTEGER NOT NULL DEFAULT 0,
    dead INTEGER NOT NULL DEFAULT 0,
    whole_hash TEXT, -- of the note as one memory
    kept TEXT, -- the hashes of blocks that stay one claim because a ledger speaks of them
    problem TEXT -- why it was skipped
);
CREATE INDEX file_by_name ON file(name);
CREATE INDEX file_by_signature ON file(signature);
CREATE INDEX file_of_tombstone ON file(id)
WHERE dead;

-- A claim (with its position among the note's claims, and its words) or a piece of context.
CREATE TABLE passage (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    position INTEGER,
    words TEXT,
    since INTEGER, -- when these words were last changed
    dated INTEGER NOT NULL DEFAULT 0, -- whether git said so, rather than the file's time
    text TEXT NOT NULL,
    context TEXT NOT NULL, -- the note's title, and from `context_start` on the claim's own context
    context_start INTEGER, -- in bytes; this and the rest are only for claims
    end_line INTEGER,
    form INTEGER,
    role INTEGER,
    columns TEXT
);
CREATE INDEX passage_by_file ON passage (file);
CREATE INDEX passage_by_words ON passage (words) WHERE words IS NOT NULL;

CREATE VIRTUAL TABLE passage_terms USING fts5 (
    text, context, content = passage, content_rowid = id, tokenize = 'porter doxa', columnsize = 0
);
-- Fewer, larger segments when many notes arrive at once.
INSERT INTO passage_terms (passage_terms, rank) VALUES ('hashsize', 16777216);

-- Each stamp with an id. An id that stands twice has been copied.
CREATE TABLE holder (
    id TEXT NOT NULL,
    file INTEGER NOT NULL,
    position INTEGER NOT NULL, -- -1 for the frontmatter
    intact INTEGER NOT NULL -- whether its words still match
);
CREATE INDEX holder_by_id ON holder (id);
CREATE INDEX holder_by_file ON holder (file);

-- Where each ledger last saw its memory.
CREATE TABLE trace (
    file INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    path TEXT NOT NULL,
    words TEXT NOT NULL,
    occurrence INTEGER NOT NULL,
    dead INTEGER NOT NULL
);
CREATE INDEX trace_by_id ON trace (id);
CREATE INDEX trace_by_words ON trace (words);
CREATE INDEX trace_by_path ON trace (path);
CREATE INDEX trace_of_whole_note ON trace (path) WHERE occurrence < 0;

CREATE TABLE link (file INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE INDEX link_by_name ON link (name);

-- A page holds the notes whose first passages have neighbouring ids: a struct stored_note for each,
-- and a struct outline_entry for each of their passages.
CREATE TABLE outline (page INTEGER PRIMARY KEY, notes BLOB NOT NULL, entries BLOB NOT NULL);
-- The keys of their vectors, apart, since a search by keyword has no use for them.
CREATE TABLE outline_keys (page INTEGER PRIMARY KEY, keys BLOB NOT NULL);

-- What each ledger means for other memories: see outcomes.h.
CREATE TABLE outcome (file INTEGER PRIMARY KEY, id TEXT NOT NULL, voices TEXT NOT NULL);
CREATE INDEX outcome_by_voices ON outcome (voices);
CREATE TABLE citation (file INTEGER, target TEXT, id TEXT NOT NULL, PRIMARY KEY (file, target)) WITHOUT ROWID;
CREATE INDEX citation_by_target ON citation (target);
