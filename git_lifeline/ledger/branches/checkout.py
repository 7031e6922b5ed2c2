"""Which waiting entries are in force in a checkout: its branch's own, and those whose tickets it has."""

from collections.abc import Iterable, Sequence

from git_lifeline import files
from git_lifeline.git import branch_keys, worktree
from git_lifeline.git.process import GitError
from git_lifeline.ledger import intake
from git_lifeline.ledger.branches import tickets
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import pending_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import PROPOSAL
from git_lifeline.model.tombstone import claims_to_redact
from git_lifeline.store import facts, names, waiting
from git_lifeline.store.item import Item


def keys_of(ledger: Ledger, *, create: bool = False) -> list[str]:
    """Those of the branch that is checked out. A detached HEAD goes by its commit."""
    repo = ledger.repo
    if not (branch := worktree.branch(repo)):
        return [branch_keys.detached(repo, ledger.objects.find("HEAD"))]
    if create:
        branch_keys.ensure(repo, branch)
    return branch_keys.of(repo, branch)


def check_out(ledger: Ledger) -> None:
    repo = ledger.repo
    if repo.work_tree:
        branch = worktree.branch(repo)
        try:
            ids = _ticket_ids(ledger, is_detached=branch is None)
        except GitError as error:
            if not repo.is_partial:
                raise
            ledger.reporter.notice(f"this partial clone could not read this branch's tickets: {error}")
            ids = []
        ledger.check_out(branch_keys.of(repo, branch) if branch else (), ids)
        _give_first_tickets(ledger)


def _give_first_tickets(ledger: Ledger) -> None:
    """Release 2 wrote none, and without one a pending entry would never land."""
    done = ledger.catalog.db.get(facts.TICKETED)
    if (keys := [key for key in ledger.branch_keys if key not in done]) and not ledger.detached:
        with ledger.writing():
            older = (pending_of(item.entries[0]) for item in waiting.shared(ledger.catalog))
            is_older = any(pending and pending.key in keys for pending in older)
            changed = tickets.write(ledger, keys) if is_older else None
            ledger.catalog.db.set(facts.TICKETED, [*done[-100:], *keys])
        if changed:
            message = "this branch's pending entries now land through tickets"
            ledger.reporter.notice(message, hint=f"commit them: {changed.command()}")


def _ticket_ids(ledger: Ledger, *, is_detached: bool) -> Sequence[str]:
    """They are read again only when an outbox has changed."""
    repo, objects = ledger.repo, ledger.objects
    landed = tickets.trees_at(ledger, ledger.trunks.tips)
    if is_detached:  # Jujutsu keeps HEAD detached, and the work tree is its commit.
        folder = repo.root / tickets.folder_of(ledger)
        outbox = str(folder.stat().st_mtime_ns) if folder.is_dir() else None
    else:
        outbox = next((tree for tree in tickets.trees_at(ledger, ["HEAD"]) if tree not in landed), None)
    # With no default branch and no refs to read, the view that is checked out is all that there is.
    is_alone = not (ledger.trunks.tips or ledger.tracking)
    view = objects.find(f"HEAD:{names.view_name(ledger.name)}") if is_alone else None
    if not (outbox or view):
        return ()
    path = ledger.folder / "checkouts-2" / f"{repo.git_dir.name}.json"
    stamp = [ledger.catalog.db.get(facts.EPOCH), outbox, view, *landed]
    if (saved := files.read_cache(path, stamp)) is not None:
        return list(saved)
    items = intake.view_items(ledger, view) if view else []
    if outbox and is_detached:
        known = {name for tree in landed for name in objects.listing(tree)}
        items += (item for _, item in tickets.on_disk(ledger, repo.root, but=known))
    elif outbox:
        items += tickets.in_tree(ledger, outbox, landed).values()
    ids = receive(ledger, items)
    if not ledger.detached:
        files.write_cache(path, stamp, ids)
    return ids


def receive(ledger: Ledger, items: Iterable[Item]) -> list[str]:
    """Take in what a checkout's tickets hold, as guests, and return the ids of what is pending among it."""
    guests = list(filter(_can_be_guest, items))
    ledger.add_guests(guests)
    catalog = ledger.catalog
    ids = (entry.id for item in guests for entry in item.entries)
    return sorted(id_ for id_ in ids if not (row := catalog.find(id_)) or row.pending)


def _can_be_guest(item: Item) -> bool:
    """A redaction or a verdict has effects beyond a checkout, and a checkpoint is not in force anywhere."""
    if not isinstance(item.value, Entry) and item.value.type != PROPOSAL:
        return False
    return not any(claims_to_redact(entry) or entry.kind == "checkpoint" for entry in item.entries)
