"""Records follow their folder: each clone imports what the default branch changes in `lifeline.records`.

Every command asks, so the importer is loaded only when a folder has changed.
"""

import posixpath
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product

from git_lifeline.errors import InvalidInput
from git_lifeline.git import history
from git_lifeline.git.history import is_ancestor
from git_lifeline.git.repo import Config
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.settings import RECORDS
from git_lifeline.model import adr, when
from git_lifeline.model.branch import TOOL
from git_lifeline.model.digest import sha256
from git_lifeline.model.record import IMPORTED, Record
from git_lifeline.store import facts, names
from git_lifeline.store.item import Item

READER = 1
"""Raise it when a change to the importer would read some file differently."""


def sources(ledger: Ledger, also: Config | None = None) -> list[str]:
    """The project's paths that are followed, and those that `also` would add."""
    if ledger.name != names.LEDGER:
        return []
    values = ledger.settings.records + (also.get_all(RECORDS) if also else [])
    paths = (posixpath.normpath(value.replace("\\", "/")).lstrip("/") for value in values if value)
    return list(dict.fromkeys(path for path in paths if path.partition("/")[0] != ".."))


def tree_at(ledger: Ledger, commit: str, source: str) -> str | None:
    """The source's tree, or its blob if it is one file."""
    return ledger.objects.find(f"{commit}:{'' if source == '.' else source}")


def _differs(ledger: Ledger, commit: str, other: str | None, path: str) -> bool:
    return not other or tree_at(ledger, commit, path) != tree_at(ledger, other, path)


def _key_of(source: str) -> str:
    return sha256(source.encode(errors="replace"))


def follow(ledger: Ledger) -> None:
    for source in sources(ledger) if ledger.trunks.default_tips else ():
        with ledger.gaps.optional("changes to decision records"):
            _follow(ledger, source, ledger.trunks.default_tips[-1])


def follow_again(ledger: Ledger, undone: str) -> None:
    """Take in the edits that were left out of a record, once the correction that overruled it is `undone`."""
    catalog = ledger.catalog
    fix = catalog.entry(undone)
    if fix.author != adr.AUTHOR and any(adr.file_of(catalog.entry(id_)) for id_ in fix.supersedes):
        for tip, source in product(ledger.trunks.default_tips[-1:], sources(ledger)):
            if tree_at(ledger, tip, source):
                with ledger.gaps.optional("changes to decision records"), ledger.writing():
                    _catch_up(ledger, source, tip, Progress(ledger, source, tip))


def _follow(ledger: Ledger, source: str, tip: str) -> None:
    def stamp() -> list[object]:
        return [tree_at(ledger, tip, source), ledger.catalog.count_imports(_key_of(source))]

    fact = facts.followed(source)
    if stamp()[0] and ledger.catalog.db.get(fact) not in (stamp(), [*stamp(), tip]):
        with ledger.writing():
            progress = Progress(ledger, source, tip)
            is_current = progress.is_done or _catch_up(ledger, source, tip, progress)
            # A clone that is behind looks again when the branch moves.
            ledger.catalog.db.set(fact, stamp() if is_current else [*stamp(), tip])


def _catch_up(ledger: Ledger, source: str, tip: str, progress: "Progress") -> bool:
    """Import what is new at `tip`, and say whether that is the latest that any clone has read."""
    from git_lifeline.importing.records.importer import Reading, import_at

    record = progress.record()
    try:
        problems = import_at(ledger, source, tip, Reading(may_replace=progress.may_replace())).problems
    except InvalidInput as error:
        problems = [str(error)]
    for problem in problems[:5]:
        ledger.reporter.notice(f"in {source} on the default branch, {problem}")
    ledger.add(record, source)
    return bool(record)


def preview(ledger: Ledger, base: str | None, tip: str) -> list[str]:
    """Import into a ledger in memory what a merge of `tip` would, and return the ids of those records."""
    ids: list[str] = []
    for source in sources(ledger, ledger.repo.team_config_at(tip)):
        start = base if source in sources(ledger) else None
        is_changed = partial(_differs, ledger, tip, start)
        if tree_at(ledger, tip, source) and is_changed(source):
            from git_lifeline.importing.records.importer import Reading, import_at

            with suppress(InvalidInput):
                read = import_at(ledger, source, tip, Reading(may_replace=is_changed)).records
                changed = (one for one in read if is_changed(one.path))
                ids += (one.id for one in changed if start or one.change != "unchanged")
    return ids


class Progress:
    """How far `source` has been imported, seen from `commit`, so that a clone that is behind undoes nothing.

    Each import leaves an `imported` record, which names the records that it came after.
    """

    def __init__(self, ledger: Ledger, source: str, commit: str) -> None:
        self._ledger, self._source, self._commit = ledger, source, commit
        self._tree = tree_at(ledger, commit, source)
        found = ledger.catalog.records(IMPORTED, about=_key_of(source))
        sound = {Item.of(one).digest: one for one in found if _is_sound(one)}
        earlier = {digest for one in sound.values() for digest in one.more["after"]}
        self._heads = {digest: one for digest, one in sound.items() if digest not in earlier}
        self._newest_reader = max((one.more["reader"] for one in sound.values()), default=0)
        # With several heads, two clones imported at once, and both their versions may be in force.
        marks = [one.more for one in self._heads.values()]
        self.is_done = len(marks) == 1 and marks[0]["tree"] == self._tree and marks[0]["reader"] >= READER

    def _last_change(self) -> tuple[str, int]:
        repo, paths = self._ledger.repo, [self._source]
        [last] = history.log(repo, [self._commit], "-1", "--first-parent", changes=False, paths=paths)
        return last.id, history.times_of(repo, [last.id])[last.id]

    def _is_ahead(self) -> bool:
        """Whether the commit has every change that was imported, or is known to have been rewritten since."""
        repo = self._ledger.repo
        lacking = [one for one in self._heads.values() if not is_ancestor(repo, one.commit, self._commit)]
        if not lacking or repo.is_shallow:
            return not lacking
        later, changed = ["HEAD", *self._ledger.trunks.default_tips], self._last_change()[1]
        return all(
            changed > one.ts.timestamp() and not any(is_ancestor(repo, one.commit, tip) for tip in later)
            for one in lacking
        )

    def may_replace(self) -> Callable[[str], bool]:
        """Which files may replace their earlier versions. A newer reader's reading of a text stays."""
        if not self._is_ahead():
            return lambda _: False
        if self._newest_reader <= READER:
            return lambda _: True
        heads = [one.commit for one in self._heads.values()]
        return lambda file: any(_differs(self._ledger, self._commit, head, file) for head in heads)

    def record(self) -> list[Item]:
        """To store with the import. Clones that make the same import make the same record."""
        if self.is_done or not self._tree or not self._is_ahead():
            return []
        commit, time = self._last_change()
        more = {"tree": self._tree, "reader": READER, "after": sorted(self._heads)}
        ts = when.of_commit(time)
        return [Item.of(Record(IMPORTED, _key_of(self._source), ts, TOOL, commit=commit, more=more))]


def _is_sound(record: Record) -> bool:
    match record.more:
        case {"tree": str(), "reader": int(), "after": list(after)}:
            return bool(record.commit) and all(isinstance(digest, str) for digest in after)
    return False
