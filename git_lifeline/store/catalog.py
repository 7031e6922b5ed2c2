"""Queries on a line's catalog, the SQLite cache of its entries."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime

from git_lifeline.errors import AmbiguousId, InvalidInput, NotApproved, UnknownId
from git_lifeline.model import blob, tombstone
from git_lifeline.model import body as bodies
from git_lifeline.model import record as records
from git_lifeline.model.branch import DETACHED, GUEST
from git_lifeline.model.details import Details, details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.gist import Gist, written_gist
from git_lifeline.model.order import from_micros, to_micros
from git_lifeline.model.record import Record
from git_lifeline.model.row import Row, Thread
from git_lifeline.model.tombstone import Redaction
from git_lifeline.store import facts, linked
from git_lifeline.store.database import Database
from git_lifeline.store.item import Item, name_in

# The column `standing` is the default branch's, and `flipped` lists where this checkout differs.
_IN_FORCE = "(standing != (entries.id IN flipped))"
_AWAY = f"(+waits_in IS '{GUEST}' AND id NOT IN here)"
# A branch's correction of its own entry also counts where that branch is not checked out.
_CORRECTS = """(fix.standing != (fix.id IN flipped)
    OR (fix.pending AND entries.pending AND +fix.branch_key = entries.branch_key AND fix.id NOT IN here))"""
_FIXES = f"""FROM edges CROSS JOIN entries AS fix ON fix.id = child
    WHERE parent = entries.id AND +fix.kind = 'correction' AND {_CORRECTS}"""
_COLUMNS = f"""SELECT id, rank, micros, kind, thread, author, agent, summary, {_IN_FORCE},
    CASE WHEN pending THEN branch_key END, branch, redacted_by NOTNULL, waits_in, {_AWAY},
    CASE WHEN NOT {_IN_FORCE} THEN (SELECT max(fix.amends) {_FIXES}) END"""
_SHOWN = f"+redacted_by ISNULL AND NOT {_AWAY}"
_UNSHARED = """SELECT id FROM entries INDEXED BY waiting WHERE waits_in NOTNULL
    UNION SELECT id FROM entries AS own INDEXED BY on_branch WHERE on_branch NOTNULL AND rank > coalesce((
        SELECT max(rank) FROM entries WHERE on_branch = own.on_branch AND +landed_in NOTNULL), -1 << 62)"""
_SHARED = f"+redacted_by ISNULL AND id NOT IN ({_UNSHARED})"
_OF_KIND = "kind = coalesce(?, kind)"
_NEWEST = "ORDER BY rank DESC, id DESC"
_OLDEST = "ORDER BY rank, id"
_ELSEWHERE = f"""INDEXED BY pending WHERE pending AND +kind = 'decision' AND {_SHOWN} AND id NOT IN flipped
    AND NOT EXISTS (SELECT 1 {_FIXES})"""
_LIVE = """INDEXED BY resumable WHERE live AND +redacted_by ISNULL
    AND NOT (SELECT closed FROM threads WHERE key = thread)"""
_UNDECIDED = f"""FROM records AS proposal WHERE type = 'proposal' AND NOT {_AWAY}
    AND NOT EXISTS (SELECT 1 FROM records WHERE type IN ('approved', 'rejected') AND id = proposal.id)
    AND NOT EXISTS (SELECT 1 FROM entries WHERE id = proposal.id OR dedup_key = proposal.dedup_key)"""
# A decision's earlier versions: what it amends, or the texts that its record had before.
VERSIONS = """WITH RECURSIVE versions (id) AS (
    VALUES (?1) UNION SELECT parent FROM versions CROSS JOIN entries AS fix ON fix.successor = versions.id
    CROSS JOIN edges ON child = fix.id WHERE +fix.revises)"""
_LANDED = "FROM entries INDEXED BY landings CROSS JOIN edges ON child = id WHERE lands AND +standing"
_PAGE = 500


def id_prefix(text: str) -> str:
    """An id as typed or pasted from any of our output, brackets and all."""
    prefix = text.strip().strip("`[]…").lower()
    if not re.fullmatch("[0-9a-f]{4,64}", prefix):
        raise InvalidInput(f"'{text}' is not an id", hint="give at least its first 4 hexadecimal characters")
    return prefix


class Catalog:
    def __init__(
        self,
        db: Database,
        gist_of: Callable[[str], Gist] = lambda _: Gist(),
        branch_name: Callable[[str], str] = lambda _: DETACHED,
    ) -> None:
        """`branch_name` gives the name that a key has in this clone."""
        self.db, self._derived_gist, self._branch_name = db, gist_of, branch_name

    def _gist_of(self, id_: str) -> Gist:
        added = (details.gist for details in self.additions(id_) if details.gist)
        return written_gist(text) if (text := next(added, "")) else self._derived_gist(id_)

    def additions(self, id_: str) -> Iterator[Details]:
        """What notes in force add to a decision or to its earlier versions, newest first."""
        if self.db.one("SELECT 1 FROM additions"):
            query = f"""{VERSIONS} SELECT source FROM versions CROSS JOIN additions ON decision = versions.id
                CROSS JOIN entries ON entries.id = source
                WHERE {_IN_FORCE} ORDER BY +rank DESC, source DESC"""
            yield from (details_of(self.entry(note).body) for note in self.db.column(query, id_))

    def _rows(self, clause: str, *args: object) -> list[Row]:
        return list(self._each(f"{_COLUMNS} FROM entries {clause}", *args))

    def _each(self, query: str, *args: object) -> Iterator[Row]:
        """Rows as they are asked for. Writers wait until the iterator ends or is dropped."""
        for *columns, stands, key, name, is_stub, waits_in, is_away, amended in self.db.sql(query, args):
            branch = key and (name or self._branch_name(key))
            elsewhere = bool(branch) and not stands and not is_stub and amended is None
            state = branch, elsewhere, bool(is_stub), waits_in, bool(is_away), bool(amended)
            yield Row._make((*columns, stands, self._gist_of, *state))

    def _in_force(self, index: str, test: str, order: str, *args: object) -> Iterator[Row]:
        """The rows in force that pass `test`: the default branch's, from `index`, and the flipped."""
        stored = "standing = 1" if index == "by_kind" else "standing"
        return self._each(
            f"{_COLUMNS} FROM entries INDEXED BY {index} WHERE {test} AND {stored} AND id NOT IN flipped"
            f" UNION ALL {_COLUMNS} FROM flipped CROSS JOIN entries USING (id) WHERE {test} AND NOT standing"
            f" {order}",
            *args,
        )

    # Single entries

    def matching(self, prefix: str) -> list[str]:
        query = f"SELECT id FROM entries WHERE id >= ? AND id < ? AND NOT {_AWAY} LIMIT 8"
        return self.db.column(query, prefix, prefix + "g")

    def resolve(self, text: str) -> str:
        matches = self.matching(id_prefix(text)) or self._amending(id_prefix(text))
        if not matches and self.records(records.PROPOSAL, about=id_prefix(text)):
            raise NotApproved(text)
        if len(matches) != 1:
            raise AmbiguousId(text, matches) if matches else UnknownId(text)
        return matches[0]

    def _amending(self, prefix: str) -> list[str]:
        """The latest entry that names such an id as an earlier version, which may never have been shared."""
        query = f"""SELECT id FROM links CROSS JOIN entries USING (id)
            WHERE name >= ? AND name < ? AND how = 'amends' AND NOT {_AWAY} ORDER BY +rank DESC LIMIT 1"""
        return self.db.column(query, prefix, prefix + "g")

    def current(self, text: str) -> Row:
        """The entry that an id names or, if it has been amended, its latest version."""
        row = self.row(self.resolve(text))
        while row.is_amended:
            query = f"SELECT (SELECT fix.successor {_FIXES} AND +fix.amends) FROM entries WHERE id = ?"
            if not (later := self.find(self.db.one(query, row.id))) or later.rank <= row.rank:
                break
            row = later
        return row

    def find(self, id_: str) -> Row | None:
        return next(iter(self._rows("WHERE id = ?", id_)), None)

    def row(self, id_: str) -> Row:
        if row := self.find(id_):
            return row
        raise UnknownId(id_)

    def blob(self, id_: str) -> bytes | None:
        data: bytes | None = self.db.one("SELECT data FROM entries JOIN blobs USING (seq) WHERE id = ?", id_)
        return data

    def entry(self, id_: str) -> Entry:
        if data := self.blob(id_):
            return blob.decode(data)
        if (stone := self.tombstone(id_)) and (lost := tombstone.lost_in(stone)):
            return lost._replace(parents=self.parents(id_)).stub()
        raise UnknownId(id_)

    def parents(self, id_: str) -> list[str]:
        return self.db.column("SELECT parent FROM edges WHERE child = ?", id_)

    def item(self, path: str) -> Item | None:
        """The item that has this path in its ref, or this id or digest."""
        name = name_in(path)
        if data := self.blob(name):
            return Item(blob.decode(data), data)
        data = self.db.one("SELECT data FROM records WHERE digest = ?", name)
        return Item(records.decode(data), data) if data else None

    def items_named(self, query: str, *args: object) -> list[Item]:
        """The items whose ids or digests `query` selects."""
        return list(filter(None, map(self.item, self.db.column(query, *args))))

    def holds(self, id_: str, ts: bytes, with_extras: bool) -> bool:
        """Whether we have this entry with this very time and, if asked, with what is outside its id."""
        data = b"" if self.waits_in(id_) else self.blob(id_) or b""
        return b'"ts": "%s"' % ts in data and (not with_extras or not data.endswith(b"]\n}\n"))

    def waits_in(self, id_: str) -> str | None:
        """Where an entry waits or, if there is none, a proposal with that id."""
        query = """SELECT waits_in FROM (SELECT 0, waits_in FROM entries WHERE id = ?1
            UNION ALL SELECT 1, waits_in FROM records WHERE type = 'proposal' AND id = ?1 ORDER BY 1, 2)"""
        place: str | None = self.db.one(query, id_)
        return place

    def any_waits(self) -> bool:
        query = """SELECT EXISTS (SELECT 1 FROM entries WHERE waits_in NOTNULL)
            OR EXISTS (SELECT 1 FROM records WHERE waits_in NOTNULL)"""
        return bool(self.db.one(query))

    def lacks(self, item: Item, waits_in: str | None = None) -> bool:
        """Whether storing `item`, shared or to wait in that place, would change the line."""
        query, name = "SELECT waits_in, data FROM entries JOIN blobs USING (seq) WHERE id = ?", item.value.id
        if isinstance(item.value, Record):
            query, name = "SELECT waits_in, data FROM records WHERE digest = ?", item.digest
        if not (known := self.db.row(query, name)):
            return not self.is_redacted(item.value)
        if known[0] == waits_in:
            return waits_in != GUEST and item.beats(known[1])
        return waits_in is None or known[0] == GUEST

    def with_dedup_key(self, key: str) -> Row | None:
        clause = "WHERE dedup_key IN (?1, ?2) AND (dedup_key = ?1) = (redacted_by ISNULL) ORDER BY +rank, +id"
        return next(iter(self._rows(clause, key, tombstone.key_hash(key))), None)

    # Many entries

    def count(self, kind: str | None = None, *, standing: bool = False) -> int:
        column = "standing" if standing else "entries"
        stored: int = self.db.one(f"SELECT sum({column}) FROM tally WHERE {_OF_KIND}", kind) or 0
        if standing:
            flips = "SELECT sum(1 - 2 * standing) FROM flipped CROSS JOIN entries USING (id)"
            return stored + (self.db.one(f"{flips} WHERE {_OF_KIND} AND {_SHOWN}", kind) or 0)
        away = f"SELECT count(*) FROM entries WHERE {_OF_KIND} AND waits_in = '{GUEST}' AND id NOT IN here"
        return stored - int(self.db.one(away, kind))

    def count_shared(self) -> int:
        """Less what waits, and the checkpoints of unmerged branches. Views and exports have only these."""
        return int(self.db.one(f"SELECT total(entries) - (SELECT count(*) FROM ({_UNSHARED})) FROM tally"))

    def count_arrived(self) -> int:
        """With those that were since redacted, so that it never falls."""
        guests = "SELECT count(*) FROM entries WHERE waits_in = ?"
        stored = self.db.one(f"SELECT total(entries) - ({guests}) FROM tally", GUEST)
        return int(stored) + self.db.get(facts.DROPPED)

    def kinds(self) -> dict[str, int]:
        return dict(self.db.sql("SELECT kind, entries FROM tally WHERE entries ORDER BY kind"))

    def size(self) -> int:
        """Bytes in all blobs together."""
        return self.db.one("SELECT sum(bytes) FROM tally") or 0

    def newest(self, thread: str | None = None, *, before: datetime | None = None) -> str | None:
        """The last entry that is tied to no branch, and so can be any new entry's parent."""
        where = "rank <= ?" + (" AND thread = ?" if thread else " AND ? IS NULL")
        is_free = "+redacted_by ISNULL AND NOT pending AND +waits_in ISNULL AND +on_branch ISNULL"
        query = f"SELECT id FROM entries WHERE {where} AND {is_free} {_NEWEST} LIMIT 1"
        id_: str | None = self.db.one(query, to_micros(before) if before else 1 << 62, thread)
        return id_

    def history(
        self,
        *,
        kind: str | None = None,
        thread: str | None = None,
        since: datetime | None = None,
        limit: int = -1,
        shared: bool = False,
        bookkeeping: bool = True,
    ) -> list[Row]:
        """Newest first. `bookkeeping` is links, pins, landings, and the versions that were amended."""
        micros = since and to_micros(since)
        # A rank is never before its entry's time, so `rank >=` loses nothing and can use an index.
        tests = {"+kind =": kind, "thread =": thread, "micros >=": micros, "rank >=": micros}
        given = {test: value for test, value in tests.items() if value is not None}
        where = " AND ".join([_SHARED if shared else _SHOWN, *(f"{test} ?" for test in given)])
        if not bookkeeping:
            where += f""" AND NOT (amends OR (clerical AND +kind = 'note' AND +redacts ISNULL))
                AND ({_IN_FORCE} OR NOT EXISTS (SELECT 1 {_FIXES} AND +fix.amends))"""
        return self._rows(f"WHERE {where} {_NEWEST} LIMIT ?", *given.values(), limit)

    def in_force(self, kind: str, limit: int = -1, *, newest_first: bool = False) -> list[Row]:
        order = _NEWEST if newest_first else _OLDEST
        test = f"kind = ?1 AND ({_SHOWN} OR ?1 = 'relation')"  # A relation's stub keeps its edge.
        return list(self._in_force("by_kind", test, f"{order} LIMIT ?2", kind, limit))

    def open_entries(self) -> Iterator[Row]:
        """Those in force, newest first."""
        return self._in_force("by_kind", f"kind = 'open' AND {_SHOWN}", _NEWEST)

    def decisions(self, *, linked: bool, reasoned: bool, newest_first: bool) -> Iterator[Row]:
        """Those in force that do or do not name a path, and do or do not have a body."""
        test = "kind = 'decision' AND linked = ?1 AND reasoned = ?2"
        return self._in_force("decisions", test, _NEWEST if newest_first else _OLDEST, linked, reasoned)

    def ids(self, *, shared: bool = False) -> list[str]:
        return self.db.column(f"SELECT id FROM entries WHERE {_SHARED if shared else _SHOWN} {_OLDEST}")

    def news(self, limit: int) -> list[Row]:
        """The latest entries in force, less checkpoints and those that only pin, link, land or replace."""
        test = "kind != 'checkpoint' AND NOT clerical"
        return list(self._in_force("news", test, f"{_NEWEST} LIMIT ?", limit))

    def blobs(self, *, shared: bool = False) -> Iterator[bytes]:
        """Every blob in order, a query each, so that a slow reader holds up no writer."""
        sequence = self.db.column(
            f"SELECT seq FROM entries WHERE {_SHARED if shared else '+redacted_by ISNULL'} ORDER BY rank, id"
        )
        return (self.db.one("SELECT data FROM blobs WHERE seq = ?", seq) for seq in sequence)

    def entries(self, *, shared: bool = False) -> Iterator[Entry]:
        return map(blob.decode, self.blobs(shared=shared))

    def position(self) -> tuple[str, int]:
        """This catalog's epoch, and how many entries have arrived in it."""
        return self.db.get(facts.EPOCH), self.db.one("SELECT max(seq) FROM entries") or 0

    def arrivals(self, after: int, until: int) -> Iterator[Entry]:
        """The entries at these positions, without the clerical ones."""
        page = """SELECT data FROM blobs CROSS JOIN entries USING (seq)
            WHERE seq > ? AND seq <= ? AND NOT clerical ORDER BY seq"""
        for start in range(after, until, _PAGE):
            yield from map(blob.decode, self.db.column(page, start, min(start + _PAGE, until)))

    def missing_parents(self) -> list[tuple[str, str]]:
        """Child and parent, wherever the parent is not in this line."""
        return self.db.sql(
            "SELECT child, parent FROM edges WHERE parent NOT IN (SELECT id FROM entries)"
            f" AND (SELECT {_SHOWN} FROM entries WHERE id = child)"
        ).fetchall()

    def linked_to(self, names: Sequence[str], each: int = 20) -> set[str]:
        """The latest few entries that were written at each of these commits, or with each path modified."""
        query = """SELECT id FROM links CROSS JOIN entries USING (id)
            WHERE name = ? AND how IN ('commit', 'stamp', 'changed') ORDER BY +rank DESC LIMIT ?"""
        return {id_ for name in names for id_ in self.db.column(query, name, each)}

    def promoted(self) -> set[str]:
        """The ids of the entries that are copies from another line."""
        return set(self.db.column("SELECT id FROM links WHERE name = '' AND how = 'origin'"))

    def children(self, id_: str) -> list[Row]:
        return self._children(id_, f"NOT {_AWAY}")

    def _children(self, id_: str, test: str) -> list[Row]:
        return self._rows(f"JOIN edges ON id = child WHERE parent = ? AND {test} ORDER BY +rank, +id", id_)

    # Corrections, pins and links

    def corrections_of(self, id_: str) -> list[Row]:
        """Those that supersede an entry."""
        query = f"SELECT (SELECT json_group_array(fix.id) {_FIXES}) FROM entries WHERE id = ?"
        ids = self.db.one(query, id_) or "[]"
        return self._rows("WHERE id IN (SELECT value FROM json_each(?)) ORDER BY +rank, +id", ids)

    def successors(self, id_: str) -> list[str]:
        """The entries in force that have taken an entry's place, however many replacements on."""
        return self.db.column(
            f"""WITH RECURSIVE line (id) AS (
                VALUES (?) UNION SELECT successor FROM line CROSS JOIN edges ON parent = line.id
                CROSS JOIN entries ON entries.id = child WHERE {_IN_FORCE} AND +successor IS NOT NULL
            ) SELECT id FROM line CROSS JOIN entries USING (id) WHERE {_IN_FORCE} ORDER BY +rank, +id
            """,
            id_,
        )

    def is_version(self, earlier: str, id_: str) -> bool:
        """Whether `id_` is that entry, or only an amended or imported version of it."""
        return bool(self.db.one(f"{VERSIONS} SELECT 1 FROM versions WHERE id = ?2", id_, earlier))

    def latest_versions(self, id_: str) -> list[str]:
        """Those of its successors that are no change of mind."""
        return [heir for heir in self.successors(id_) if self.is_version(id_, heir)]

    def replacements(self, limit: int) -> Iterator[Row]:
        """The decisions in force among the latest `limit` entries that replaced another, newest first."""
        test = "successor NOTNULL AND NOT amends"
        corrections = self._in_force("replacements", test, f"{_NEWEST} LIMIT ?", limit)
        query = "SELECT successor FROM entries WHERE id = ?"
        rows = (self.find(self.db.one(query, row.id)) for row in corrections)
        latest = (self.current(row.id) if row.is_amended else row for row in rows if row)
        return (row for row in latest if row.kind == "decision" and row.standing)

    def replaced_summaries(self, row: Row) -> list[str]:
        """The summaries of what an entry replaced, looking past earlier versions that have its own."""
        return self.db.column(
            """WITH RECURSIVE earlier (id, summary, rank) AS (
                VALUES (?1, ?2, 0)
                UNION SELECT old.id, iif(correction.amends, ?2, old.summary), old.rank FROM earlier
                CROSS JOIN entries AS correction ON correction.successor = earlier.id
                CROSS JOIN edges ON child = correction.id CROSS JOIN entries AS old ON old.id = parent
                WHERE earlier.summary IN (?2, ?3) AND correction.standing != (correction.id IN flipped)
            ) SELECT summary FROM earlier WHERE summary NOT IN (?2, ?3) GROUP BY 1 ORDER BY max(rank) DESC, 1
            """,
            row.id,
            row.summary,
            tombstone.REDACTED,
        )

    def contested(self) -> dict[str, list[str]]:
        """Each entry that replaced something which others replaced too, with those rivals."""
        forks = self.db.column(
            "SELECT parent FROM forks CROSS JOIN edges ON parent = forks.id"
            f" CROSS JOIN entries ON entries.id = child WHERE +successor IS NOT NULL AND {_IN_FORCE}"
            " GROUP BY parent HAVING count(DISTINCT successor) > 1"
        )
        rivals: dict[str, list[str]] = {}
        for heirs in map(self.successors, forks):
            for heir in heirs if len(heirs) > 1 else ():
                rivals[heir] = sorted({*rivals.get(heir, ()), *heirs} - {heir})
        return rivals

    def pinned(self, limit: int = -1) -> list[Row]:
        pins = f"SELECT pin FROM entries WHERE pin IS NOT NULL AND {_IN_FORCE}"
        return self._rows(
            f"WHERE id IN ({pins}) AND +kind = 'decision' AND {_IN_FORCE} ORDER BY +rank, +id LIMIT ?", limit
        )

    def pins_of(self, id_: str) -> list[Row]:
        return self._rows(f"WHERE pin = ? AND {_IN_FORCE} ORDER BY +rank, +id", id_)

    def paths_of(self, id_: str) -> dict[str, tuple[str, str]]:
        """Each path that a decision is linked to or unlinked from, with how, and the entry that says so."""
        rows = self.db.sql(
            f"SELECT path, how, source FROM governed WHERE decision = ? AND {linked.HERE}", (id_,)
        )
        return {path: (how, source) for path, how, source in rows}

    # Branches

    def pending_elsewhere(self, limit: int = -1) -> list[Row]:
        """The decisions that are in force only on other branches, newest first."""
        return self._rows(f"{_ELSEWHERE} {_NEWEST} LIMIT ?", limit)

    def count_pending_elsewhere(self) -> int:
        return int(self.db.one(f"SELECT count(*) FROM entries {_ELSEWHERE}"))

    def has_branch_entries(self) -> bool:
        return bool(self.db.one("SELECT 1 FROM entries INDEXED BY by_branch WHERE branch_key NOTNULL"))

    def unmerged_branch(self, id_: str) -> str | None:
        """For a checkpoint of an unmerged branch, or what follows one, that branch's key."""
        query = f"SELECT on_branch FROM entries WHERE id = ? AND on_branch NOTNULL AND id IN ({_UNSHARED})"
        key: str | None = self.db.one(query, id_)
        return key

    def is_here(self, id_: str) -> bool:
        """Whether this checkout has a pending entry's branch or its ticket."""
        return bool(self.db.one("SELECT 1 FROM here WHERE id = ?", id_))

    def branch_key(self, id_: str) -> str:
        return self.db.one("SELECT branch_key FROM entries WHERE id = ?", id_) or ""

    def replacing(self, id_: str) -> list[str]:
        """The corrections that name an entry as the successor of what they supersede."""
        return self.db.column("SELECT id FROM entries WHERE successor = ? ORDER BY +id", id_)

    def landings_of(self, id_: str) -> list[Row]:
        """Retracted ones too."""
        return self._children(id_, "lands AND +waits_in ISNULL")

    def landed_in(self, commits: Iterable[str]) -> set[str]:
        query = f"SELECT parent {_LANDED} AND landed_in = ?"
        return {id_ for commit in commits for id_ in self.db.column(query, commit)}

    # Redaction

    def has_tombstones(self) -> bool:
        query = """SELECT EXISTS (SELECT 1 FROM entries WHERE redacts NOTNULL)
            OR EXISTS (SELECT 1 FROM records WHERE type = 'redacted')"""
        return bool(self.db.one(query))

    def redacted(self) -> dict[str, str]:
        """Each stub, with its tombstone."""
        query = "SELECT id, redacted_by FROM entries INDEXED BY stubs WHERE redacted_by NOTNULL"
        return dict(self.db.sql(query))

    def redacted_ids(self) -> list[str]:
        """Of entries and of proposals."""
        return sorted({*self.redacted(), *(record.id for record in self.records(records.REDACTED))})

    def redacted_records(self) -> dict[str, list[str]]:
        """The files that redacted entries were imported from, each with their ids."""
        found: dict[str, list[str]] = {}
        for lost in filter(None, map(tombstone.lost_in, map(self.entry, self.redacted().values()))):
            if lost.record:
                found.setdefault(lost.record, []).append(lost.id)
        return found

    def tombstone(self, id_: str) -> Entry | None:
        """The one that counts, if the entry is redacted."""
        stone = self.db.one("SELECT redacted_by FROM entries WHERE id = ?", id_)
        return self.entry(stone) if stone else None

    def every_tombstone(self) -> list[Item]:
        query = """SELECT id FROM entries WHERE redacts NOTNULL
            UNION ALL SELECT digest FROM records WHERE type = 'redacted'"""
        return self.items_named(query)

    def tombstones_of(self, id_: str) -> list[Entry]:
        return list(map(self.entry, self.db.column("SELECT id FROM entries WHERE redacts = ?", id_)))

    def is_redacted(self, value: Entry | Record) -> bool:
        if isinstance(value, Record):
            return any(self.records(records.REDACTED, about=id_) for id_ in records.texts_in(value))
        return bool(tombstone.choose(self.tombstones_of(value.id), value))

    def redaction_of(self, value: Entry | Record) -> Redaction | None:
        if isinstance(value, Entry) and (stone := self.tombstone(value.id)):
            return Redaction(stone.author, stone.ts, bodies.prose(stone.body))
        ids = records.texts_in(value) if isinstance(value, Record) else [value.id]
        found = (record for id_ in ids for record in self.records(records.REDACTED, about=id_))
        return next((Redaction(record.by, record.ts, record.why) for record in found), None)

    # Threads

    def threads(self, key: str | None = None) -> list[Thread]:
        """Every thread that has entries, most recently active first; or only `key`."""
        rows = self.db.sql(
            "SELECT key, coalesce(opening.summary, key), threads.entries, newest, last.micros, closed"
            " FROM threads CROSS JOIN entries AS last ON last.id = newest"
            f" LEFT JOIN entries AS opening ON opening.id = key WHERE {'key = ?' if key else '? IS NULL'}"
            " ORDER BY last.rank DESC, newest DESC",
            (key,),
        )
        return [Thread._make((*row[:4], from_micros(row[4]), bool(row[5]))) for row in rows]

    def live_checkpoints(self, thread: str | None = None, limit: int = -1) -> list[Row]:
        """Newest first: those of one thread, open or closed, or those of every open thread."""
        if thread:
            clause = f"INDEXED BY live WHERE live AND thread = ? AND {_SHOWN} {_NEWEST} LIMIT ?"
            return self._rows(clause, thread, limit)
        return self._rows(f"{_LIVE} {_NEWEST} LIMIT ?", limit)

    def is_followed(self, checkpoint: str) -> bool:
        """Whether a checkpoint is in force, and a later one follows it."""
        return bool(self.db.one("SELECT standing > live FROM entries WHERE id = ?", checkpoint))

    def count_live_checkpoints(self) -> int:
        return int(self.db.one(f"SELECT count(*) FROM entries {_LIVE}"))

    # Review

    def records(self, *types: str, about: str | None = None, since: datetime | None = None) -> list[Record]:
        """Oldest first. `about` is an id or a prefix of one."""
        query = f"""SELECT data FROM records WHERE type IN ({", ".join("?" * len(types))})
            AND id >= ? AND id < ? AND micros >= coalesce(?, micros) ORDER BY micros, digest"""
        bounds = about or "", f"{about or ''}g", since and to_micros(since)
        return list(map(records.decode, self.db.column(query, *types, *bounds)))

    def count_records(self) -> int:
        """All that have arrived, with any that were since redacted."""
        return int(self.db.one("SELECT count(*) FROM records"))

    def count_imports(self, key: str) -> int:
        return int(self.db.one("SELECT count(*) FROM records WHERE type = 'imported' AND id = ?", key))

    def last_record(self) -> int:
        """Grows with each record that arrives."""
        return self.db.one("SELECT max(rowid) FROM records") or 0

    def record_blobs(self) -> list[bytes]:
        return self.db.column("SELECT data FROM records WHERE data NOTNULL ORDER BY micros, digest")

    def stored_after(self, start: int, *, is_record: bool) -> Iterator[tuple[bytes, str | None]]:
        """The entries after a `position`, or the records after a `last_record`, each with where it waits."""
        source, number = ("records", "rowid") if is_record else ("blobs JOIN entries USING (seq)", "seq")
        query = f"""SELECT data, waits_in FROM {source}
            WHERE {number} > ? AND data NOTNULL AND +waits_in IS NOT '{GUEST}' ORDER BY {number}"""
        return self.db.sql(query, (start,))

    def items(self) -> Iterator[tuple[Item, str | None]]:
        """Every entry and record, with where it waits."""
        for data, place in self.db.sql("SELECT data, waits_in FROM entries JOIN blobs USING (seq)"):
            yield Item(blob.decode(data), data), place
        for data, place in self.db.sql("SELECT data, waits_in FROM records WHERE data NOTNULL"):
            yield Item(records.decode(data), data), place

    def pending(self) -> list[Record]:
        """The proposals that await review, oldest first. Of two with one id, every clone takes the same."""
        proposals: dict[str, Record] = {}
        for record in map(
            records.decode, self.db.column(f"SELECT data {_UNDECIDED} ORDER BY micros, digest")
        ):
            proposals.setdefault(record.id, record)
        return list(proposals.values())

    def unreviewed(self) -> list[Record]:
        """The proposals of this checkout's branch that await review, oldest first."""
        here = set(self.db.column("SELECT id FROM here"))
        return [record for record in self.pending() if record.id in here] if here else []

    def count_pending(self) -> int:
        return int(self.db.one(f"SELECT count(DISTINCT id) {_UNDECIDED}"))

    def proposals_like(self, entries: Sequence[Entry]) -> list[str]:
        """The ids of proposals with this dedup key or, with none, that say the same; decided ones too."""
        key = entries[0].dedup_key
        column = "dedup_key" if key else "wording"
        query = f"SELECT id FROM records WHERE {column} = ? ORDER BY micros, digest"
        return self.db.column(query, key or records.wording(entries))
