"""The outbox: files that travel with the code where neither refs nor the view will carry something."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from git_lifeline import files
from git_lifeline.errors import InvalidInput
from git_lifeline.git import remote as remotes
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import DIRECT
from git_lifeline.ops import view
from git_lifeline.ops.ledger import Ledger
from git_lifeline.store import names
from git_lifeline.store.item import Item

_MAX_FILES = 1000


def _folder(ledger: Ledger) -> Path:
    return ledger.repo.root / names.OUTBOX / names.escape(ledger.name)


def is_in_use(ledger: Ledger) -> bool:
    config = ledger.repo.config
    setting = config.choice("lifeline.outbox", ("auto", "always", "never"))
    if setting == "never" or not (ledger.binding.public and ledger.repo.work_tree):
        return False
    cut_off = not config.flag("lifeline.initialized") or config.flag(f"lifeline.{ledger.name}.refused")
    return setting == "always" or bool(cut_off and remotes.remotes(ledger.repo))


def deliver(ledger: Ledger, items: Sequence[Item], *, keep_clean: bool = False) -> None:
    """Put new `items` in the work tree: in the view, and failing that in the outbox, if that is in use."""
    has_entries = any(isinstance(item.value, Entry) for item in items)
    in_view = has_entries and view.refresh(ledger, keep_clean=keep_clean)
    left = [
        item
        for item in items
        if (not in_view if isinstance(item.value, Entry) else item.value.type != DIRECT)
    ]
    try:
        if not left or not is_in_use(ledger):
            return
        if len(left) > _MAX_FILES:
            raise InvalidInput(f"{len(left):,} files are too many for it")
        with ledger.writing():
            for item in left:
                # Named by their bytes, so that two branches can never add different files at one path.
                kind = "entry" if isinstance(item.value, Entry) else "record"
                path = _folder(ledger) / f"{kind}-{item.digest[:32]}.json"
                files.replace(path, item.data, via=ledger.scratch)
        if ledger.repo.config.flag("core.sparseCheckout"):
            hint = f"stage it with `git add --sparse {names.OUTBOX}`"
            ledger.reporter.notice("in a sparse checkout, `git add` may pass over the outbox", hint=hint)
    except (OSError, InvalidInput) as error:
        hint = "send the entries with `git lifeline push`, or commit the view after `git lifeline rebuild`"
        ledger.reporter.notice(f"the outbox was not updated: {error}", hint=hint)


def prune(ledger: Ledger) -> int:
    """Remove the files whose contents the remote's refs now hold."""
    from git_lifeline.store.schema import check

    removed = 0
    for path in sorted(_folder(ledger).glob("*.json")):
        with suppress(InvalidInput):
            item = check(path.read_bytes().replace(b"\r\n", b"\n"), is_record=path.name.startswith("record"))
            tip = ledger.tracking.get(item.ref(ledger.name))
            if tip and ledger.objects.find(f"{tip}:{item.path}"):
                path.unlink()
                removed += 1
    with suppress(OSError):  # They go only if they are empty.
        for folder in (_folder(ledger), *_folder(ledger).parents[:2]) if removed else ():
            folder.rmdir()
    return removed
