"""Which entries are in force. The catalog stores the default branch's answer; a checkout adds its own."""

from collections.abc import Collection, Container, Iterable
from heapq import heapify, heappop, heappush

from git_lifeline.model.branch import GUEST
from git_lifeline.store.database import Database

_JUDGES = """SELECT id, kind, standing FROM edges CROSS JOIN entries ON id = child
    WHERE parent = ? AND (+kind = 'correction' OR lands)"""
# A stub stays in force, and so keeps its effect on other entries, unless it is a decision's.
_STATE = """SELECT standing, branch_key, kind = 'correction' OR lands, redacts NOTNULL,
    redacted_by NOTNULL AND kind = 'decision' FROM entries WHERE id = ?"""
_PARENTS = "SELECT -rank, id FROM edges CROSS JOIN entries ON id = parent WHERE child = ?"


def flips(db: Database, doubtful: Iterable[str], here: Container[str] = ()) -> dict[str, bool]:
    """The entries for which the stored answer is wrong in a checkout that has the pending entries `here`.

    Only those that are `doubtful` are looked at, and whatever depends on one that flips.
    """
    queue = [row for id_ in doubtful for row in db.sql("SELECT -rank, id FROM entries WHERE id = ?", (id_,))]
    heapify(queue)
    flipped: dict[str, bool] = {}
    while queue:  # Newest first, since only later entries bear on an entry.
        id_ = heappop(queue)[1]
        stood, key, judges_others, is_tombstone, is_void = db.row(_STATE, id_)
        judges = [kind for one, kind, in_force in db.sql(_JUDGES, (id_,)) if flipped.get(one, in_force)]
        is_corrected = "correction" in judges
        has_landed = any(kind != "correction" for kind in judges)
        is_reached = not key or id_ in here or has_landed
        stands = bool(is_tombstone) or (is_reached and not is_corrected and not is_void)
        if stands != stood and id_ not in flipped:
            flipped[id_] = stands
            for parent in db.sql(_PARENTS, (id_,)) if judges_others else ():
                heappush(queue, parent)
    return flipped


def for_redacted(db: Database) -> set[str]:
    """The pending corrections whose successor is redacted. They never land, and so replace nothing."""
    query = """SELECT fix.id FROM entries AS heir INDEXED BY stubs
        CROSS JOIN entries AS fix ON fix.successor = heir.id
        WHERE heir.redacted_by NOTNULL AND +fix.pending"""
    return set(db.column(query))


def lay_over(db: Database, keys: Collection[str], tickets: Collection[str]) -> None:
    """Fill this connection's tables `here` and `flipped`, for a checkout with these keys and tickets."""
    # A guest may claim any key.
    query = f"""SELECT id FROM entries WHERE branch_key = ?1 AND +waits_in IS NOT '{GUEST}'
        UNION ALL SELECT id FROM records WHERE waits_in = ?1"""
    here = {*tickets, *(id_ for key in keys for id_ in db.column(query, key))}
    here -= for_redacted(db) if here else set()
    for table, ids in ("here", here), ("flipped", flips(db, here, here)):
        db.sql(f"DELETE FROM {table}")
        db.sql_many(f"INSERT INTO {table} VALUES (?)", ((id_,) for id_ in ids))
