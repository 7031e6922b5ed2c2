"""What a revert took back, and whether that has returned. Messages suggest it, and diffs confirm it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

from git_lifeline.git import ancestry, changes, history, renames
from git_lifeline.git.changes import Change
from git_lifeline.git.history import Commit
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo

# As git writes it, and as Gitea does. With --reference the id is abbreviated.
_NAMED = re.compile(r"(?m)^(?:This reverts commit|revert) ([0-9a-f]{7,64})\b")
_SUBJECT = re.compile(r"(?i)revert")
_UNDONE = 0.75
"""How much of a commit its revert must take back. Resolving a conflict may cost some lines."""
_RESTORED = 0.5
_CANDIDATES = 30
_LATER = 50
_MERGED = 300


class Revert:
    """A commit whose message speaks of reverting. Changes to `ignored` paths count for nothing."""

    def __init__(self, repo: Repo, commit: Commit, head: str, ignored: Callable[[str], bool]) -> None:
        self._repo, self.commit, self._head, self._ignored = repo, commit, head, ignored
        self._files = [path for path in commit.changes if not ignored(path)]
        self._has_lines = True

    @cached_property
    def _named(self) -> list[Commit]:
        """Less any that a rebase or a squash has taken out of its history."""
        repo, names = self._repo, _NAMED.findall(self.commit.message)[:_CANDIDATES]
        ours = [name for name in names if ancestry.is_ancestor(repo, name, self.commit.id)]
        return history.log(repo, ours, "--no-walk") if ours else []

    @cached_property
    def suspects(self) -> list[Commit]:
        """Newest first: what it may have taken back."""
        commit = self.commit
        named = len(_NAMED.findall(commit.message))
        if not (commit.parents and self._files and _is_revert(commit)):
            return []
        if named and named == len(self._named):
            return self._named
        options = f"-{_CANDIDATES}", "--show-pulls", "--topo-order", "--full-diff"
        return history.log(self._repo, commit.parents, *options, paths=self._files[: changes.MAX_PATHSPECS])

    def undone(self) -> list[Commit]:
        """The suspects that it did take back."""
        if not self.suspects:
            return []
        own, *theirs = self._read([_against_parent(commit) for commit in (self.commit, *self.suspects)])
        taken = own.inverse()
        if self.suspects is self._named:
            if changes.total(theirs).share_in(taken) == 1:  # One of them may have changed another's lines.
                return self.suspects
            pairs = zip(self.suspects, theirs, strict=True)
            return [commit for commit, change in pairs if change.share_in(taken) >= _UNDONE]
        # With no name to go by, it must take back the whole of a run of commits, and do little else.
        best, found = 0.5, []
        for start in range(len(theirs)):
            run = changes.total([])
            for end in range(start, len(theirs)):
                if not self.suspects[end].parents[1:] and not self.suspects[end].changes.keys() & self._files:
                    break
                run = changes.total([run, theirs[end]])
                if run.share_in(taken) == 1 and (share := taken.share_in(run)) > best:
                    best, found = share, self.suspects[start : end + 1]
                if best == 1:
                    return found
        return found

    @cached_property
    def paths(self) -> list[str]:
        """Where its code could return: its files, and their names at HEAD."""
        left = {path for path in self._files if self.commit.changes[path].strip("0")}
        with suppress(GitError):  # A partial clone lacks the blobs.
            if changes.missing(self._repo, self._head, left):
                moves = renames.moves_in(self._repo, [f"{self._head} {self.commit.id}"])
                return self._files + [move.new for move in moves if move.old in left]
        return self._files

    def restored(self, commits: Sequence[Commit], recent: Sequence[Commit]) -> list[bool]:
        """For each commit, whether its change was made again, and not reverted again.

        `recent` is what `commits_since` gives. Only the next few are read, and the net change up to HEAD.
        """
        since = takewhile(lambda one: one.id != self.commit.id, recent)
        later = [one for one in since if not one.changes.keys().isdisjoint(self.paths)][::-1]
        later = later[:_LATER] + list(filter(_is_revert, later[_LATER:]))
        pairs = [*map(_against_parent, later), (self._head, self.commit.id)]
        *steps, overall = self._read(pairs, self.paths)
        found = []
        for change in self._read(list(map(_against_parent, commits))):
            wanted, is_back = change.additions(), False
            for one, step in zip(later, steps, strict=True):
                if _is_revert(one) and change.share_in(step.inverse()) >= _UNDONE:
                    is_back = False
                elif wanted.share_in(step) >= _RESTORED:
                    is_back = True
            is_unknown = bool(later) and not self._has_lines
            found.append(is_back or is_unknown or wanted.share_in(overall) >= _RESTORED)
        return found

    def _read(self, pairs: Sequence[Sequence[str]], paths: Sequence[str] = ()) -> list[Change]:
        try:
            return changes.read(self._repo, pairs, self._ignored, paths, lines=self._has_lines)
        except GitError:
            if not self._has_lines:
                raise
            self._has_lines = False  # A partial clone can still compare whole files.
            return self._read(pairs, paths)


def commits_since(repo: Repo, head: str, reverts: Sequence[Revert]) -> list[Commit]:
    """Newest first, the commits to the paths of `reverts`, back to the oldest of them."""
    times = ancestry.commit_times(repo, "--no-walk", *(revert.commit.id for revert in reverts), "--")
    options = "--no-merges", "--full-history", "--date-order", f"--max-age={min(times.values())}"
    paths = {path for revert in reverts for path in revert.paths}
    return history.log(repo, [head], *options, paths=changes.few(paths))


def affected(repo: Repo, paths: Mapping[str, Collection[str]], old: str, new: str) -> list[str]:
    """Of some reverts, each with its `paths`, those whose lines come or go when HEAD moves."""
    commits = history.ids(repo, [f"{old}...{new}"], "--no-merges", f"--max-count={_MERGED}")
    pairs = [*([id_] for id_ in (*paths, *commits)), [new, old]]
    with suppress(GitError):
        found = changes.read(repo, pairs, lambda _: False, list(set().union(*paths.values())))
        steps = found[len(paths) :]
        # A file that went may have been renamed.
        if len(commits) < _MERGED and steps[-1].files.total() >= 0:
            moved = {key for step in steps for counts in step for key in counts}
            return [
                id_ for id_, own in zip(paths, found, strict=False) if moved & {*(own.lines or own.files)}
            ]
    return list(paths)


def _is_revert(commit: Commit) -> bool:
    return bool(_SUBJECT.match(commit.subject) or _NAMED.search(commit.message))


def _against_parent(commit: Commit) -> list[str]:
    return [commit.id, *commit.parents[:1]]


def brought_by(repo: Repo, commit: Commit) -> Iterable[Commit]:
    """A commit; and if it is a merge, the commits that it brings in."""
    first, *others = commit.parents or [""]
    return [commit, *(history.log(repo, [*others, f"^{first}"], f"-{_MERGED}") if others else ())]
