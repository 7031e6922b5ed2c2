"""What each command does first: land what was merged, and put this checkout's pending entries in force."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress

from git_lifeline import caches, files
from git_lifeline.git import worktree
from git_lifeline.git.process import GitError
from git_lifeline.ledger import workflow
from git_lifeline.ledger.branches import keys
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import branch_thread
from git_lifeline.model.row import Row
from git_lifeline.store import branches


def follow(ledger: Ledger) -> None:
    """Git is asked more than where the branches are only when one has moved, or the ledger has changed."""
    repo = ledger.repo
    path = ledger.folder / "checkouts" / f"{repo.git_dir.name}.json"
    saved = json.loads(path.read_bytes()) if caches.is_sealed(path) else {}
    tips, head = workflow.default_tips(ledger), ledger.objects.find("HEAD")
    branch = worktree.branch(repo)

    def stamp() -> list[object]:
        local = keys.local_keys(repo).items()
        return [
            tips,
            head,
            branch,
            *ledger.catalog.position(),
            ledger.catalog.last_record(),
            *map(list, local),
        ]

    if saved.get("stamp") == stamp():
        ledger.check_out(saved["keys"])
        return
    try:
        _land(
            ledger,
            tips,
            branch and keys.key_of(repo, branch) if tips == saved.get("stamp", [None])[0] else None,
        )
    except GitError as error:
        if not repo.is_partial:
            raise
        ledger.reporter.notice(f"this partial clone could not check which branches are merged: {error}")
        ledger.check_out(_in_force(ledger, tips, head, branch))
        return
    ledger.check_out(_in_force(ledger, tips, head, branch))
    if not ledger.detached:
        with suppress(OSError):
            files.replace(path, json.dumps({"stamp": stamp(), "keys": list(ledger.branch_keys)}).encode())
            caches.seal(path)


def _land(ledger: Ledger, tips: Sequence[str], in_hand: str | None) -> None:
    """The branch `in_hand` is not recorded at each commit, but when it is pushed or left."""
    from git_lifeline.ledger.branches import landing
    from git_lifeline.ledger.branches.recording import Recorder

    if waiting := landing.waiters(ledger.catalog):
        recorder = Recorder(ledger)
        for key in {key for key, _ in waiting}:
            recorder.catch_up(key, only_restart=key == in_hand)
        recorder.save()
        landing.land_merged(ledger, waiting, tips)


def _in_force(ledger: Ledger, tips: Sequence[str], head: str | None, branch: str | None) -> list[str]:
    """The keys of the branch that is checked out, and of those whose unmerged commits HEAD holds."""
    from git_lifeline.git import history

    own = keys.key_of(ledger.repo, branch) if branch else head and keys.detached_key(head)
    ahead = history.ids(ledger.repo, [head, *(f"^{tip}" for tip in tips)], "--max-count=5000") if head else []
    return sorted(branches.owning(ledger.catalog.db, ahead) | ({own} if own else set()))


def written_in(ledger: Ledger, commits: Collection[str]) -> list[Row]:
    """The entries, landed or not, of the branches that made any of these commits. Oldest first."""
    rows = (
        row for key in branches.owning(ledger.catalog.db, commits) for row in ledger.catalog.written_on(key)
    )
    return sorted(rows, key=lambda row: (row.rank, row.id))


def thread_of(ledger: Ledger, branch: str) -> str:
    """A branch keeps the thread that it had before a rename, unless another branch has taken that name."""
    db, key = ledger.catalog.db, keys.key_of(ledger.repo, branch)
    earlier = (branch_thread(state.name) for _, state in branches.history_of(db, key)) if key else ()
    kept = (one for one in earlier if branches.key_of_thread(db, one) == key and ledger.catalog.threads(one))
    return next(kept, branch_thread(branch))
