"""Finding the decisions on a path. The tool hook runs this at every read, so it imports little."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator

from git_lifeline import caches

_LINKS = """SELECT decision, how = 'inferred', made.micros, own.rank,
    EXISTS (SELECT 1 FROM entries WHERE pin = decision AND standing) FROM governed
    CROSS JOIN entries AS own ON own.id = decision CROSS JOIN entries AS made ON made.id = source
    WHERE path = ? AND how != 'unlinked' AND """
_IN_FORCE = "own.standing != (own.id IN flipped)"
_ON_ANY_BRANCH = "(own.standing OR own.pending)"
_LINKED_PATHS = "SELECT DISTINCT path FROM governed WHERE path > ? AND path < ?"


class Moves:
    """Where linked paths have gone in one work tree, as `moved.py` last worked it out."""

    def __init__(self, sql: sqlite3.Connection, root: str, git_dir: str, line_cache: str) -> None:
        self.sql, self.root = sql, root
        self.file = os.path.join(line_cache, "moves", f"{os.path.basename(git_dir)}.json")
        self.stamp = repr(
            (*(_stat(os.path.join(git_dir, name)) for name in ("index", "HEAD")), _position(sql))
        )
        """Changes with whatever git does to the work tree, and with each new entry."""
        state = {}
        if caches.is_sealed(self.file):
            with open(self.file, "rb") as file:
                state = json.load(file)
        self.walked: str = state.get("walked", "")
        """The stamp at which git was last asked."""
        self._checked: str = state.get("checked", "")
        self.routes: dict[str, list[tuple[int, str]]] = state.get("routes", {})
        """For a path, in order of time: a link that was made before this time now means that path."""
        self.gone: list[str] = state.get("gone", [])
        """Linked paths that git knows to be absent."""

    def now(self, path: str, micros: int) -> str:
        """What a link to `path` that was made at that time means today."""
        return next((name for until, name in self.routes.get(path, ()) if micros < until), path)

    def linked_paths(self, folder: str = ".") -> list[str]:
        """Under their names in the ledger."""
        bounds = ("", "\U0010ffff") if folder == "." else (f"{folder}/", f"{folder}0")
        return [path for (path,) in self.sql.execute(_LINKED_PATHS, bounds)]

    def missing(self) -> set[str]:
        names = {*self.linked_paths()} - self.routes.keys()
        names.update(name for route in self.routes.values() for _, name in route)
        return {name for name in names if not os.path.lexists(os.path.join(self.root, name))}

    def seem_current(self) -> bool:
        """Without asking git: whether no linked path has vanished since."""
        if self._checked == self.stamp:
            return True
        if self.missing().difference(self.gone):
            return False
        self.save()
        return True

    def save(self) -> None:
        state = {"walked": self.walked, "checked": self.stamp, "routes": self.routes, "gone": self.gone}
        scratch = f"{self.file}.{os.urandom(4).hex()}"
        try:
            os.makedirs(os.path.dirname(self.file), exist_ok=True)
            with open(scratch, "w", encoding="ascii") as file:
                json.dump(state, file)
            caches.seal(scratch)
            os.replace(scratch, self.file)
        except OSError:  # It is only a cache.
            return


def _stat(path: str) -> tuple[int, int] | None:
    found = os.stat(path) if os.path.exists(path) else None
    return found and (found.st_mtime_ns, found.st_size)


def _position(sql: sqlite3.Connection) -> object:
    return sql.execute(
        "SELECT max(seq), (SELECT value FROM facts WHERE name = 'epoch') FROM entries"
    ).fetchall()


class PathLink:
    """A decision in force that governs a path that was asked about."""

    def __init__(self, decision: str, asked: str, linked: str, recorded: str, *, inferred: bool) -> None:
        self.decision, self.asked, self.inferred = decision, asked, inferred
        self.linked = linked
        """That path, a folder around it or something in it."""
        self.recorded = recorded
        """What the ledger calls `linked`, which may have moved since."""


def decisions_on(
    moves: Moves, paths: Iterable[str], *, inside: bool = True, any_branch: bool = False
) -> list[PathLink]:
    """Nearest first; then named before inferred, pinned, and newest. A decision can come more than once.

    With `inside`, a folder also has the decisions on whatever it holds. With `any_branch`, every pending
    decision counts, since only git can tell which are in force.
    """
    query = _LINKS + (_ON_ANY_BRANCH if any_branch else _IN_FORCE)
    former: dict[str, set[str]] = {}
    for old, route in moves.routes.items():
        for _, name in route:
            former.setdefault(name, set()).add(old)
    found = []
    for path in paths:
        asked = path.encode("utf-8", "replace").decode()  # SQLite takes only valid text.
        names = list(enumerate(_outwards(asked)))
        if inside:
            arrived = (name for name in former if asked == "." or name.startswith(f"{asked}/"))
            names += [(0, name) for name in {*moves.linked_paths(asked), *arrived} - {asked}]
        for distance, name in names:
            for recorded in (name, *former.get(name, set()) - {name}):
                for decision, inferred, micros, rank, pinned in moves.sql.execute(query, (recorded,)):
                    if moves.now(recorded, micros) == name:
                        link = PathLink(decision, asked, name, recorded, inferred=bool(inferred))
                        found.append(((distance, inferred, -pinned, -rank, decision, name), link))
    return [link for _, link in sorted(found, key=lambda pair: pair[0])]


def _outwards(path: str) -> Iterator[str]:
    while path not in ("", "."):
        yield path
        path = path.rpartition("/")[0]
    yield "."
