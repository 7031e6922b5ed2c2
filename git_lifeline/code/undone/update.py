"""Bringing the marks up to date, by judging again only what new commits and entries could affect."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from git_lifeline import caches, files
from git_lifeline.code import lookup
from git_lifeline.code.undone.marks import Saved, Stamp
from git_lifeline.git.ancestry import commit_times
from git_lifeline.git.process import GitError
from git_lifeline.git.renames import folders_of
from git_lifeline.ledger.open import Ledger

LIKE_A_REVERT = "--no-merges", "--regexp-ignore-case", "--extended-regexp", "--grep=^(This )?revert"
_REVERTS = 200
_COMMITS = 50_000


class _Revert(NamedTuple):
    time: int
    entries: Collection[str] = ()
    paths: Collection[str] = ()
    """A change to one of these may restore the code, or revert it again."""


class _Update:
    def __init__(self, ledger: Ledger, file: Path, now: Stamp) -> None:
        self._ledger, self._now = ledger, now
        self._repo = ledger.repo.fresh()
        # A mark is not worth a wait for what a partial clone left on its remote.
        self._repo.env = ledger.repo.env | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
        self._before: Stamp | None = None
        self._touched = set[str]()
        self.reverts: dict[str, _Revert] = {}
        """Newest first: the commits in HEAD's history whose message speaks of reverting."""
        self.gone: dict[str, str] = {}
        self.watched: dict[str, list[str]] = {}
        """Decisions to judge again when a path changes that is not their own."""
        with suppress(OSError, GitError):  # The earlier HEAD may have been pruned.
            if caches.is_sealed(file):
                self._load(file)

    def _load(self, file: Path) -> None:
        saved, (reverts, watched) = map(json.loads, file.read_bytes().splitlines())
        before, now = Stamp(*saved["stamp"]), self._now
        if (before.epoch, before.depth) != (now.epoch, now.depth) or before.entries > now.entries:
            return
        if before.head != now.head:
            diff = self._repo.run(
                "diff-tree", "-r", "-z", "--name-only", "--no-renames", before.head, now.head
            )
            paths = diff.checked().data.decode(errors="replace").split("\0")[:-1]
            self._touched = {".", *paths}.union(*map(folders_of, paths))
        self.reverts = {id_: _Revert(*revert) for id_, revert in reverts.items()}
        self._before, self.gone, self.watched = before, saved["gone"], watched

    def _list_reverts(self) -> dict[str, int]:
        def among(*revisions: str) -> dict[str, int]:
            return commit_times(self._repo, *LIKE_A_REVERT, *revisions, "--")

        head = self._now.head
        if not self._before:
            # --max-count would count the matches, so a long history is cut short by date.
            edge = commit_times(self._repo, "-1", f"--skip={_COMMITS}", head, "--")
            return among(*(f"--max-age={time}" for time in edge.values()), head)
        times, old = {id_: revert.time for id_, revert in self.reverts.items()}, self._before.head
        if old == head:
            return times
        left = among(f"{head}..{old}") if times else {}
        return {id_: time for id_, time in times.items() if id_ not in left} | among(f"{old}..{head}")

    def judge_reverts(self) -> None:
        times, known = self._list_reverts(), self.reverts
        newest = sorted(times, key=lambda id_: (times[id_], id_), reverse=True)
        self.reverts = {id_: known.get(id_, _Revert(times[id_])) for id_ in newest}
        seen = self._before.entries if self._before else 0
        earliest = lookup.earliest_work(self._ledger.catalog, seen) if times else None
        stirred = {
            id_: one.paths for id_, one in self.reverts.items() if self._touched.intersection(one.paths)
        }
        affected: Collection[str] = ()
        if self._before and stirred:
            from git_lifeline.git import reverts

            affected = reverts.affected(self._repo, stirred, self._before.head, self._now.head)
        doubtful = [
            id_
            for id_ in newest[:_REVERTS]
            if (self._before and id_ not in known)
            or (earliest is not None and earliest <= times[id_])
            or id_ in affected
        ]
        if doubtful:
            from git_lifeline.code.undone.reverted import judge

            for id_, entries, paths in judge(self._ledger, self._repo, self._now.head, doubtful):
                self.reverts[id_] = _Revert(times[id_], sorted(entries), sorted(paths))

    def judge_deletions(self) -> None:
        catalog = self._ledger.catalog
        if self._before:
            doubtful = lookup.relinked(catalog, self._before.entries, self._touched)
            doubtful.update(id_ for id_, paths in self.watched.items() if self._touched.intersection(paths))
            for id_ in doubtful:
                self.gone.pop(id_, None)
                self.watched.pop(id_, None)
        else:
            from git_lifeline.git.changes import missing

            absent = missing(self._repo, self._now.head, lookup.every_linked_path(catalog))
            doubtful = lookup.relinked(catalog, self._now.entries, absent)
        if links := lookup.linked_paths(catalog, doubtful):
            from git_lifeline.code.undone.gone import judge

            gone, watched = judge(self._ledger, self._repo, self._now.head, links)
            self.gone |= gone
            self.watched |= watched


def update(ledger: Ledger, file: Path, now: Stamp) -> Saved:
    found = _Update(ledger, file, now)
    for step in (found.judge_reverts, found.judge_deletions):
        with suppress(GitError):  # A partial clone may lack the evidence.
            step()
    reverted = {entry: id_ for id_, revert in reversed(found.reverts.items()) for entry in revert.entries}
    in_force = lookup.decisions_in_force(ledger.catalog, reverted | found.gone)
    in_order = sorted(in_force, key=lambda id_: id_ not in reverted)
    saved = Saved(stamp=list(now), reverted=reverted, gone=found.gone, decisions=in_order)
    if not ledger.detached:
        with suppress(OSError):
            files.replace(
                file, f"{json.dumps(saved)}\n{json.dumps([found.reverts, found.watched])}\n".encode()
            )
            caches.seal(file)
    return saved
