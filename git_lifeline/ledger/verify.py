"""`verify`: checking a line's objects, without trusting the catalog."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from git_lifeline.errors import InvalidInput
from git_lifeline.git.objects import BadObject, File
from git_lifeline.git.process import GitError
from git_lifeline.ledger import view_file
from git_lifeline.ledger.open import Ledger, each_ledger, split_id, warn_of_lost_lines
from git_lifeline.model import blob, text, tombstone
from git_lifeline.model import body as bodies
from git_lifeline.model.entry import Entry
from git_lifeline.model.record import Record
from git_lifeline.store import names, trees
from git_lifeline.store.item import Item, is_item_path
from git_lifeline.view import grammar


@dataclass(slots=True)
class Verified:
    entries: int = 0
    damage: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unresolved: list[tuple[str, str]] = field(default_factory=list)
    """An entry, and as `line:id` a parent of it in a line that this clone does not have."""
    cross_line: list[tuple[str, str]] = field(default_factory=list)
    """Likewise, for a parent that another line here does hold."""

    @property
    def ok(self) -> bool:
        return not self.damage


def verify(ledger: Ledger, *, mesh: bool = True) -> Verified:
    """Without `mesh`, the line must stand alone: a parent in any other line is damage."""
    warn_of_lost_lines(ledger.repo, ledger.reporter)
    report = Verified()
    entries = {entry.id: entry for entry in _stored_entries(ledger, report)}
    if ledger.detached:  # What has arrived was checked on its way in, and no ref could be moved to hold it.
        entries = {entry.id: entry for entry in ledger.catalog.entries()} | entries
    report.entries = len(entries)
    stubs = _check_tombstones(entries, report)
    missing = [
        (id_, parent)
        for id_, entry in entries.items()
        for parent in entry.parents
        if parent not in entries and parent not in stubs
    ]
    _check_parents(ledger, missing, report, mesh=mesh)
    if (path := view_file.path_of(ledger)) and path.exists() and not _is_exact(path, ledger, entries):
        parsed = view_file.read(path)
        report.damage += (f"{path.name}, {problem}" for problem in parsed.problems)
        for id_ in parsed.entries.keys() & entries.keys():
            # These are outside the id. Once committed, the view's would win in every clone.
            if blob.precedence(parsed.entries[id_]) < blob.precedence(entries[id_]):
                report.damage.append(
                    f"{path.name} gives {id_[:12]} an earlier time, or other code, than it has"
                )
        if parsed.conflicted:
            report.damage.append(f"{path.name} has conflict markers")
        if redacted := len(parsed.entries.keys() & stubs):
            report.notes.append(
                f"{path.name} still holds {text.count(redacted, 'redacted entry', 'redacted entries')};"
                " `git lifeline rebuild` leaves them out"
            )
        if extra := len(parsed.entries.keys() - entries.keys() - stubs):
            advice = f"`git lifeline migrate --from {path.name}` takes them in"
            report.notes.append(f"{path.name} holds {text.entries(extra)} that the ledger lacks; {advice}")
    return report


def _check_tombstones(entries: Mapping[str, Entry], report: Verified) -> set[str]:
    """Returns the ids that they account for."""
    found = set()
    for entry in entries.values():
        if lost := tombstone.lost_in(entry):
            found.add(lost.id)
            if lost.id in entries and lost.describes(entries[lost.id]):
                report.notes.append(
                    f"{lost.id[:12]} is redacted, but this clone could not yet rewrite its ref"
                )
            elif lost.id in entries:
                report.notes.append(
                    f"the tombstone {entry.id[:12]} does not describe {lost.id[:12]}, which stays"
                )
    return found - entries.keys()


def _is_exact(path: Path, ledger: Ledger, entries: Mapping[str, Entry]) -> bool:
    """Whether the view is these entries, or the first of them. Writing is quicker than parsing."""
    with path.open("rb") as file:
        for block in grammar.render(filter(None, map(entries.get, ledger.catalog.ids()))):
            if (found := file.read(len(block))) != block:
                return not found
        return not file.read(1)


def _load(ledger: Ledger, ref: str, path: str, file: File) -> Entry | Record:
    """A sound entry needs no schema, whose import would double the time of a small ledger."""
    with suppress(ValueError, LookupError, TypeError, RecursionError, BadObject):  # The full check names it.
        data = ledger.objects.read(file.oid, limit=blob.MAX_BLOB)
        item = Item(entry := blob.decode(data), data)
        if file.mode == "100644" and entry.verify() and (item.ref(ledger.name), item.path) == (ref, path):
            return entry
    return trees.load(ledger.objects, ledger.name, ref, path, file).value


def _stored_entries(ledger: Ledger, report: Verified) -> Iterator[Entry]:
    files = []
    ledger.objects.expect(ledger.catalog.count())
    for ref, tip in ledger.tips.items():
        try:
            if not names.is_known_ref(ledger.name, ref):
                report.notes.append(f"{ref} is not a ref that this version knows")
            elif fault := trees.format_fault(ledger.objects, tip):
                (report.notes if fault.is_newer else report.damage).append(f"{ref} {fault}")
            else:
                changes = trees.changes(ledger.objects, None, tip)
                files += [(ref, path, file) for path, _, file in changes if file and is_item_path(path)]
        except (BadObject, GitError) as error:
            report.damage.append(f"{ref}: {error}")
    for ref, path, file in ledger.reporter.track(files, "Verifying", len(files)):
        try:
            value = _load(ledger, ref, path, file)
        except (InvalidInput, GitError) as error:
            report.damage.append(f"{ref}:{path}: {error}")
        else:
            if isinstance(value, Entry):
                yield value


def _check_parents(ledger: Ledger, missing: list[tuple[str, str]], report: Verified, *, mesh: bool) -> None:
    homes: dict[str, str] = {}
    for other in each_ledger(ledger.repo, ledger.reporter, but=ledger.name) if missing and mesh else ():
        homes = {parent: other.name for _, parent in missing if other.catalog.find(parent)} | homes
    for child, parent in missing:
        cites = bodies.items(ledger.catalog.entry(child).body, "cites")
        cited = {id_: line for line, id_ in (split_id(cite, ledger.name) for cite in cites)}
        if parent in homes:
            report.cross_line.append((child, f"{homes[parent]}:{parent}"))
        elif mesh and cited.get(parent, ledger.name) != ledger.name:
            report.unresolved.append((child, f"{cited[parent]}:{parent}"))
        else:
            report.damage.append(
                f"entry {child[:12]} has the parent {parent[:12]}, which is not in this line"
            )
