"""The catalog's queries on what waits: for a merge, or for a push."""

import json
from collections.abc import Collection, Iterable

from git_lifeline.model import adr
from git_lifeline.model import record as records
from git_lifeline.model.branch import GUEST, UNSENT, pending_of
from git_lifeline.model.record import Record
from git_lifeline.store import standing
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.item import Item

_OWN = f"""FROM entries INDEXED BY pending WHERE pending AND waits_in IS NOT '{GUEST}' AND redacted_by ISNULL
    AND NOT EXISTS (SELECT 1 FROM edges CROSS JOIN entries AS note ON note.id = child
        WHERE parent = entries.id AND +note.lands AND +note.waits_in ISNULL)"""
_AMONG = "IN (SELECT value FROM json_each(?1))"
_PROPOSED = f"FROM records INDEXED BY waiting_records WHERE waits_in NOTNULL AND waits_in {_AMONG}"


def keys(catalog: Catalog) -> set[str]:
    """Of the branches that this clone's entries and proposals wait for."""
    found = set(catalog.db.column(f"SELECT branch_key {_OWN}"))
    return found | {key for key, _ in _proposals(catalog)}


def _proposals(catalog: Catalog) -> Iterable[tuple[str, Item]]:
    """Those that wait for a merge, each with its branch's key. Release 2 shared them at once."""
    query = "SELECT waits_in, data FROM records WHERE type = 'proposal' AND id = ? ORDER BY micros, digest"
    for record in catalog.pending():
        place, data = catalog.db.row(query, record.id)
        pending = pending_of(record.entries[0])
        if not place and pending and not catalog.records(records.LANDED, about=record.id):
            place = pending.key
        if place not in (None, GUEST, UNSENT):
            yield place, Item(record, data)


def written_on(catalog: Catalog, branch_keys: Collection[str]) -> list[Item]:
    """This clone's entries and proposals that wait for these branches, needed or not."""
    query = f"SELECT id {_OWN} AND branch_key {_AMONG} UNION ALL SELECT digest {_PROPOSED}"
    return catalog.items_named(query, json.dumps(list(branch_keys)))


def needing_tickets(catalog: Catalog, branch_keys: Collection[str]) -> list[Item]:
    """What a merge of these branches has to bring. An approved proposal stays its entries' ticket."""
    if not branch_keys:
        return []
    entries = {item.value.id: item for item in needing_entries(catalog, branch_keys)}
    proposals = [item for key, item in _proposals(catalog) if key in branch_keys]
    just_approved = {record.id for _, record in approved(catalog)}
    for item in catalog.items_named(f"SELECT digest {_PROPOSED}", json.dumps(list(branch_keys))):
        if item.value.id in entries or item.value.id in just_approved:
            proposals.append(item)
            for entry in item.entries:
                entries.pop(entry.id, None)
    return [*entries.values(), *proposals]


def needing_entries(catalog: Catalog, branch_keys: Collection[str]) -> list[Item]:
    """The entries that have to land with these branches, oldest first.

    An entry that its own branch has replaced or retracted stays behind, unless another names it.
    """
    db = catalog.db
    query = f"SELECT id, kind, successor {_OWN} AND branch_key {_AMONG}"
    rows = {id_: (kind, heir) for id_, kind, heir in db.sql(query, (json.dumps(list(branch_keys)),))}
    in_force = {id_ for id_, stands in standing.flips(db, rows, rows).items() if stands and id_ in rows}
    proposals = [item for key, item in _proposals(catalog) if key in branch_keys]
    fixes = {id_: catalog.parents(id_) for id_ in in_force if rows[id_][0] == "correction"}

    def follows(id_: str) -> list[str]:
        """The entries without which a correction has nothing to do."""
        if all(parent in rows for parent in fixes[id_]):
            return fixes[id_]
        heir = rows[id_][1]
        return [heir] if heir in rows else []

    wanted = [id_ for id_ in in_force if id_ not in fixes or not follows(id_)]
    wanted += (id_ for item in proposals for entry in item.entries for id_ in entry.parents)
    needed = set()
    while wanted:
        if (id_ := wanted.pop()) in rows and id_ not in needed:
            needed.add(id_)
            wanted += catalog.parents(id_)
            wanted += (fix for fix in fixes if id_ in follows(fix))
    return sorted(filter(None, map(catalog.item, needed)), key=lambda item: (item.value.ts, item.path))


def unsent(catalog: Catalog) -> list[Item]:
    """Entries before their children, and then records."""
    entries = catalog.items_named("SELECT id FROM entries WHERE waits_in = ? ORDER BY +rank, +id", UNSENT)
    return entries + catalog.items_named("SELECT digest FROM records WHERE waits_in = ?", UNSENT)


def names_in(catalog: Catalog, place: str) -> set[str]:
    """The ids of the entries, and the digests of the records, that wait in `place`."""
    query = """SELECT id FROM entries WHERE waits_in = ?1
        UNION ALL SELECT digest FROM records WHERE waits_in = ?1 AND data NOTNULL"""
    return set(catalog.db.column(query, place))


def approved(catalog: Catalog) -> list[tuple[str, Record]]:
    """The approved proposals that wait for a merge, and whose entries are not here, each with its place."""
    query = f"""SELECT waits_in, data FROM records AS proposal INDEXED BY waiting_records
        WHERE waits_in NOTNULL AND waits_in != '{UNSENT}' AND +type = 'proposal'
        AND EXISTS (SELECT 1 FROM records WHERE type = 'approved' AND id = proposal.id)
        AND NOT EXISTS (SELECT 1 FROM entries WHERE id = proposal.id)"""
    return [(place, records.decode(data)) for place, data in catalog.db.sql(query)]


def shared(catalog: Catalog) -> list[Item]:
    """The entries and proposals that are shared and still wait for a merge, as release 2 leaves them."""
    proposals = (item for _, item in _proposals(catalog) if not catalog.waits_in(item.value.id))
    return [*catalog.items_named(f"SELECT id {_OWN} AND waits_in ISNULL"), *proposals]


def approved_and_merged(catalog: Catalog) -> list[Record]:
    """The `landed` record of each approved proposal whose entries have not landed yet."""
    query = """SELECT data FROM records AS landed WHERE type = 'landed'
        AND EXISTS (SELECT 1 FROM records WHERE type = 'approved' AND id = landed.id)
        AND NOT EXISTS (SELECT 1 FROM entries WHERE id = landed.id AND waits_in ISNULL AND (NOT pending
            OR EXISTS (SELECT 1 FROM edges CROSS JOIN entries AS note ON note.id = child
                WHERE parent = landed.id AND +note.lands)))
        ORDER BY micros, digest"""
    return list(map(records.decode, catalog.db.column(query)))


def overtaken(catalog: Catalog) -> list[tuple[str, str]]:
    """Each entry that has landed though its branch had withdrawn it, with its landed successor."""
    query = """WITH RECURSIVE later (old, new) AS (
            SELECT old.id, fix.successor FROM entries AS fix INDEXED BY waiting
            CROSS JOIN edges ON child = fix.id CROSS JOIN entries AS old ON old.id = parent
            WHERE fix.waits_in NOTNULL AND +fix.waits_in = +old.branch_key AND +old.standing AND NOT EXISTS (
                SELECT 1 FROM edges CROSS JOIN entries ON id = child
                WHERE parent = old.id AND +successor NOTNULL AND +waits_in ISNULL)
            UNION SELECT old, successor FROM later CROSS JOIN edges ON parent = new
            CROSS JOIN entries ON id = child
        ) SELECT old, new FROM later CROSS JOIN entries ON id = new WHERE +standing AND +redacted_by ISNULL"""
    return catalog.db.sql(query).fetchall()


def amended_twins(catalog: Catalog) -> list[tuple[str, str]]:
    """Each entry that has landed beside a later version from its own branch, with that version."""
    query = """SELECT old.id, new.id FROM links INDEXED BY amendments
        CROSS JOIN entries AS old ON old.id = name CROSS JOIN entries AS new ON new.id = links.id
        WHERE how = 'amends' AND +old.standing AND +new.standing AND +old.branch_key = +new.branch_key
        AND +new.redacted_by ISNULL AND NOT EXISTS (
            SELECT 1 FROM edges CROSS JOIN entries ON id = child
            WHERE parent = old.id AND +successor NOTNULL AND +waits_in ISNULL)"""
    return catalog.db.sql(query).fetchall()


def retracted_meanwhile(catalog: Catalog) -> list[tuple[str, str]]:
    """Each entry that somebody retracted and that has a later version all the same, with the retraction."""
    query = f"""SELECT forks.id, min(fix.id) FROM forks CROSS JOIN edges ON parent = forks.id
        CROSS JOIN entries AS fix ON fix.id = child CROSS JOIN entries AS old ON old.id = forks.id
        WHERE +fix.kind = 'correction' AND +fix.standing AND +fix.successor ISNULL AND NOT +old.pending
        AND +fix.author != '{adr.AUTHOR}' AND +fix.redacted_by ISNULL GROUP BY forks.id"""
    return catalog.db.sql(query).fetchall()


def last_of_branch(catalog: Catalog, key: str) -> str | None:
    """The newest of a branch's checkpoints, and of what follows them."""
    id_: str | None = catalog.db.one("SELECT id FROM entries WHERE on_branch = ? ORDER BY +rank DESC", key)
    return id_


def last_landing(catalog: Catalog, key: str) -> tuple[str, int] | None:
    """The commit in which a branch's entries last landed, and its time in microseconds."""
    query = """SELECT note.landed_in, note.micros FROM entries CROSS JOIN edges ON parent = entries.id
        CROSS JOIN entries AS note ON note.id = child
        WHERE entries.branch_key = ? AND +note.lands AND +note.landed_in NOTNULL ORDER BY +note.micros DESC"""
    found: tuple[str, int] | None = catalog.db.row(query, key)
    return found
