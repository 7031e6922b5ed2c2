"""What landings and push records tell about which decisions explain a commit."""

from collections.abc import Sequence
from contextlib import suppress

from git_lifeline.code.why import relevance
from git_lifeline.git.history import Commit
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import Repo
from git_lifeline.ledger.branches import patches
from git_lifeline.model.branch import BranchState, Patch
from git_lifeline.store import branches
from git_lifeline.store.catalog import Catalog


def _states(catalog: Catalog, id_: str) -> list[BranchState]:
    return [state for _, state in branches.history_of(catalog.db, catalog.branch_key(id_))]


def own_commits(catalog: Catalog, id_: str) -> set[str]:
    """The recorded commits of the branch that an entry was written on."""
    return {patch.commit for state in _states(catalog, id_) for patch in state.commits}


class Landed:
    def __init__(self, catalog: Catalog, repo: Repo, commits: Sequence[Commit]) -> None:
        self._catalog = catalog
        self._names = {commit.id: {commit.id} for commit in commits}
        """What a push record may know each commit by."""
        with suppress(GitError):  # A partial clone may lack the blobs.
            for patch in patches.of_commits(repo, commits) if branches.are_in_use(catalog.db) else ():
                self._names[patch.commit].update(filter(None, [patch.id]))

    def explaining(self, commit: Commit) -> set[str]:
        catalog = self._catalog
        keys = branches.sharing(catalog.db, self._names[commit.id])
        found = {id_ for id_ in catalog.landed_in([commit.id]) if self._is_whole_branch(commit, id_)}
        found |= {row.id for key in keys for row in catalog.written_on(key) if self._is_first(commit, row.id)}
        return {id_ for id_ in found if catalog.row(id_).kind == "decision"}

    def _is(self, commit: Commit, patch: Patch) -> bool:
        return not self._names[commit.id].isdisjoint([patch.commit, patch.id])

    def _is_whole_branch(self, commit: Commit, id_: str) -> bool:
        """After a rebase, entries land in the last commit, which need not be theirs."""
        is_known = len(self._names[commit.id]) > 1
        each = ([patch for patch in state.commits if patch.id] for state in _states(self._catalog, id_))
        return len(commit.parents) > 1 or not any(
            own[1:] and (self._is(commit, own[-1]) or not is_known) for own in each
        )

    def _is_first(self, commit: Commit, id_: str) -> bool:
        """Whether the entry was written before its branch had a commit, and this became the first."""
        catalog = self._catalog
        entry, states = catalog.entry(id_), _states(catalog, id_)
        code = entry.code
        if not (code and relevance.is_clean(code)) or code.commit in own_commits(catalog, id_):
            return False
        firsts = (next((patch for patch in state.commits if patch.id), None) for state in states)
        return (
            commit.date >= int(entry.ts.timestamp())
            and any(patch and self._is(commit, patch) for patch in firsts)
            and not relevance.is_about_other_paths(catalog, entry, commit.changes)
        )
