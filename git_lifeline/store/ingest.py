"""Bringing the catalog up to date with new items, at a cost that follows their number, not the ledger's.

The result is what model/order.py gives for the whole set, whatever the order of arrival.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from git_lifeline.gaps import Gaps
from git_lifeline.model import adr, blob, links, order
from git_lifeline.model import body as bodies
from git_lifeline.model.bookkeeping import is_bookkeeping
from git_lifeline.model.branch import GUEST, UNSENT, is_landing, pending_of
from git_lifeline.model.details import details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.gist import prose_of
from git_lifeline.model.origin import origins
from git_lifeline.model.record import Record, wording
from git_lifeline.model.tombstone import claims_to_redact, lost_in
from git_lifeline.store import facts, governed, standing
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.database import Database
from git_lifeline.store.item import Item

_COLUMNS = """seq id rank micros kind thread author agent summary reasoned live closes clerical pin successor
    dedup_key branch_key branch pending waits_in on_branch amends revises lands landed_in redacts
    redacted_by""".split()  # noqa: SIM905
_INSERT = f"INSERT INTO entries ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"
_INSERT_RECORD = """INSERT OR IGNORE INTO records
    VALUES (:digest, :type, :id, :micros, :dedup_key, :wording, :data, :waits_in)"""
_TALLY = """INSERT INTO tally VALUES (:kind, :entries, :standing, :bytes) ON CONFLICT (kind) DO UPDATE
    SET entries = entries + :entries, standing = standing + :standing, bytes = bytes + :bytes"""
_PARENTS = "SELECT id, rank FROM edges JOIN entries ON id = parent WHERE child = ?"
_LINK = "INSERT OR IGNORE INTO links VALUES (?, ?, ?)"
_UNLINK = "DELETE FROM links WHERE (name, how, id) = (?, ?, ?)"
_FORK = """INSERT OR IGNORE INTO forks SELECT ?1 WHERE (
    SELECT count(DISTINCT coalesce(successor, '')) FROM edges CROSS JOIN entries ON id = child
    WHERE parent = ?1 AND +kind = 'correction'
) > 1"""
_CHILDREN = "SELECT rank, id FROM edges JOIN entries ON id = child WHERE parent = ?"
_NEWEST = f"""SELECT id, closes AND standing FROM entries
    WHERE thread = ? AND +redacts ISNULL AND +waits_in IS NOT '{GUEST}' ORDER BY rank DESC, id DESC LIMIT 1"""
_IS_ANSWERED = "SELECT 1 FROM entries WHERE id = ? AND kind = 'open' AND NOT standing"
_THREAD = """INSERT INTO threads VALUES (:key, :added, :newest, :closed) ON CONFLICT (key) DO UPDATE
    SET entries = entries + :added, newest = :newest, closed = :closed"""
_UPDATE_PENDING = """UPDATE entries SET pending = NOT EXISTS (
    SELECT 1 FROM edges CROSS JOIN entries ON id = child WHERE parent = ?1 AND lands AND +standing
) WHERE id = ?1 AND +branch_key IS NOT NULL"""


class _Arrival(NamedTuple):
    entry: Entry
    thread: str
    data: bytes = b""
    waits_in: str | None = None
    redacted_by: str | None = None
    """For a stub, which has no data, its tombstone."""


def ingest(db: Database, items: Iterable[Item], gaps: Gaps, waiting: Mapping[str, str] = {}) -> list[Item]:
    """Add `items`, and return what tombstones take out. One whose id is known takes its twin's place.

    `waiting` says where those wait that are not shared, by their paths.
    """
    catalog, arrivals, added_records = Catalog(db), dict[str, _Arrival](), list[Item]()
    for item in items:
        value, waits_in = item.value, waiting.get(item.path)
        if isinstance(value, Entry):
            arrivals[value.id] = _Arrival(value, value.thread, item.data, waits_in)
        else:
            _add_record(db, value, item, waits_in)
            added_records.append(item)
    if not (catalog.has_tombstones() or any(claims_to_redact(one.entry) for one in arrivals.values())):
        if arrivals:
            _add_entries(db, gaps, arrivals)
        return []
    from git_lifeline.store import stubs

    db.sql("PRAGMA secure_delete = ON")
    changes = stubs.changes(catalog, {id_: Item(one.entry, one.data) for id_, one in arrivals.items()})
    for item in changes.dropped:
        arrivals.pop(item.value.id, None)
    for id_, stub in changes.stubs.items():
        arrivals[id_] = _Arrival(stub.entry, stub.entry.thread, redacted_by=stub.tombstone)
    _add_entries(db, gaps, arrivals, changes.stale)
    if changes.dropped:
        db.set(facts.DROPPED, db.get(facts.DROPPED) + len(changes.dropped))
    if changes.stale:
        db.renew_epoch()  # The search index can only grow.
        _note_revision(db)
    return changes.dropped + stubs.drop_records(catalog, added_records)


def _add_record(db: Database, record: Record, item: Item, waits_in: str | None) -> None:
    if db.one("SELECT waits_in FROM records WHERE digest = ?", item.digest):
        db.sql("UPDATE records SET waits_in = ? WHERE digest = ?", (waits_in, item.digest))
        _note_revision(db)
    row = {
        "digest": item.digest,
        "type": record.type,
        "id": record.id,
        "micros": order.to_micros(record.ts),
        "dedup_key": record.entries[0].dedup_key if record.entries else None,
        "wording": wording(record.entries) if record.entries else None,
    }
    db.sql(_INSERT_RECORD, row | {"data": item.data, "waits_in": waits_in})


def _add_entries(db: Database, gaps: Gaps, batch: dict[str, _Arrival], stale: Collection[str] = ()) -> None:
    """The `stale` rows make way for new ones."""
    last: int = db.one("SELECT max(seq) FROM entries") or 0
    were_guests = set(db.column("SELECT id FROM entries WHERE waits_in = ?", GUEST))
    removed = [_remove(db, gaps, id_) for id_ in stale]
    twins = {id_ for id_ in batch if last and db.one("SELECT 1 FROM entries WHERE id = ?", id_)}
    new = {id_: one for id_, one in batch.items() if id_ not in twins}
    # Children that came before their parent, and twins, are all that can move what is already here.
    orphans = [row for id_ in new if last for row in db.sql(_CHILDREN, (id_,))]
    _insert(db, gaps, new, last)
    moved = _rerank(db, orphans + [_swap_twin(db, gaps, batch[id_]) for id_ in twins])

    doubtful = {id_ for id_ in twins if _move(db, batch[id_])}
    doubtful.update(parent for old in removed for parent in old.parents)
    for id_, one in new.items():
        doubtful.update(one.entry.parents if is_landing(one.entry) else (), one.entry.supersedes)
        if orphans or one.waits_in or one.redacted_by or pending_of(one.entry):
            doubtful.add(id_)
    flipped = _update_in_force(db, doubtful)

    grown = {one.thread for one in new.values() if one.entry.kind == "checkpoint"}
    reset = {thread for _, kind, thread in flipped if kind == "checkpoint"} | {old.thread for old in removed}
    _follow_checkpoints(db, grown, reset, everywhere=bool(orphans or removed))

    joined = [one for one in new.values() if not lost_in(one.entry)]
    joined += (batch[id_] for id_ in twins & were_guests)
    added = Counter(one.thread for one in joined if one.waits_in != GUEST)
    added.subtract(old.thread for old in removed if old.id not in were_guests)
    touched = {thread for _, _, thread in flipped} | {id_ for id_, kind, _ in flipped if kind == "open"}
    touched.update(moved.values(), stale, (id_ for id_, one in new.items() if one.entry.kind == "open"))
    _update_threads(db, added, touched)

    governed.add_claims(db, {id_: _claims(one.entry, gaps) for id_, one in batch.items()})
    bore_on = (claim.decision for old in removed for claim in _claims(old, gaps))
    heirs = filter(None, (bodies.fields(old.body).get("replaced-by") for old in removed))
    governed.update(db, {*batch, *moved, *(id_ for id_, _, _ in flipped), *bore_on, *heirs})


def _tally(db: Database, kind: str, entries: int = 0, in_force: int = 0, size: int = 0) -> None:
    db.sql(_TALLY, {"kind": kind, "entries": entries, "standing": in_force, "bytes": size})


def _branch_key(entry: Entry, waits_in: str | None) -> str | None:
    """An imported entry has no field to name its branch, so it is pending only while it waits."""
    if pending := pending_of(entry):
        return pending.key
    return None if waits_in == UNSENT else waits_in


def _move(db: Database, one: _Arrival) -> bool:
    """Note that an entry has been shared, or is no longer a guest. Returns whether that is news."""
    key = _branch_key(one.entry, one.waits_in)
    query = """UPDATE entries SET waits_in = ?1, branch_key = ?2, pending = ?2 NOTNULL
        WHERE id = ?3 AND waits_in IS NOT ?1"""
    return bool(db.sql(query, (one.waits_in, key, one.entry.id)).rowcount)


def _remove(db: Database, gaps: Gaps, id_: str) -> Entry:
    entry = Catalog(db).entry(id_)
    seq, stands = db.row("SELECT seq, standing FROM entries WHERE id = ?", id_)
    if size := db.one("SELECT length(data) FROM blobs WHERE seq = ?", seq):
        _tally(db, entry.kind, -1, -stands, -size)
    db.sql_many(_UNLINK, _links(entry, gaps))
    db.sql("DELETE FROM blobs WHERE seq = ?", (seq,))
    db.sql("DELETE FROM entries WHERE id = ?", (id_,))
    db.sql("DELETE FROM edges WHERE child = ?", (id_,))
    db.sql("DELETE FROM claims WHERE source = ?", (id_,))
    db.sql("DELETE FROM additions WHERE source = ?", (id_,))
    db.sql("DELETE FROM governed WHERE decision = ?", (id_,))
    return entry


def _insert(db: Database, gaps: Gaps, new: Mapping[str, _Arrival], last: int) -> None:
    entries = {id_: one.entry for id_, one in new.items()}
    ranks = order.ranks(entries, lambda parent: db.one("SELECT rank FROM entries WHERE id = ?", parent))
    numbered = list(enumerate(sorted(new, key=lambda id_: (ranks[id_], id_)), last + 1))
    db.sql_many(_INSERT, (_row(new[id_], seq, ranks[id_]) for seq, id_ in numbered))
    stored = {seq: new[id_] for seq, id_ in numbered if not new[id_].redacted_by}
    db.sql_many("INSERT INTO blobs VALUES (?, ?)", ((seq, one.data) for seq, one in stored.items()))
    db.sql_many(_LINK, (link for one in stored.values() for link in _links(one.entry, gaps)))
    edges = ((id_, parent) for id_, entry in entries.items() for parent in entry.parents)
    db.sql_many("INSERT OR IGNORE INTO edges VALUES (?, ?)", edges)
    db.sql_many(_FORK, ((old,) for entry in entries.values() for old in entry.supersedes))
    additions = filter(None, map(_addition, entries.values()))
    db.sql_many("INSERT OR IGNORE INTO additions VALUES (?, ?)", additions)
    if any(entry.kind == "note" and details_of(entry.body).branch for entry in entries.values()):
        _note_revision(db)  # A merged branch's checkpoints join the views.
    for kind in {one.entry.kind for one in stored.values()}:
        sizes = [len(one.data) for one in stored.values() if one.entry.kind == kind]
        _tally(db, kind, len(sizes), len(sizes), sum(sizes))


def _addition(entry: Entry) -> tuple[str, str] | None:
    target = links.target_of(entry)
    return (target[0], entry.id) if target and details_of(entry.body) else None


def _row(one: _Arrival, seq: int, rank: int) -> dict[str, object]:
    entry, thread, _, waits_in, redacted_by = one
    kind, body = entry.kind, entry.body
    fields = bodies.fields(body) if kind in ("note", "correction") else {}
    pin, successor = entry.pins, fields.get("replaced-by") if kind == "correction" else None
    pending, lands = pending_of(entry), is_landing(entry)
    landed_in = fields.get("landed-in") if kind == "note" else None
    lost, details, key = lost_in(entry), details_of(body), _branch_key(entry, waits_in)
    amends = bool(successor and details.amends)
    return {
        "seq": seq,
        "id": entry.id,
        "rank": rank,
        "micros": order.to_micros(entry.ts),
        "kind": kind,
        "thread": thread,
        "author": entry.author,
        "agent": entry.agent,
        "summary": entry.summary,
        "reasoned": kind == "decision" and bool(prose_of(body)),
        "live": kind == "checkpoint",
        "closes": kind == "note" and "closed" in fields,
        "clerical": bool(redacted_by) or is_bookkeeping(entry),
        "pin": pin,
        "successor": successor,
        "dedup_key": None if waits_in == GUEST else entry.dedup_key,
        "branch_key": key,
        "branch": pending and pending.branch,
        "pending": bool(key),
        "waits_in": waits_in,
        "on_branch": details.branch or None,
        "amends": amends,
        "revises": amends or adr.marks_new_version(entry),
        "lands": lands,
        "landed_in": landed_in,
        "redacts": lost and lost.id,
        "redacted_by": redacted_by,
    }


def _links(entry: Entry, gaps: Gaps) -> list[tuple[str, str, str]]:
    """Each path and commit that leads to an entry, and how."""
    found: list[tuple[str, str]] = []
    with gaps.optional("links to commits", entry.id):
        found += ((path, "path") for path in bodies.items(entry.body, "paths"))
        if entry.kind != "correction":
            details = details_of(entry.body)
            found += ((earlier, "amends") for earlier in details.amends)
            found += [("", "patterns")] if details.has_patterns else []
            found += [("", "sources")] if details.sources is not None else []
        if entry.kind in ("decision", "open") and (file := adr.file_of(entry)):
            from git_lifeline.model.record_names import citation_keys

            part = adr.part_of(entry)
            found += ((f"{key}\t{file}\t{part}", "record") for key in citation_keys(file, part))
        if origins(entry.body):
            found.append(("", "origin"))
        if code := entry.code:
            found += ((path, "changed") for path in code.paths)
            found += ((path, "committed") for path in code.files)
            if code.commit:
                found += [(code.commit, "commit"), (f"{code.author} {code.date}", "stamp")]
    return [(name, how, entry.id) for name, how in found]


def _claims(entry: Entry, gaps: Gaps) -> list[links.Claim]:
    with gaps.optional("links to files", entry.id):
        return links.claims(entry)
    return []


def _swap_twin(db: Database, gaps: Gaps, one: _Arrival) -> tuple[int, str]:
    entry, data = one.entry, one.data
    seq, rank = db.row("SELECT seq, rank FROM entries WHERE id = ?", entry.id)
    old = db.one("SELECT data FROM blobs WHERE seq = ?", seq)
    _tally(db, entry.kind, size=len(data) - len(old))
    db.sql("UPDATE blobs SET data = ? WHERE seq = ?", (data, seq))
    unhashed = order.to_micros(entry.ts), entry.dedup_key
    db.sql("UPDATE entries SET micros = ?, dedup_key = ? WHERE seq = ?", (*unhashed, seq))
    db.sql_many(_UNLINK, _links(blob.decode(old), gaps))
    db.sql_many(_LINK, _links(entry, gaps))
    db.sql("DELETE FROM claims WHERE source = ?", (entry.id,))
    _note_revision(db)
    return rank, entry.id


def _note_revision(db: Database) -> None:
    """Tell the views that something already written has changed, so that appending will not do."""
    db.set(facts.REVISION, db.get(facts.REVISION) + 1)


def _rerank(db: Database, queue: list[tuple[int, str]]) -> dict[str, str]:
    """Rank these again, and whatever descends from one that moves. Returns the thread of each that did."""
    queue.sort()
    waiting = {id_ for _, id_ in queue}
    threads = {}
    while queue:
        id_ = heappop(queue)[1]
        waiting.discard(id_)
        old, micros, thread = db.row("SELECT rank, micros, thread FROM entries WHERE id = ?", id_)
        rank = order.rank(micros, (above for _, above in db.sql(_PARENTS, (id_,))))
        if rank != old:
            db.sql("UPDATE entries SET rank = ? WHERE id = ?", (rank, id_))
            threads[id_] = thread
            for child in db.sql(_CHILDREN, (id_,)).fetchall():
                if child[1] not in waiting:
                    waiting.add(child[1])
                    heappush(queue, child)
    if threads:
        _note_revision(db)
    return threads


def _update_in_force(db: Database, doubtful: Collection[str]) -> list[tuple[str, str, str]]:
    """Decide if these are in force, and have landed. Returns the id, kind and thread of each that flips."""
    flipped, landable = [], set(doubtful)
    for id_, stands in standing.flips(db, doubtful).items():
        query = "SELECT kind, thread, lands, redacted_by FROM entries WHERE id = ?"
        kind, thread, lands, is_stub = db.row(query, id_)
        db.sql("UPDATE entries SET standing = ? WHERE id = ?", (stands, id_))
        if not is_stub:
            _tally(db, kind, in_force=1 if stands else -1)
        flipped.append((id_, kind, thread))
        landable.update(parent for parent, _ in (db.sql(_PARENTS, (id_,)) if lands else ()))
    db.sql_many(_UPDATE_PENDING, ((id_,) for id_ in landable))
    return flipped


def _follow_checkpoints(db: Database, grown: set[str], reset: set[str], *, everywhere: bool) -> None:
    """Keep `live` on the checkpoints that no other follows. A late parent can link any of them."""
    for thread in reset:
        db.sql("UPDATE entries SET live = standing WHERE thread = ? AND +kind = 'checkpoint'", (thread,))
    rivals: dict[str, tuple[int, str]] = {}
    threads = db.column("SELECT DISTINCT thread FROM entries WHERE live") if everywhere else grown | reset
    for thread in threads:
        live = db.sql("SELECT id, rank FROM entries INDEXED BY live WHERE live AND thread = ?", (thread,))
        if len(rows := live.fetchall()) > 1:
            rivals |= {id_: (rank, thread) for id_, rank in rows}
    followed = order.followed(rivals, lambda id_: db.sql(_PARENTS, (id_,)).fetchall())
    db.sql_many("UPDATE entries SET live = 0 WHERE id = ?", ((id_,) for id_ in followed))


def _update_threads(db: Database, added: Mapping[str, int], touched: Collection[str]) -> None:
    for key in {*added, *touched}:
        if newest := db.row(_NEWEST, key):
            id_, closes = newest
            closed = bool(closes or db.one(_IS_ANSWERED, key))
            db.sql(_THREAD, {"key": key, "added": added.get(key, 0), "newest": id_, "closed": closed})
        else:
            db.sql("DELETE FROM threads WHERE key = ?", (key,))
