"""Finding what else has to go with redacted entries: their echoes, and the review records that hold them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_lifeline.model import body as bodies
from git_lifeline.model import record as records
from git_lifeline.model import tombstone, when
from git_lifeline.model.branch import TOOL
from git_lifeline.model.checkpoint import Progress
from git_lifeline.model.echo import Echo, echo_in, fingerprint, is_amendment
from git_lifeline.model.entry import Entry
from git_lifeline.model.origin import origins
from git_lifeline.model.record import APPROVED, PROPOSAL, REJECTED, Record
from git_lifeline.model.text import one_line
from git_lifeline.model.tombstone import Tombstone
from git_lifeline.store import facts
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.item import Item, entries_of
from git_lifeline.store.state import LineState

_NEIGHBOURS = """SELECT child FROM edges WHERE parent = ?1 UNION SELECT id FROM entries WHERE successor = ?1
    UNION SELECT id FROM entries WHERE pin = ?1 UNION SELECT id FROM entries WHERE thread = ?1
    UNION SELECT id FROM links WHERE name = ?1 AND how = 'amends'"""


class Target(NamedTuple):
    """An entry, or a proposed one, that is to be redacted."""

    entry: Entry
    lost: Tombstone
    source: str | None
    """The entry that it repeats, if it is an echo."""
    is_recorded: bool


class EchoSearch:
    """It only reads. `tombstones` gives what to store."""

    def __init__(self, catalog: Catalog, elsewhere: Collection[str] = ()) -> None:
        """`elsewhere` are the ids that other lines have redacted, of which this one may hold copies."""
        self._catalog, self._elsewhere = catalog, elsewhere
        self._queue: list[str] = []
        self.targets: dict[str, Target] = {}
        self._proposals: list[Record] = []
        self.in_review: set[str] = set()

    def add(self, entry: Entry, lost: Tombstone, source: str | None = None) -> None:
        lost = lost.without_names() if self._catalog.waits_in(entry.id) else lost
        self.targets[entry.id] = Target(entry, lost, source, bool(self._catalog.blob(entry.id)))
        self.look_around(entry.id)

    def look_at(self, ids: Iterable[str]) -> None:
        self._queue += ids

    def look_around(self, id_: str) -> None:
        self._queue += [id_, *self._catalog.db.column(_NEIGHBOURS, id_)]

    def run(self, review: Collection[Record] | None = None) -> None:
        """Follow the echoes through the line, and through these review records (default: all)."""
        if review is None:
            review = self._catalog.records(PROPOSAL, APPROVED, REJECTED)
        self._follow()
        proposals = [record for record in review if record.type == PROPOSAL]
        for entry in (entry for proposal in proposals for entry in proposal.entries):
            if not self._lost(entry.id) and (echo := self._echo(entry)):
                self._add_echo(entry, echo)
                self._follow()
        for record in review:
            if held := [id_ for id_ in records.texts_in(record) if self._lost(id_)]:
                self.in_review.update(held)
                if record.type == PROPOSAL and record.id not in held and record not in self._proposals:
                    self._proposals.append(record)

    def _follow(self) -> None:
        catalog = self._catalog
        while self._queue:
            id_ = self._queue.pop()
            if id_ in self.targets or not catalog.blob(id_) or tombstone.lost_in(entry := catalog.entry(id_)):
                continue
            if catalog.records(records.REDACTED, about=id_):  # Somebody approved it, and had not heard.
                self._add_echo(entry, Echo(id_))
            elif echo := self._echo(entry):
                self._add_echo(entry, echo)
            elif _is_free_text(entry):
                self._queue += (row.id for row in catalog.children(id_) if row.kind == "checkpoint")

    def _add_echo(self, entry: Entry, echo: Echo) -> None:
        carried = sorted({fingerprint(entry.id, item) for item in echo.carried})
        self.add(entry, Tombstone.of(entry)._replace(carried=carried), echo.source)

    def _echo(self, entry: Entry) -> Echo | None:
        for origin in origins(entry.body) if "restores" not in bodies.fields(entry.body) else ():
            if self._lost(origin.id) or any(id_.startswith(origin.id) for id_ in self._elsewhere):
                return Echo(origin.id)
        return echo_in(entry, self._lost, self._earlier(entry) if entry.kind == "checkpoint" else ())

    def _lost(self, id_: str) -> Tombstone | None:
        if id_ in self.targets:
            return self.targets[id_].lost
        if stone := self._catalog.tombstone(id_):
            return tombstone.lost_in(stone)
        if len(id_) == 64 and (found := self._catalog.records(records.REDACTED, about=id_)):
            return Tombstone(id_, bodies.MAIN, "note", found[0].ts, (), {})
        return None

    def _earlier(self, entry: Entry) -> Iterator[str]:
        """Its parents and, as a checkpoint in free text has nothing to hand on, those behind such a one."""
        waiting = list(entry.parents)
        for id_ in waiting:
            yield id_
            if self._catalog.blob(id_) and _is_free_text(parent := self._catalog.entry(id_)):
                waiting += (above for above in parent.parents if above not in waiting)

    def tombstones(self, by: str = TOOL, why: str = "") -> list[Entry | Record]:
        """Those that nobody asked for are the same in every clone."""
        now, found = when.now(), list[Entry | Record]()

        def reason(id_: str) -> str:
            source = self.targets[id_].source if id_ in self.targets else None
            if source == id_:
                return self._catalog.records(records.REDACTED, about=id_)[0].why
            if source is None:
                return why or "It was redacted."
            return bodies.compose({}, repeats(source), why)

        for id_, target in self.targets.items():
            if target.is_recorded:
                summary, body = tombstone.summary_for(id_), target.lost.body(reason(id_))
                stone = Entry(kind="note", author=by, summary=summary, body=body, ts=now, checksummed=True)
                found.append(replace(stone, agent=TOOL, model="none", id="") if by == TOOL else stone)
        for id_ in sorted(self.in_review):
            if not self._catalog.records(records.REDACTED, about=id_):
                found.append(Record(records.REDACTED, id_, now, by, reason(id_)))
        return found + [self._without_echoes(proposal) for proposal in self._proposals]

    def _without_echoes(self, proposal: Record) -> Record:
        """A proposal to replace a redacted entry is still wanted. Only its correction repeats the words."""
        first, *corrections = proposal.entries
        clean = (reworded(one, first) if self._lost(one.id) else one for one in corrections)
        return proposal._replace(entries=[first, *clean])


def among_arrivals(line: LineState, arrived: Sequence[Item], *, is_large: bool) -> list[Entry | Record]:
    """The tombstones that are due now that the catalog has these items. A false tombstone gets a notice."""
    catalog, entries = line.catalog, entries_of(arrived)
    for entry in entries:
        if (lost := tombstone.lost_in(entry)) and catalog.blob(lost.id):
            message = f"the tombstone {entry.id[:8]} is refused: it does not describe {lost.id[:8]}"
            line.reporter.notice(f"{message}, which stays", hint=f"ask {one_line(entry.author)} about it")
    redacted = list(filter(None, (item.redacts for item in arrived)))
    seen = catalog.db.get(facts.REDACTIONS_SEEN)
    search = EchoSearch(catalog, _share(line, [id_ for id_ in redacted if not catalog.blob(id_)]))
    is_news = is_large or bool(redacted) or seen != catalog.db.get(facts.REDACTIONS_SEEN)
    for id_ in redacted:
        search.look_around(id_)
    search.look_at(catalog.promoted() if is_news else (entry.id for entry in entries if origins(entry.body)))
    if len(arrived) < catalog.count():  # Otherwise every tombstone is among them, and has led to its echoes.
        search.look_at(entry.id for entry in entries if entry.kind in ("correction", "note", "checkpoint"))
        search.look_at(entry.id for entry in entries if is_amendment(entry))
        proposals = {record.id for record in catalog.records(records.REDACTED)}
        search.look_at(item.value.id for item in arrived if item.value.id in proposals)
    search.run([item.value for item in arrived if isinstance(item.value, Record)])
    if is_news or search.targets:
        search.run()
    return search.tombstones()


def _share(line: LineState, ids: Collection[str]) -> set[str]:
    """Tell the other lines, which may hold promoted copies, and return what all lines have redacted."""
    path = line.redacted_ids_file
    known = path.read_text("ascii", "replace") if path.exists() else ""
    new = "".join(f"{id_}\n" for id_ in ids if id_ not in known)
    if new and not line.detached:
        with path.open("ab") as file:
            file.write(new.encode())
    line.catalog.db.set(facts.REDACTIONS_SEEN, len(known + new))
    return set((known + new).split())


def repeats(source: str) -> str:
    """Why an echo was redacted."""
    return f"It repeats {source[:8]}, which was redacted."


def reworded(correction: Entry, successor: Entry) -> Entry:
    """A correction with the same effect, in the name of `successor`, and with none of its own words."""
    leading = bodies.in_thread(correction.thread, Tombstone.of(correction).fields)
    if "replaced-by" in leading:
        leading["replaced-by"] = successor.id
    return replace(
        successor,
        kind="correction",
        summary=f"Replaced: {tombstone.REDACTED}",
        body=bodies.compose(leading, f"By {successor.id[:8]}."),
        parents=correction.parents,
        ts=correction.ts,
        dedup_key=None,
        id="",
    )


def _is_free_text(entry: Entry) -> bool:
    return entry.kind == "checkpoint" and Progress.read(entry.body) == Progress()
