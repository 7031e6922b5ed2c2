"""Which entries stand. The catalog stores the default branch's answer; a checkout lays its own over it."""

from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush

from git_lifeline.store.database import Database

_JUDGES = """SELECT id, kind = 'correction', standing FROM edges CROSS JOIN entries ON id = child
    WHERE parent = ? AND (+kind = 'correction' OR lands)"""
# A stub keeps its standing, and so its effect on other entries, unless it is a decision's.
_STATE = """SELECT standing, branch_key, kind = 'correction' OR lands, redacts NOTNULL,
    redacted_by NOTNULL AND kind = 'decision' FROM entries WHERE id = ?"""
_PARENTS = "SELECT -rank, id FROM edges CROSS JOIN entries ON id = parent WHERE child = ?"


def flips(db: Database, doubtful: Iterable[str], keys: Collection[str] = ()) -> dict[str, bool]:
    """The entries whose stored standing is wrong where the branches with these `keys` are checked out.

    Only those that are `doubtful` are looked at, and whatever depends on one that flips.
    """
    queue = [row for id_ in doubtful for row in db.sql("SELECT -rank, id FROM entries WHERE id = ?", (id_,))]
    heapify(queue)
    flipped: dict[str, bool] = {}
    while queue:  # Newest first, since only later entries bear on an entry.
        id_ = heappop(queue)[1]
        stood, key, judges_others, is_tombstone, is_void = db.sql(_STATE, (id_,)).fetchone()
        judges = [corrects for one, corrects, stands in db.sql(_JUDGES, (id_,)) if flipped.get(one, stands)]
        is_landed = not all(judges)
        stands = not (any(judges) or is_void) and (not key or key in keys or is_landed)
        stands = bool(stands or is_tombstone)
        if stands != stood and id_ not in flipped:
            flipped[id_] = stands
            for parent in db.sql(_PARENTS, (id_,)) if judges_others else ():
                heappush(queue, parent)
    return flipped


def lay_over(db: Database, keys: Collection[str]) -> None:
    """Fill this connection's table `flipped` for a checkout of the branches with these `keys`."""
    query = "SELECT id FROM entries INDEXED BY pending WHERE pending AND branch_key = ?"
    found = flips(db, [id_ for key in keys for id_ in db.column(query, key)], keys)
    db.sql("DELETE FROM flipped")
    db.sql_many("INSERT INTO flipped VALUES (?)", ((id_,) for id_ in found))
