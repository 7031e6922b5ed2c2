"""Tying a write, or a push, to the branch that it comes from."""

from collections.abc import Mapping

from git_lifeline.ledger import outbox, workflow
from git_lifeline.ledger.branches import keys, landing
from git_lifeline.ledger.branches.recording import Recorder, stored_name
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import DETACHED, Pending
from git_lifeline.store import branches


def claim(ledger: Ledger, branch: str, *, for_checkpoint: bool = False) -> Pending:
    """Record where `branch` stands before a write on it, and return its key. Call it under `writing()`."""
    # While a rebase is stopped, HEAD has only some of the branch's commits.
    tip = ledger.objects.find("HEAD" if branch == DETACHED else f"refs/heads/{branch}") or ""
    recorder = Recorder(ledger)
    key, after = (keys.detached_key(tip), "") if branch == DETACHED else _key(ledger, branch)
    if after and not for_checkpoint:
        ledger.reporter.notice(
            f"'{branch}' is merged already, so this waits for its next merge",
            hint="if it is about the merged work, give its id to `git lifeline land`",
        )
    recorder.branch(key, branch, tip, after=after)
    saved = recorder.save()
    if for_checkpoint:  # Only the record says that the thread is a branch's, to be closed when that lands.
        outbox.deliver(ledger, saved)
    ledger.check_out({*ledger.branch_keys, key})
    return Pending(key, stored_name(branch))


def _key(ledger: Ledger, branch: str) -> tuple[str, str]:
    """A branch that goes on after it has landed gets a new key. Returns that, and the tip that landed."""
    repo = ledger.repo
    repo.config.reload()  # Another process may have made the key while we waited for the lock.
    if not (key := keys.key_of(repo, branch)):
        return keys.new_key(repo, branch), ""
    states = [state for _, state in branches.history_of(ledger.catalog.db, key) if state.commits]
    if states and landing.has_landed(ledger, states[-1]):
        return keys.new_key(repo, branch), states[-1].tip
    return key, ""


def record_pushes(ledger: Ledger, tips: Mapping[str, str]) -> None:
    """Record the branches that are being pushed, by name, if any entry could be waiting for them."""
    repo, db = ledger.repo, ledger.catalog.db
    if not (ledger.binding.public and branches.are_in_use(db)):
        return
    default = workflow.default_branch(ledger)
    with ledger.writing():
        recorder = Recorder(ledger)
        for name, tip in tips.items():
            key = keys.key_of(repo, name)
            if name != default and (key or recorder.concerns_others(tip)):
                key = key or (keys.detached_key(tip) if name == DETACHED else keys.new_key(repo, name))
                recorder.branch(key, name, tip, pushed=True)
        recorder.save()
