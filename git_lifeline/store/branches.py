"""The catalog's index of push records: which branch had which commits, and which thread."""

import json
from collections.abc import Iterable

from git_lifeline.model import record as records
from git_lifeline.model.branch import BranchState, branch_thread
from git_lifeline.model.record import Record
from git_lifeline.store.database import Database


def add(db: Database, key: str, micros: int, state: BranchState) -> None:
    db.sql(
        "INSERT INTO branches VALUES (?1, ?2, ?3)"
        " ON CONFLICT (thread, key) DO UPDATE SET micros = min(micros, ?3)",
        (branch_thread(state.name), key, micros),
    )
    names = [(patch.commit, True) for patch in state.commits]
    names += [(patch.commit, False) for patch in state.below]
    names += [(patch.id, False) for patch in (*state.commits, *state.below, *state.diffs) if patch.id]
    db.sql_many("INSERT OR IGNORE INTO recorded VALUES (?, ?, ?)", ((name, own, key) for name, own in names))


def are_in_use(db: Database) -> bool:
    query = "SELECT EXISTS (SELECT 1 FROM branches) OR EXISTS (SELECT 1 FROM entries WHERE pending)"
    return bool(db.one(query))


def history_of(db: Database, key: str) -> list[tuple[Record, BranchState]]:
    """A branch's push records, oldest first."""
    query = "SELECT data FROM records WHERE type = 'push' AND id = ? ORDER BY micros, digest"
    return [(one, one.branch) for one in map(records.decode, db.column(query, key)) if one.branch]


def owning(db: Database, commits: Iterable[str]) -> set[str]:
    """The keys of the branches that recorded any of `commits` as their own."""
    return _keys(db, commits, "own")


def sharing(db: Database, names: Iterable[str]) -> set[str]:
    """The keys of the branches that had any of these commits or patch ids, as their own or below them."""
    return _keys(db, names, "1")


def _keys(db: Database, names: Iterable[str], test: str) -> set[str]:
    query = f"SELECT recorded.key FROM json_each(?) CROSS JOIN recorded ON name = value WHERE {test}"
    return set(db.column(query, json.dumps(list(names))))


def key_of_thread(db: Database, thread: str, micros: int = 1 << 62) -> str | None:
    """Of the branches that have had this thread's name, the last to take it by that time."""
    query = "SELECT key FROM branches WHERE thread = ? AND micros <= ? ORDER BY micros DESC, key"
    key: str | None = db.one(query, thread, micros)
    return key


def open_threads(db: Database) -> list[str]:
    """Those that are named after a branch."""
    return db.column(
        "SELECT DISTINCT thread FROM branches JOIN threads ON threads.key = thread WHERE NOT closed"
    )
