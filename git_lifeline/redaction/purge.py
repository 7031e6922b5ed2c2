"""`redact --purge`: destroying what is redacted, wherever this clone has it."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from git_lifeline import caches, files
from git_lifeline.errors import InvalidInput, LifelineError
from git_lifeline.git import commits, prune, refs, worktree
from git_lifeline.git.objects import BadObject
from git_lifeline.git.repo import Repo
from git_lifeline.ledger import outbox, view_file
from git_lifeline.ledger.open import Ledger, known_lines, open_ledger
from git_lifeline.model.blob import MAX_BLOB
from git_lifeline.model.text import count
from git_lifeline.redaction import remains
from git_lifeline.redaction.find import quarantined
from git_lifeline.report import Reporter
from git_lifeline.store import names, quarantine, restart, trees
from git_lifeline.store.schema import check
from git_lifeline.sync.folder import exchange
from git_lifeline.view import grammar

_WORDLESS = ("lock", "writer", "readers")
"""What a line's cache folder keeps through a purge: these have no text, and cannot be made again."""


@dataclass(slots=True)
class Purged:
    entries: int = 0
    """Entries and proposals that were in the quarantine."""
    objects: int = 0
    """Git objects that were deleted."""
    files: list[str] = field(default_factory=list)
    """Those that were rewritten or deleted, in work trees and synced folders."""
    remains: list[str] = field(default_factory=list)
    """Where the text is known to be still, each with what to do about it."""


def purge(repo: Repo, reporter: Reporter) -> Purged:
    result = Purged()
    with ExitStack() as stack:
        every = [
            stack.enter_context(open_ledger(repo, name, reporter, write=True, redacting=True))
            for name in known_lines(repo)
        ]
        ledgers = [ledger for ledger in every if ledger.catalog.has_tombstones()]
        for ledger in ledgers:
            try:
                result.files += map(str, exchange.purge(ledger))
            except (LifelineError, OSError) as error:
                result.remains.append(f"In the synced folder: {error}. Purge again when that is mended.")
            result.files += map(str, _purge_work_trees(ledger))
            result.remains += remains.of_line(ledger)
        with ExitStack() as locks:
            for ledger in every:  # A write makes its commit before a ref has it.
                locks.enter_context(ledger.writing())
            for ledger in ledgers:
                _forget_old_tips(ledger)
            if ledgers:
                _purge_objects(repo, ledgers, result)
        for ledger in ledgers:
            result.entries += len(quarantined(ledger))
            _purge_caches(ledger)
            # Last, so that `--list` shows what is left after an interruption.
            shutil.rmtree(quarantine.root(repo) / names.escape(ledger.name), ignore_errors=True)
    with suppress(OSError):
        quarantine.root(repo).rmdir()
    return result


def _purge_work_trees(ledger: Ledger) -> Iterator[Path]:
    """Whatever the view's mode. A view that somebody has edited loses only the redacted blocks."""
    repo, view = ledger.repo, names.view_name(ledger.name)
    ids = {id_.encode() for id_ in ledger.catalog.redacted_ids()}

    def holds_any(path: Path) -> bool:
        return path.is_file() and not ids.isdisjoint(grammar.ids_in(path.read_bytes()))

    def cut(path: Path) -> None:
        if holds_any(path):
            files.replace(path, grammar.without_blocks(path.read_bytes(), ids))

    for top in worktree.every_work_tree(repo):
        if holds_any(top / view):
            with suppress(view_file.ViewBlocked):
                view_file.rebuild(ledger, top / view, force=False)
            cut(top / view)
            yield top / view
        yield from outbox.drop_redacted(ledger, top)
    for git_dir in (repo.common_dir, *repo.common_dir.glob("worktrees/*")):
        cut(git_dir / f"{view}.orig")
        (git_dir / "LIFELINE_EDITMSG").unlink(missing_ok=True)


def _forget_old_tips(ledger: Ledger) -> None:
    """Reflogs, and copies of a remote's ref from before its restart, keep the old commits alive."""
    repo, marks = ledger.repo, restart.marks(ledger, ledger.tips)
    ends = {f"/{ref.removeprefix(names.LOCAL)}": mark for ref, mark in marks.items()}
    copies = {
        ref: trees.restart_mark(ledger.objects, tip) == mark
        for ref, tip in refs.tips(repo, names.TRACKING, names.PUSHED).items()
        for end, mark in ends.items()
        if ref.endswith(end)
    }
    refs.assign(repo, {ref: None for ref, is_clean in copies.items() if not is_clean})
    for ref in (*marks, *copies):
        if repo.try_git("reflog", "exists", ref) is not None:
            repo.git("reflog", "expire", "--expire=all", ref)


def _purge_objects(repo: Repo, ledgers: Sequence[Ledger], result: Purged) -> None:
    """Of what nothing reaches, only our own commits and the redacted blobs go."""
    objects, found = ledgers[0].objects, prune.unreachable(repo)
    objects.expect(len(found.commits) + len(found.blobs))
    ours = {id_ for id_ in found.commits if commits.is_ours(objects.read(id_, "commit"))}
    in_users_commits = prune.contents(repo, set(found.commits) - ours)
    ids = {id_.encode() for ledger in ledgers for id_ in ledger.catalog.redacted_ids()}
    doomed, left = set(ours), 0
    for oid in ledgers[0].reporter.track(found.blobs, "Reading unreachable objects", len(found.blobs)):
        with suppress(BadObject):
            data = objects.read(oid)
            if len(data) <= MAX_BLOB and data.startswith(b"{") and _is_redacted(data, ledgers):
                doomed.update(() if oid in in_users_commits else [oid])
                left += oid in in_users_commits
            else:
                left += not ids.isdisjoint(grammar.ids_in(data))
    for ledger in ledgers:
        ledger.objects.close()  # Some systems cannot delete a pack that is open.
    result.objects = prune.delete(repo, doomed)
    if left:
        result.remains.append(
            f"In {count(left, 'unreachable copy', 'unreachable copies')} of the view or the outbox, which you"
            " once staged or committed. `git gc --prune=now` deletes every unreachable object."
        )
    if (repo.common_dir / "objects/info/alternates").exists():
        result.remains.append("Perhaps in the repository whose objects this one borrows. Purge there too.")


def _is_redacted(data: bytes, ledgers: Collection[Ledger]) -> bool:
    for is_record in (False, True):
        with suppress(InvalidInput):
            value = check(data, is_record=is_record).value
            return any(ledger.catalog.is_redacted(value) for ledger in ledgers)
    return False


def _purge_caches(ledger: Ledger) -> None:
    """Other versions and other Unix users have caches of their own."""
    with ledger.lock():
        ledger.catalog.db.vacuum()
        for folder in ledger.repo.common_dir.glob(f"lifeline*/lines/{names.escape(ledger.name)}"):
            for path in folder.glob("*"):
                if path.name not in _WORDLESS and path != ledger.folder / caches.CATALOG:
                    with suppress(OSError):
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
