"""What a revert took back, and whether that has returned. Messages suggest it, and diffs confirm it."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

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
_MERGED = 300
_MAX_PATHSPECS = 200


class Revert:
    """A commit whose message speaks of reverting. Changes to `ignored` paths count for nothing."""

    def __init__(self, repo: Repo, commit: Commit, head: str, ignored: Callable[[str], bool]) -> None:
        self._repo, self._commit, self._head, self._ignored = repo, commit, head, ignored
        self._files = [path for path in commit.changes if not ignored(path)]
        self._has_lines = True

    @cached_property
    def _named(self) -> list[Commit]:
        """Less any that a rebase or a squash has taken out of its history."""
        repo, names = self._repo, _NAMED.findall(self._commit.message)[:_CANDIDATES]
        ours = [name for name in names if ancestry.is_ancestor(repo, name, self._commit.id)]
        return history.log(repo, ours, "--no-walk") if ours else []

    @cached_property
    def suspects(self) -> list[Commit]:
        """Newest first: what it may have taken back."""
        commit = self._commit
        named = len(_NAMED.findall(commit.message))
        if not (commit.parents and self._files and (named or _SUBJECT.match(commit.subject))):
            return []
        if named and named == len(self._named):
            return self._named
        options = f"-{_CANDIDATES}", "--show-pulls", "--topo-order", "--full-diff"
        return history.log(self._repo, commit.parents, *options, paths=self._files[:_MAX_PATHSPECS])

    def undone(self) -> list[Commit]:
        """The suspects that it did take back."""
        if not self.suspects:
            return []
        own, *theirs = self._read([_against_parent(commit) for commit in (self._commit, *self.suspects)])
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
        with suppress(GitError):  # A partial clone lacks the blobs.
            moves = renames.moves_in(self._repo, [f"{self._head} {self._commit.id}"])
            return self._files + [move.new for move in moves if move.old in self._files]
        return self._files

    def is_restored(self, commit: Commit) -> bool:
        """Whether a commit's change was made again afterwards, and not reverted again."""
        later, (*steps, overall) = self._later
        (change,) = self._read([_against_parent(commit)])
        if later and not self._has_lines:
            return True  # Any of them may have done it.
        wanted, since, restored = change.additions(), changes.total([]), False
        for one, step in zip(later, steps, strict=True):
            since = changes.total([since, step])
            is_revert = _SUBJECT.match(one.subject) or _NAMED.search(one.message)
            if is_revert and change.share_in(step.inverse()) >= _UNDONE:
                restored = False
            elif max(wanted.share_in(step), wanted.share_in(since)) >= _RESTORED:
                restored = True
        # A merge may have dropped the revert.
        return restored or wanted.share_in(overall) >= _RESTORED

    @cached_property
    def _later(self) -> tuple[list[Commit], list[Change]]:
        """The commits to its paths since, oldest first, and their changes; then the change overall."""
        own, paths = self._commit.id, self.paths if len(self.paths) <= _MAX_PATHSPECS else []
        options = "--no-merges", "--full-history", "--topo-order", "--reverse"
        later = history.log(self._repo, [f"{own}..{self._head}"], *options, changes=False, paths=paths)
        return later, self._read([*map(_against_parent, later), (self._head, own)], paths)

    def _read(self, pairs: Sequence[Sequence[str]], paths: Sequence[str] = ()) -> list[Change]:
        try:
            return changes.read(self._repo, pairs, self._ignored, paths, lines=self._has_lines)
        except GitError:
            if not self._has_lines:
                raise
            self._has_lines = False  # A partial clone can still compare whole files.
            return self._read(pairs, paths)


def _against_parent(commit: Commit) -> list[str]:
    return [commit.id, *commit.parents[:1]]


def brought_by(repo: Repo, commit: Commit) -> Iterable[Commit]:
    """A commit; and if it is a merge, the commits that it brings in."""
    first, *others = commit.parents or [""]
    return [commit, *(history.log(repo, [*others, f"^{first}"], f"-{_MERGED}") if others else ())]
