"""The catalog's SQLite file. It is only a cache, and is rebuilt if anything else touches it."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from git_lifeline import caches
from git_lifeline.store import facts
from git_lifeline.store.facts import Fact, T

_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY,  -- order of arrival in this catalog
    id TEXT UNIQUE, rank INT, micros INT, kind TEXT, thread TEXT, author TEXT, agent TEXT,
    summary TEXT,
    reasoned INT,             -- a decision whose body says something
    linked INT DEFAULT 0,     -- a decision that governs a path by name
    standing INT DEFAULT 1,   -- in force on the default branch
    live INT,                 -- a checkpoint in force that no other follows
    closes INT,               -- a note that closes its thread
    clerical INT,             -- it only pins, links, lands or marks the replacement of another entry
    pin TEXT, successor TEXT, dedup_key TEXT,
    branch_key TEXT, branch TEXT,
    pending INT,              -- it has a key, and no landing in force
    waits_in TEXT,            -- until it is shared: a branch's key, 'unsent' or 'guest'
    on_branch TEXT,           -- the key of a checkpoint's branch
    amends INT,               -- a correction that retires an amended version
    revises INT,              -- that, or one that retires a record's earlier version
    lands INT, landed_in TEXT,
    redacts TEXT,             -- it is the tombstone of that entry
    redacted_by TEXT          -- it is a stub, with no blob, and that tombstone describes it
);
CREATE TABLE blobs (seq INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE edges (child TEXT, parent TEXT, PRIMARY KEY (child, parent)) WITHOUT ROWID;
CREATE TABLE links (name TEXT, how TEXT, id TEXT, PRIMARY KEY (name, how, id)) WITHOUT ROWID;
CREATE TABLE claims (        -- what each entry says of a decision's paths
    decision TEXT, source TEXT, path TEXT, how TEXT, PRIMARY KEY (decision, source, path)
) WITHOUT ROWID;
CREATE TABLE governed (      -- the claims on a decision and on what it replaced; linked.py says which counts
    decision TEXT, source TEXT, path TEXT, how TEXT, own INT, turn INT, PRIMARY KEY (path, decision, turn)
) WITHOUT ROWID;
CREATE TABLE additions (     -- the notes that add details to a decision
    decision TEXT, source TEXT, PRIMARY KEY (decision, source)
) WITHOUT ROWID;
CREATE TABLE forks (id TEXT PRIMARY KEY) WITHOUT ROWID;  -- entries that were ever corrected in two ways
CREATE TABLE threads (key TEXT PRIMARY KEY, entries INT, newest TEXT, closed INT);
CREATE TABLE tally (kind TEXT PRIMARY KEY, entries INT, standing INT, bytes INT);
CREATE TABLE records (
    digest TEXT PRIMARY KEY, type TEXT, id TEXT, micros INT, dedup_key TEXT, wording TEXT, data BLOB,
    waits_in TEXT
);
CREATE INDEX pending ON entries (branch_key) WHERE pending;
CREATE INDEX by_branch ON entries (branch_key) WHERE branch_key IS NOT NULL;
CREATE INDEX waiting ON entries (waits_in) WHERE waits_in IS NOT NULL;
CREATE INDEX on_branch ON entries (on_branch, rank, landed_in, id) WHERE on_branch IS NOT NULL;
CREATE INDEX waiting_records ON records (waits_in) WHERE waits_in IS NOT NULL;
CREATE INDEX landings ON entries (landed_in) WHERE landed_in IS NOT NULL;
CREATE INDEX tombstones ON entries (redacts) WHERE redacts IS NOT NULL;
CREATE INDEX stubs ON entries (id) WHERE redacted_by IS NOT NULL;
CREATE INDEX in_order ON entries (rank, id);
CREATE INDEX by_kind ON entries (kind, standing, rank);
CREATE INDEX decisions ON entries (linked, reasoned, rank) WHERE kind = 'decision' AND standing;
CREATE INDEX replacements ON entries (rank) WHERE successor IS NOT NULL AND standing;
CREATE INDEX by_thread ON entries (thread, rank);
CREATE INDEX news ON entries (rank) WHERE standing AND kind != 'checkpoint' AND NOT clerical;
CREATE INDEX amendments ON links (id) WHERE how = 'amends';
CREATE INDEX claimed_by ON claims (source);
CREATE INDEX globs ON governed (path) WHERE path GLOB '*[*?[]*';
CREATE INDEX path_globs ON links (name) WHERE how = 'path' AND name GLOB '*[*?[]*';
CREATE INDEX governing ON governed (decision);
CREATE INDEX live ON entries (thread) WHERE live;
CREATE INDEX resumable ON entries (rank, id, thread, live, redacted_by) WHERE live;
CREATE INDEX pins ON entries (pin) WHERE pin IS NOT NULL;
CREATE INDEX successors ON entries (successor) WHERE successor IS NOT NULL;
CREATE INDEX dedup_keys ON entries (dedup_key) WHERE dedup_key IS NOT NULL;
CREATE INDEX children ON edges (parent);
CREATE INDEX wordings ON records (wording) WHERE wording IS NOT NULL;
CREATE INDEX proposed_keys ON records (dedup_key) WHERE dedup_key IS NOT NULL;
CREATE INDEX records_by_type ON records (type, id);
"""


def uri_of(path: Path) -> str:
    # SQLite takes no host, so a Windows network path keeps its own two slashes.
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file:", "file://", 1)


def _connect(target: str) -> sqlite3.Connection:
    connection = sqlite3.connect(target, uri=True, timeout=600, isolation_level=None)
    # No journal file is needed: a writer that dies leaves the catalog unsealed, and it is rebuilt.
    connection.execute("PRAGMA journal_mode = MEMORY")
    # Work trees share the file, so where this one differs is the connection's own.
    for table in ("here", "flipped"):
        connection.execute(f"CREATE TEMP TABLE {table} (id TEXT PRIMARY KEY) WITHOUT ROWID")
    return connection


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.sql = connection.execute
        self.sql_many = connection.executemany
        self.connection = connection
        self._path = path

    @classmethod
    def open(cls, path: Path) -> "Database | None":
        """The catalog at `path`, if it is whole."""
        with suppress(sqlite3.DatabaseError, OSError):
            if caches.is_sealed(path):
                database = cls(_connect(f"{uri_of(path)}?mode=rw"), path)
                if database.get(facts.EPOCH):
                    return database
        return None

    @classmethod
    def create(cls, path: Path | None) -> "Database":
        """An empty catalog, in memory if there is no `path`."""
        if path:
            path.unlink(missing_ok=True)
        database = cls(_connect(uri_of(path) if path else ":memory:"), path)
        database.connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        with database.transaction():
            database.renew_epoch()
        return database

    def in_memory(self) -> "Database":
        copy = _connect(":memory:")
        with closing(self.connection):
            self.connection.backup(copy)
        database = Database(copy, None)
        database.renew_epoch()  # What arrives in the copy is not in the original.
        return database

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.sql("PRAGMA cache_size = -32768")
        with self.connection:
            self.sql("BEGIN IMMEDIATE")
            yield
        if self._path:
            caches.seal(self._path)

    def renew_epoch(self) -> None:
        self.set(facts.EPOCH, os.urandom(8).hex())

    def vacuum(self) -> None:
        """Leave no trace of deleted rows in the file."""
        self.sql("VACUUM")
        self.renew_epoch()  # The records' row numbers may have changed.
        if self._path:
            caches.seal(self._path)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several queries see one state. Writers wait meanwhile, so keep it short."""
        self.sql("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self.sql("RELEASE snapshot")

    def row(self, query: str, *args: object) -> Any:
        """The first row, or None."""
        return self.sql(query, args).fetchone()

    def one(self, query: str, *args: object) -> Any:
        """The first column of the first row, or None."""
        row = self.row(query, *args)
        return row[0] if row else None

    def column(self, query: str, *args: object) -> list[Any]:
        return [row[0] for row in self.sql(query, args)]

    def get(self, fact: Fact[T]) -> T:
        stored = self.one("SELECT value FROM facts WHERE name = ?", fact.name)
        value: T = json.loads(stored or json.dumps(fact.default))
        return value

    def set(self, fact: Fact[T], value: T) -> None:
        self.sql("REPLACE INTO facts VALUES (?, ?)", (fact.name, json.dumps(value)))
