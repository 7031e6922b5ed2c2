"""The outbox: files in the work tree that carry entries when refs cannot be pushed."""

from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from git_lifeline import files
from git_lifeline.errors import InvalidInput
from git_lifeline.git import branch_keys, hook_managers, worktree
from git_lifeline.git import remote as remotes
from git_lifeline.ledger import view_file
from git_lifeline.ledger.branches import checkout, tickets
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.branch import UNSENT, pending_of
from git_lifeline.model.details import details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import APPROVED, DIRECT, LANDED, REJECTED, Record
from git_lifeline.store import facts, names
from git_lifeline.store.item import Item
from git_lifeline.view import grammar

MAX_FILES = 1000


def _folder(ledger: Ledger) -> Path:
    return ledger.repo.root / tickets.folder_of(ledger)


def _file(ledger: Ledger, item: Item) -> Path:
    return ledger.repo.root / tickets.path_of(ledger, item)


def is_in_use(ledger: Ledger) -> bool:
    setting = ledger.settings.outbox
    if setting == "never" or not (ledger.binding.public and ledger.repo.work_tree):
        return False
    cut_off = not ledger.settings.is_initialized or ledger.repo.config.flag(f"lifeline.{ledger.name}.refused")
    if setting == "always" or (remotes.remotes(ledger.repo) and (cut_off or _is_bypassed(ledger))):
        return True
    return _is_fork(ledger)


def _is_bypassed(ledger: Ledger) -> bool:
    """Whether pushes miss the hook that `init` installed, and that would have sent the entries."""
    repo = ledger.repo
    expects = ledger.settings.is_initialized and ledger.settings.auto_push
    return expects and (worktree.has_jj(repo) or not hook_managers.runs_guard(repo))


def _is_fork(ledger: Ledger) -> bool:
    """Its refs go only to the fork, and no view on its branches carries entries upstream."""
    repo, remote = ledger.repo, ledger.binding.remote
    is_apart = remote and (
        remotes.upstream(repo) not in (None, remote) or remotes.pushes_elsewhere(repo, remote)
    )
    return bool(is_apart)


def deliver(ledger: Ledger, items: Sequence[Item], *, keep_clean: bool = False) -> None:
    """Write new items to the work tree: as tickets, in the view, or in the outbox where refs cannot go."""
    any_waits = ledger.catalog.any_waits()
    places = [ledger.catalog.waits_in(item.value.id) if any_waits else None for item in items]
    has_entries = any(
        isinstance(item.value, Entry) and not place for item, place in zip(items, places, strict=True)
    )
    in_view = has_entries and view_file.refresh(ledger, keep_clean=keep_clean) and not any(places)
    try:
        if any(places):
            _write_tickets(ledger, items, set(places))
            items = [
                item
                for item, place in zip(items, places, strict=True)
                if not item.entries or place in (None, UNSENT)
            ]
        if is_in_use(ledger):
            with ledger.writing():
                _fill(ledger, [item for item in items if _must_travel(item)], all_in_view=in_view)
        elif ledger.binding.public and ledger.binding.remote:  # The hook may be gone before they are sent.
            with ledger.writing():
                earlier = ledger.catalog.db.get(facts.OUTGOING)
                paths = [*earlier, *(item.path for item in items if _must_travel(item))]
                ledger.catalog.db.set(facts.OUTGOING, paths[-MAX_FILES:])
    except (OSError, InvalidInput) as error:
        hint = "send the entries with `git lifeline push`, or commit the view after `git lifeline rebuild`"
        ledger.reporter.notice(f"the outbox was not updated: {error}", hint=hint)


def _write_tickets(ledger: Ledger, items: Sequence[Item], places: Set[str | None]) -> None:
    keys = checkout.keys_of(ledger) if ledger.repo.work_tree else []
    with ledger.writing():
        if changed := tickets.write(ledger, keys, items):
            advice = "its ticket is withdrawn. Commit and push that before the branch is merged"
            if changed.added:
                advice = "this counts for others once the branch is merged. Commit it"
            ledger.reporter.advise(f"{advice}: {changed.command()}")
    for key, branch in branch_keys.local(ledger.repo).items():
        if key in places and key not in keys:
            rebuild = ledger.command("rebuild")
            ledger.reporter.advise(f"it waits for the branch {branch}, where `{rebuild}` updates the tickets")


def _must_travel(item: Item) -> bool:
    return isinstance(item.value, Entry) or item.value.type != DIRECT


def _fill(ledger: Ledger, new: Sequence[Item], *, all_in_view: bool) -> None:
    """Earlier writes are checked too, since `git restore` or `git clean` may have taken their way out."""
    catalog, path = ledger.catalog, view_file.path_of(ledger)
    earlier = filter(None, map(catalog.item, catalog.db.get(facts.OUTGOING)))
    unsent = list({item.path: item for item in (*earlier, *new) if not is_sent(ledger, item)}.values())
    shown = path.read_bytes() if path and path.is_file() and not all_in_view and unsent else b""

    def is_stranded(item: Item) -> bool:
        in_view = isinstance(item.value, Entry) and (all_in_view or grammar.mentions(shown, item.value.id))
        return not (in_view or _file(ledger, item).exists() or _is_another_branchs(ledger, item))

    if len(new) > MAX_FILES and not all_in_view:
        raise InvalidInput(f"{len(new):,} files are too many for it")
    stranded = {_file(ledger, item): item for item in filter(is_stranded, unsent)}
    # One that was committed, and is gone, was pruned by somebody whose remote has it. A fork has many
    # branches, and an untracked copy of one's file would stop git from switching back to it.
    history = ["HEAD", "--branches"] if _is_fork(ledger) else ["HEAD"]
    pruned = worktree.ever_committed(ledger.repo, _folder(ledger), history) if stranded else set()
    for file in stranded.keys() - pruned:
        files.replace(file, stranded[file].data, via=ledger.scratch)
    waiting = [item.path for item in unsent[-MAX_FILES:] if _file(ledger, item) not in pruned]
    catalog.db.set(facts.OUTGOING, waiting)
    if stranded and _is_fork(ledger):
        ledger.reporter.notice(
            "this clone is a fork's, so its entries reach upstream only in the branch's commits",
            hint=f"commit {names.OUTBOX} with your change",
        )
    elif stranded and _is_bypassed(ledger):
        ledger.reporter.notice(
            "pushes from this clone miss our hook, so its entries travel in commits",
            hint=f"commit {names.OUTBOX} with your change; `git lifeline doctor` says how to do without",
        )
    if stranded and ledger.repo.config.flag("core.sparseCheckout"):
        hint = f"stage it with `git add --sparse {names.OUTBOX}`"
        ledger.reporter.notice("in a sparse checkout, `git add` may pass over the outbox", hint=hint)


def _is_another_branchs(ledger: Ledger, item: Item) -> bool:
    key = details_of(item.entries[0].body).branch if item.entries else ""
    return bool(key) and key not in ledger.branch_keys


def is_sent(ledger: Ledger, item: Item) -> bool:
    tips = ledger.tracking
    if _is_fork(ledger) and not remotes.pushes_elsewhere(ledger.repo, ledger.binding.remote or ""):
        tips = {}  # These are the fork's. Upstream prunes the files once it has their contents.
    tip = tips.get(item.ref(ledger.name, tips))
    return bool(tip and ledger.objects.find(f"{tip}:{item.path}"))


def warn_if_uncommitted(ledger: Ledger) -> None:
    """For a push from a fork, whose refs upstream never sees."""
    if _folder(ledger).is_dir() and _is_fork(ledger) and worktree.has_new_files(ledger.repo, _folder(ledger)):
        message = f"{names.OUTBOX} has files that are not committed, so their entries will not reach upstream"
        ledger.reporter.notice(message, hint=f"run `git add {names.OUTBOX}`, commit, and push again")


def drop_redacted(ledger: Ledger, top: Path, *, keep_clean: bool = False) -> list[Path]:
    """From the outbox of the work tree at `top`. With `keep_clean`, only what is not committed."""
    found = [path for path, item in tickets.on_disk(ledger, top) if ledger.catalog.is_redacted(item.value)]
    found = [path for path in found if not (keep_clean and worktree.is_tracked(ledger.repo, str(path)))]
    for path in found:
        path.unlink()
    return found


def withdraw_redacted(ledger: Ledger) -> None:
    """Take it out of what the next commit would carry. Files that are as committed wait for a purge."""
    if (view := view_file.path_of(ledger)) and view.exists():
        view_file.refresh(ledger, keep_clean=True)
    with suppress(OSError):
        drop_redacted(ledger, ledger.repo.root, keep_clean=True)


def _has_arrived(ledger: Ledger, item: Item) -> bool:
    """Whether the remote has it and, for a ticket, its landing."""
    catalog = ledger.catalog
    if not is_sent(ledger, item):
        return False
    if not item.entries or not pending_of(item.entries[0]):
        return True
    is_open = isinstance(item.value, Record) and not catalog.records(APPROVED, REJECTED, about=item.value.id)
    if is_open and ledger.repo.is_shallow:
        return False  # Only a clone that has its merge can tell whether that approved it.
    landings: list[Entry | Record] = [catalog.entry(row.id) for row in catalog.landings_of(item.value.id)]
    landings += catalog.records(LANDED, about=item.value.id)
    return any(is_sent(ledger, Item.of(one)) for one in landings)


def prune(ledger: Ledger) -> int:
    """Remove the files whose contents the remote's refs now hold, or which are redacted."""
    removed = len(drop_redacted(ledger, ledger.repo.root))
    for path, item in tickets.on_disk(ledger, ledger.repo.root):
        if _has_arrived(ledger, item):
            path.unlink()
            removed += 1
    with suppress(OSError):  # They go only if they are empty.
        for folder in (_folder(ledger), *_folder(ledger).parents[:2]) if removed else ():
            folder.rmdir()
    return removed
