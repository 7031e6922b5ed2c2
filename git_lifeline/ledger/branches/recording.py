"""Writing push records. They let any clone tell that a branch was merged, though it never saw the branch."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from git_lifeline.git import history, reflog
from git_lifeline.git.ancestry import is_ancestor
from git_lifeline.ledger import workflow
from git_lifeline.ledger.branches import keys, patches, trail
from git_lifeline.ledger.branches.trail import Trail
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.stamp import safe_text
from git_lifeline.model import when
from git_lifeline.model.branch import DETACHED, TOOL, BranchState, Patch
from git_lifeline.model.record import PUSH, Record
from git_lifeline.store import branches
from git_lifeline.store.item import Item

_MOST = "--max-count=500"


def stored_name(branch: str) -> str:
    return safe_text(branch)[:255].strip() or "unnamed"


class Recorder:
    """Collects the states of branches that have changed, until `save`."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._repo = ledger, ledger.repo
        self._records: list[Record] = []

    @cached_property
    def _default(self) -> list[str]:
        return workflow.default_tips(self._ledger) or workflow.local_default_tip(self._ledger)

    @cached_property
    def _head_steps(self) -> list[reflog.Step]:
        return reflog.steps(self._repo, "HEAD")

    def save(self) -> Sequence[Item]:
        records, self._records = self._records, []
        return self._ledger.add(map(Item.of, records)) if records else ()

    def last(self, key: str) -> tuple[Record, BranchState] | tuple[None, None]:
        found = branches.history_of(self._ledger.catalog.db, key)
        return found[-1] if found else (None, None)

    def branch(self, key: str, name: str, tip: str, *, pushed: bool = False, after: str = "") -> None:
        """Record a branch of this clone, or with the name DETACHED a commit."""
        _, last = self.last(key)
        if last and (last.name, last.tip) == (stored_name(name), tip) and (last.pushed or not pushed):
            return
        steps = [] if name == DETACHED else reflog.steps(self._repo, f"refs/heads/{name}")
        start = tip if name == DETACHED and not pushed else trail.created_at(name, steps)
        self._add(key, trail.of_branch(name, tip, steps, last), start, pushed=pushed, after=after)

    def concerns_others(self, tip: str) -> bool:
        """Whether a branch with no key may land others' entries: a copy of theirs, or one stacked on it."""
        db, ahead = self._ledger.catalog.db, self._ahead(tip) if self._default else []
        names = (name for patch in ahead for name in (patch.commit, patch.id) if name)
        return bool(branches.sharing(db, names))

    def catch_up(self, key: str, *, only_restart: bool = False) -> None:
        """Record what this clone knows of a branch that has moved since it was last recorded."""
        record, last = self.last(key)
        name = keys.local_keys(self._repo).get(key)
        if name and (tip := self._ledger.objects.find(f"refs/heads/{name}")):
            if last and last.tip != tip and self._has_restarted(name, tip, last):
                keys.drop_key(self._repo, name)
            elif not only_restart:
                self.branch(key, name, tip)
        elif record and last and not last.pushed:
            found = trail.of_head(self._head_steps, last, record.ts.timestamp())
            if found and found.made and found.tip != last.tip:
                self._add(key, found, None)

    def _has_restarted(self, name: str, tip: str, last: BranchState) -> bool:
        if not trail.was_reset(reflog.steps(self._repo, f"refs/heads/{name}"), last):
            return False
        return {patch.id for patch in last.commits}.isdisjoint(patch.id for patch in self._ahead(tip))

    def _ahead(self, tip: str, after: str = "") -> list[Patch]:
        """The commits that the default branch lacks, oldest first."""
        known = [f"^{commit}" for commit in (*self._default, after) if commit]
        options = ("--ignore-missing", "--no-merges", "--topo-order", _MOST)
        return patches.of_commits(self._repo, history.log(self._repo, [tip, *known], *options)[::-1])

    def _add(self, key: str, now: Trail, start: str | None, *, pushed: bool = False, after: str = "") -> None:
        record, last = self.last(key)
        state = BranchState(
            stored_name(now.name), now.tip, after=last.after if last else after, pushed=pushed
        )
        if now.tip and self._default:
            state = self._filled(state, now, last, start)
        # Later than the last one, whatever the clock says.
        ts = max(when.now(), record.ts + timedelta(microseconds=1)) if record else when.now()
        self._records.append(Record(PUSH, key, ts, TOOL, branch=state))

    def _filled(
        self, state: BranchState, now: Trail, last: BranchState | None, start: str | None
    ) -> BranchState:
        repo, tip = self._repo, state.tip
        ahead = self._ahead(tip, state.after)
        if not ahead and last and (merged := [id_ for id_ in now.made[-20:] if is_ancestor(repo, id_, tip)]):
            commits = patches.of_commits(repo, history.log(repo, merged, "--no-walk=unsorted"))
            return state._replace(base=last.base, commits=commits)
        inherited = self._inherited(last.below if last else self._ahead(start) if start and ahead else ())
        below = [patch for patch in ahead if inherited & {patch.commit, patch.id}]
        if below == ahead and ahead and not self._is_another_branch(now, pushed=state.pushed):
            below = []  # The commits were made first, and the branch for them afterwards.
        own = [patch for patch in ahead if patch not in below]
        base = repo.try_git("merge-base", tip, *self._default) or ""
        after = state.after if own and state.after and is_ancestor(repo, state.after, tip) else ""
        starts = dict.fromkeys(filter(None, (base, after, below[-1].commit if below else ""))) if own else {}
        diffs = [patches.of_diff(repo, one, tip) for one in starts]
        return state._replace(base=base, commits=own, below=below, diffs=diffs)

    def _inherited(self, below: Sequence[Patch]) -> set[str]:
        """The ids and patch ids of those commits, and of whatever else their branches have made since."""
        db = self._ledger.catalog.db
        lower = (self.last(key)[1] for key in branches.owning(db, (patch.commit for patch in below)))
        found = [*below, *(patch for state in lower if state for patch in state.commits)]
        return {name for patch in found for name in (patch.commit, patch.id) if name}

    def _is_another_branch(self, now: Trail, *, pushed: bool) -> bool:
        """Whether another branch holds this one's tip. For a push, only one that was pushed counts."""
        places = ("refs/remotes",) if pushed else ("refs/remotes", "refs/heads")
        refs = self._repo.git("for-each-ref", "--format=%(refname)", f"--contains={now.tip}", *places).split(
            "\n"
        )
        ours = tuple(f"/{name}" for name in (now.name, workflow.default_branch(self._ledger), "HEAD"))
        return any(ref and not ref.endswith(ours) for ref in refs)
