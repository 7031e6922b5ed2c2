"""Following files and folders through renames. `git log --follow` takes one file, and only goes back."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_lifeline import caches, files
from git_lifeline.git import history
from git_lifeline.git.history import Commit
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo

EVER = 1 << 62
_RENAMES = "-r -z --diff-filter=R --name-status"


class Move(NamedTuple):
    old: str
    new: str
    commit: str
    """Empty while the move is only staged."""
    time: int


def covers(folder: str, path: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def folders_of(path: str) -> list[str]:
    """Innermost first, ending with `.`."""
    found = []
    while path != ".":
        path = path.rpartition("/")[0] or "."
        found.append(path)
    return found


def _parse(output: str) -> list[Move]:
    moves, commit, time = [], "", "0"
    fields = iter(output.split("\0")[:-1])
    for field in fields:
        if field.lstrip("\n").startswith("R"):
            moves.append(Move(next(fields), next(fields), commit, int(time)))
        else:
            commit, time = field.split()
    return moves


def moves_in(repo: Repo, commits: Collection[str], similarity: int = 50) -> list[Move]:
    command = f"diff-tree --stdin -M{similarity}% {_RENAMES}".split()
    return _parse(repo.git(*command, "--format=%H %ct", stdin=history.as_input(commits))) if commits else []


def _visible_moves(repo: Repo, commits: Collection[str]) -> tuple[list[Move], bool]:
    """And whether those are all. A partial clone that is offline sees at most what moved unchanged."""
    with suppress(GitError):
        return moves_in(repo, commits), True
    with suppress(GitError):
        return moves_in(repo, commits, similarity=100), False
    return [], False


def staged(repo: Repo) -> list[Move]:
    output = (
        repo.try_git("diff-index", "--cached", "-M", *_RENAMES.split(), "HEAD") if repo.work_tree else None
    )
    return _parse(output or "")


def committed(repo: Repo, head: str | None, linked_since: int, *, every: bool = False) -> list[Move]:
    """The moves that could bear on links made since then, oldest first. A clone examines each commit once.

    With `every`, it raises GitError rather than miss one.
    """
    if not head:
        return []
    # A link can be made on a branch that has yet to get a rename, and so be younger than the rename.
    since = max(linked_since - history.BRANCH_SECONDS, 0)
    cache, stamp = repo.cache_dir / "renames-2.json", [head, since, repo.is_shallow]
    saved = json.loads(cache.read_bytes()) if caches.is_sealed(cache) else {"stamp": None, "known": {}}
    known: dict[str, list[Move]] = saved["known"]
    if saved["stamp"] != stamp:
        commits = history.ids(repo, [head], "--no-merges", "--topo-order", "--reverse", f"--max-age={since}")
        unseen = [commit for commit in commits if commit not in known]
        known |= {commit: [] for commit in unseen}
        moves, is_whole = (moves_in(repo, unseen), True) if every else _visible_moves(repo, unseen)
        for move in moves:
            known[move.commit].append(move)
        saved |= {"stamp": stamp, "moving": [commit for commit in commits if known[commit]]}
        with suppress(OSError):
            if is_whole:
                files.replace(cache, json.dumps(saved).encode())
                caches.seal(cache)
    return [Move(*move) for commit in saved["moving"] for move in known[commit]]


def _destination(moves: Sequence[Move], path: str) -> str | None:
    """Where these moves of one commit take the file `path`, or most of the folder."""
    parts = [move for move in moves if covers(path, move.old) and move.new.endswith(move.old[len(path) :])]
    homes = Counter(move.new.removesuffix(move.old[len(path) :]) for move in parts)
    return homes.most_common(1)[0][0] if homes else None


class Renames:
    """Where paths have gone, by some moves, oldest first."""

    def __init__(self, moves: Sequence[Move], exists: Callable[[str], bool]) -> None:
        self._exists = exists
        self._order = {commit: n for n, commit in enumerate(dict.fromkeys(move.commit for move in moves))}
        self.leaving: defaultdict[str, list[Move]] = defaultdict(list)
        """The moves out of each file and folder."""
        for move in moves:
            for name in {move.old, *folders_of(move.old)}.difference(folders_of(move.new)):
                self.leaving[name].append(move)

    def _departures(self, path: str) -> Iterator[Move]:
        """A file that leaves a folder leaves the folder's decisions behind, unless the folder goes too."""
        moves = self.leaving.get(path, [])
        yield from (move for move in moves if move.old == path)
        parts = [move for move in moves if move.old != path and move.new.endswith(move.old[len(path) :])]
        if parts and not self._exists(path):
            last = [move for move in parts if move.commit == parts[-1].commit]
            yield last[0]._replace(old=path, new=_destination(last, path) or path)

    def _end(self, move: Move) -> str:
        after = self._order[move.commit]
        while later := next((m for m in self._departures(move.new) if self._order[m.commit] > after), None):
            move, after = later, self._order[later.commit]
        return move.new

    def route(self, path: str) -> list[tuple[int, str]]:
        """In order of time: a link to `path` that was made before this microsecond now means that path."""
        route = [((m.time + 1) * 10**6 if m.commit else EVER, self._end(m)) for m in self._departures(path)]
        if (
            route
        ):  # Where nothing has taken the old name, a later link comes from a branch that still uses it.
            route.append((EVER, path if self._exists(path) else route[-1][1]))
        return route

    def now(self, path: str, micros: int = EVER - 1) -> str:
        """What a link to `path` that was made at that time means today."""
        return next((name for until, name in self.route(path) if micros < until), path)


def history_of(repo: Repo, path: str, in_index: Sequence[Move]) -> tuple[list[Commit], list[str]]:
    """The commits to a file or folder, without their changes, and its former names; both newest first."""
    commits: list[Commit] = []
    names, tip = [path], "HEAD"
    if (source := _source(in_index, path)) and not (repo.root / source).is_dir():
        names.append(source)
    # --remove-empty stops where the path began, so all the names together take one walk.
    while found := history.log(repo, [tip], "--remove-empty", changes=False, paths=names[-1:]):
        commits += found
        birth = found[-1].id
        source = _source(_visible_moves(repo, [birth])[0], names[-1])
        if not source or repo.try_git("rev-parse", "-q", "--verify", f"{birth}:{source}/"):
            break  # It is new, or only a part of a folder that stayed.
        names.append(source)
        tip = f"{birth}^"
    return commits, names[1:]


def _source(moves: Sequence[Move], path: str) -> str | None:
    back = [move._replace(old=move.new, new=move.old) for move in moves if not covers(path, move.old)]
    return _destination(back, path)
