"""What the site shows of a line. It depends on the entries alone, and never on the checkout or the clock."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice

from git_lifeline.export.markup import name_of, plain
from git_lifeline.export.project import Project
from git_lifeline.git.renames import folders_of
from git_lifeline.graph.relations import edge_of
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import adr, links
from git_lifeline.model import body as bodies
from git_lifeline.model.details import NO_DETAILS, Details
from git_lifeline.model.digest import sha256
from git_lifeline.model.entry import HUMAN, Entry, is_id
from git_lifeline.model.row import Row
from git_lifeline.model.sources import name_of as name_of_source
from git_lifeline.store import patterns, published, sources
from git_lifeline.store.catalog import Catalog

_CHAIN = 25
"""How many earlier versions, and how many later ones, a page lists."""


@dataclass(eq=False)
class EntryPage:
    """A published entry."""

    row: Row
    entry: Entry
    is_clerical: bool
    """It only pins, links, lands or marks a replacement, and says nothing of its own."""
    pinned: bool = False
    is_outdated: bool = False
    """It was amended, or its record was edited or moved. That reverses no decision."""
    is_replaced: bool = False
    """Even if by an entry that has no page."""
    settled: datetime | None = None
    """For a record, when its status last changed."""
    paths: list[str] = field(default_factory=list)
    details: Details = NO_DETAILS
    """Those that have its patterns."""
    sources: list[tuple[str, str]] = field(default_factory=list)
    replaces: list["EntryPage"] = field(default_factory=list)
    replaced_by: list["EntryPage"] = field(default_factory=list)
    corrections: list["EntryPage"] = field(default_factory=list)
    """Those that withdraw it with no replacement."""
    targets: list["EntryPage"] = field(default_factory=list)
    """What it corrects, pins or links."""
    rivals: list["EntryPage"] = field(default_factory=list)
    relations: list[tuple[str, "EntryPage"]] = field(default_factory=list)
    thread: "ThreadPage | None" = None

    def __post_init__(self) -> None:
        self.kind, self.url = self.row.kind, f"entries/{self.row.id}.html"
        self.title, self.gist = plain(self.row.summary), plain(self.row.gist.text).replace("`", "")
        self.date = self.entry.ts.date().isoformat()
        self.record = adr.file_of(self.entry)

    @property
    def is_listed(self) -> bool:
        """The others have a page, and the pages of the entries that they concern say what they do."""
        is_imported_status = self.kind == "correction" and self.entry.author == adr.AUTHOR
        return not (self.is_clerical or self.is_outdated or is_imported_status or self.kind == "relation")

    @property
    def author(self) -> str:
        entry = self.entry
        if entry.author == adr.AUTHOR:
            return ""
        names = map(name_of, [entry.author, *([] if entry.agent == HUMAN else [entry.agent])])
        return ", with ".join(filter(None, names))

    @cached_property
    def status(self) -> str:
        if self.row.standing:
            return "Contested" if self.rivals else {"decision": "In force", "open": "Open"}.get(self.kind, "")
        if self.is_replaced:
            earlier = "Earlier proposal" if self.record and self.kind == "open" else "Earlier version"
            return earlier if self.is_outdated else "Replaced"
        for one in self.corrections:
            if one.entry.author == adr.AUTHOR:
                return plain(one.row.summary.partition(":")[0])
        return "Closed" if self.kind == "open" else "Retracted"

    @property
    def current(self) -> list["EntryPage"]:
        """What is in force in its place."""
        return [one for one in self._reach(lambda item: item.replaced_by) if one.row.standing]

    @property
    def chain(self) -> list["EntryPage"]:
        """Its earlier and later versions with itself, oldest first. Empty if there are none."""
        # Not by date, since a record's later version may bear an earlier one.
        earlier = list(islice(self._reach(lambda item: item.replaces), _CHAIN))
        later = list(islice(self._reach(lambda item: item.replaced_by), _CHAIN))
        return list(dict.fromkeys([*earlier[::-1], self, *later])) if earlier or later else []

    def _reach(self, step: Callable[["EntryPage"], list["EntryPage"]]) -> Iterator["EntryPage"]:
        waiting, seen = [self], {self}
        for item in waiting:
            for other in (other for other in step(item) if other not in seen):
                seen.add(other)
                waiting.append(other)
                yield other


def _position(item: EntryPage) -> tuple[int, str]:
    return item.row.rank, item.row.id


@dataclass
class ThreadPage:
    title: str
    url: str
    closed: bool
    items: list[EntryPage]
    """Newest first."""
    live: list[EntryPage]


@dataclass
class FolderPage:
    path: str
    inside: list[EntryPage] = field(default_factory=list)
    """The decisions on it or on anything in it, newest first."""
    on_all: list[EntryPage] = field(default_factory=list)
    """Those that are linked to the folder itself."""
    children: list["FolderPage"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.title = "The whole project" if self.path == "." else plain(self.path)
        self.name = "Top level" if self.path == "." else plain(posixpath.basename(self.path))
        self.url = f"folders/{_file_name(self.path)}.html"


def _file_name(text: str) -> str:
    """No text chooses where a file is written."""
    return sha256(text.encode())[:16]


class Contents:
    def __init__(self, ledger: Ledger) -> None:
        ledger.check_out(())
        catalog, self.project = ledger.catalog, Project(ledger)
        shown = published.publishable(catalog)
        rows = [row for row in catalog.history(shared=True) if row.id in shown]
        tracked = ledger.reporter.track(rows, "Reading entries", len(rows))
        self.by_id = {row.id: EntryPage(row, catalog.entry(row.id), bool(shown[row.id])) for row in tracked}
        self.items = list(self.by_id.values())
        """Newest first, as are the other lists."""
        self._connect(catalog)
        self.listed = [item for item in self.items if item.is_listed]
        self.decisions, self.questions, bootstraps = (
            [item for item in self.items if item.kind == kind and item.row.standing]
            for kind in ("decision", "open", "bootstrap")
        )
        self.rules = [item for item in self.decisions if item.details.patterns]
        self.redacted = {id_: self._some(catalog.successors(id_)) for id_ in published.redacted(catalog)}
        """Each with whatever is in force in its place."""
        for item in self.listed:
            item.settled = self._settled(catalog, item) if item.record else None
        self.timeline = sorted(self.listed, key=lambda item: item.settled or item.entry.ts, reverse=True)
        self.identity = next(iter(bootstraps), None)
        self.threads = list(self._threads(catalog))
        self.folders = self._folders()
        self.top_folders = [folder for path, folder in self.folders.items() if "/" not in path]
        # Where a record was imported several times, its page is that of the latest version.
        latest = sorted(self.items, key=lambda item: (not item.is_outdated, _position(item)))
        self.records = {item.record: item for item in latest if item.record}

    def _settled(self, catalog: Catalog, item: EntryPage) -> datetime | None:
        """When a record came to its present status, if the ledger knew it with another."""
        status = item.kind, item.row.standing
        for _ in range(_CHAIN):
            if not (earlier := next((one for one in item.replaces if one.is_outdated), None)):
                break
            fixes = (row for row in catalog.children(earlier.row.id) if row.kind == "correction")
            if (earlier.kind, all(row.summary.startswith(adr.REPLACED) for row in fixes)) != status:
                return self.project.first_had(item.record or "", adr.text_of(item.entry))
            item = earlier
        return None

    def _some(self, ids: Iterable[str | None]) -> list[EntryPage]:
        return [self.by_id[id_] for id_ in ids if id_ in self.by_id]

    def _connect(self, catalog: Catalog) -> None:
        heirs: defaultdict[str, list[str]] = defaultdict(list)
        for parent, id_, successor, revises in published.corrections(catalog):
            if revises and parent in self.by_id:
                self.by_id[parent].is_outdated = True
            if successor:
                heirs[parent].append(successor)
            elif parent in self.by_id:
                self.by_id[parent].corrections += self._some([id_])
        for old in self._some(list(heirs)):
            found, old.is_replaced = list(heirs[old.row.id]), True
            for id_ in found:  # Past those that are redacted.
                found += (heir for heir in heirs.get(id_, ()) if id_ not in self.by_id and heir not in found)
            for new in self._some(dict.fromkeys(found)):
                old.replaced_by.append(new)
                new.replaces.append(old)
        for item in self._some(row.id for row in catalog.pinned()):
            item.pinned = True
        for id_, rivals in catalog.contested().items():
            for item in self._some([id_]):
                item.rivals = self._some(rivals)
        for item in self.items:
            self._add_links(catalog, item)

    def _add_links(self, catalog: Catalog, item: EntryPage) -> None:
        entry = item.entry
        # Inferred links come from the `code` field, which is not published.
        said = catalog.paths_of(entry.id) if item.kind == "decision" else {}
        own = (path for path in bodies.items(entry.body, "paths") if path not in said)
        item.paths = sorted({*own, *(path for path, (how, _) in said.items() if how == links.NAMED)})
        item.details = patterns.of(catalog, entry.id)
        item.sources = [(name_of_source(one), one["quote"]) for one in sources.of(catalog, entry.id)]
        if item.is_clerical or item.kind in ("correction", "relation"):
            item.targets = self._some(entry.parents)
        edge = item.kind == "relation" and item.row.standing and edge_of(entry.id, entry.body)
        if edge and len(ends := self._some([edge.source, edge.target])) == 2:
            verb = edge.rel.replace("_", " ")
            ends[0].relations.append((f"This {verb}", ends[1]))
            ends[1].relations.append((f"That {verb} this", ends[0]))

    def _threads(self, catalog: Catalog) -> Iterator[ThreadPage]:
        members = defaultdict(list)
        for item in self.listed:
            members[item.row.thread].append(item)
        for one in catalog.threads():
            if one.key != bodies.MAIN and members[one.key]:
                live = self._some(row.id for row in catalog.live_checkpoints(one.key))
                url, opening = f"threads/{_file_name(one.key)}.html", self._some([one.key])
                title = opening[0].title if opening else plain(one.key[:8] if is_id(one.key) else one.key)
                thread = ThreadPage(title, url, one.closed, members[one.key] + opening, live)
                for item in thread.items:
                    item.thread = thread
                yield thread

    def _folders(self) -> dict[str, FolderPage]:
        found: dict[str, FolderPage] = {}

        def folder(path: str) -> FolderPage:
            return found.get(path) or found.setdefault(path, FolderPage(path))

        for item in self.decisions:
            homes = {self.project.folder_of(path) for path in item.paths}
            outer = {above for home in homes for above in folders_of(home)} - {"."}
            for path in homes | outer:
                folder(path).inside.append(item)
            for path in homes.intersection(item.paths):
                folder(path).on_all.append(item)
        found = dict(sorted(found.items()))
        for path, one in found.items():
            if "/" in path and (parent := found.get(posixpath.dirname(path))):
                parent.children.append(one)
        return found

    def above(self, folder: FolderPage) -> list[EntryPage]:
        """The decisions on the whole of a folder that holds this one, and not on this one too."""
        outer = filter(None, map(self.folders.get, folders_of(folder.path)))
        own = set(folder.inside)
        return list(dict.fromkeys(item for one in outer for item in one.on_all if item not in own))
