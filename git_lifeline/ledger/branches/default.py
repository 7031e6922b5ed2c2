"""What has been merged into the default branch."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from git_lifeline.git import history
from git_lifeline.git.ancestry import is_ancestor
from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.branches import patches
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import BranchState, Patch
from git_lifeline.store import names

_DEPTH = 1000
"""How many of its newest commits are searched."""


class Arrival(NamedTuple):
    """How a branch got in."""

    commit: str
    """The commit on the default branch's first-parent line that completed it."""
    patches: Collection[str] = ()
    """For a squash, the patch ids of the commits that it stands for."""


class DefaultBranch:
    """Answers for the branches in `states`, from one reading of the history since they began."""

    def __init__(self, repo: Repo, tips: Sequence[str], states: Iterable[BranchState]) -> None:
        self._repo, self._tips = repo, tips
        self._states = [state for state in states if state.commits]

    @cached_property
    def _commits(self) -> dict[str, Commit]:
        """Oldest first."""
        if not (self._tips and self._states):
            return {}
        bases = sorted({state.base for state in self._states})
        start = all(bases) and self._repo.try_git("merge-base", "--octopus", *bases)
        revisions = [*self._tips, *([f"^{start}"] if start else [])]
        listed = history.log(self._repo, revisions, "--topo-order", f"--max-count={_DEPTH}")
        return {commit.id: commit for commit in reversed(listed)}

    @cached_property
    def _by_patch(self) -> dict[str, list[str]]:
        wanted = {
            patch.files for state in self._states for patch in (*state.commits, *state.diffs) if patch.id
        }
        likely = [one for one in self._commits.values() if patches.files_hash([*one.changes]) in wanted]
        found: dict[str, list[str]] = {}
        for patch in patches.of_commits(self._repo, likely) if likely else ():
            found.setdefault(patch.id, []).append(patch.commit)
        return found

    @cached_property
    def _merged_by(self) -> dict[str, str]:
        """For each commit, the first on the first-parent line that holds it, in that line's order."""
        commits, found = self._commits, dict[str, str]()
        for tip in self._tips:
            line = [tip]
            while line[-1] in commits and commits[line[-1]].parents:
                line.append(commits[line[-1]].parents[0])
            for merge in reversed(line):
                queue = [merge]
                while queue:
                    if (id_ := queue.pop()) in commits and id_ not in found:
                        found[id_] = merge
                        queue += commits[id_].parents
        return found

    def _with_patch(self, patch: Patch, state: BranchState) -> str | None:
        """The same change from before the branch began is no evidence: it has been undone since."""
        matches = self._by_patch.get(patch.id, []) if patch.id else []
        if matches and not self._has_reached(state.base):
            return None
        return next((id_ for id_ in matches if not is_ancestor(self._repo, id_, state.base)), None)

    def _has_reached(self, base: str) -> bool:
        is_shallow = (self._repo.common_dir / "shallow").exists()
        answers = {is_ancestor(self._repo, base, tip) for tip in self._tips}
        return True in answers or (is_shallow and None in answers)

    def arrival(self, state: BranchState, squashes: Sequence[Arrival] = ()) -> Arrival | None:
        """None unless all of the branch is in, by itself or inside one of other branches' `squashes`."""
        if not state.commits:
            return None

        def find(patch: Patch) -> str | None:
            inside = (one.commit for one in squashes if patch.id and patch.id in one.patches)
            return self._with_patch(patch, state) or next(inside, None)

        needed = [patch for patch in state.commits if patch.id] or state.commits
        if all(patch.commit in self._commits for patch in needed):
            return Arrival(self._last(patch.commit for patch in needed))
        for diff in state.diffs:
            if commit := find(diff):
                inside = [*state.commits, *(state.below if diff.commit in (state.base, state.after) else ())]
                return Arrival(self._last([commit]), {patch.id for patch in inside})
        found = [patch.commit if patch.commit in self._commits else find(patch) for patch in needed]
        return Arrival(self._last(filter(None, found))) if all(found) else None

    def _last(self, commits: Iterable[str]) -> str:
        return self._merged_by[max(commits, key=list(self._merged_by).index)]


def outbox_files(ledger: Ledger, tips: Sequence[str]) -> dict[str, str]:
    """The files that the default branch has had in its outbox, each with the commit that brought it."""
    folder = f"{names.OUTBOX}/{names.escape(ledger.name)}"
    options = ("--first-parent", "--diff-merges=first-parent", "--diff-filter=A", f"--max-count={_DEPTH}")
    commits = history.log(ledger.repo, tips, *options, paths=[folder]) if tips else []
    return {path.rpartition("/")[2]: commit.id for commit in commits for path in commit.changes}
