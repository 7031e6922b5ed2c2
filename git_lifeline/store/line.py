"""A line: keeping its catalog in step with its refs, and the one way to move them."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple, TypeVar

from git_lifeline import files
from git_lifeline.errors import InvalidInput, LedgerBusy, LifelineError
from git_lifeline.gaps import Gaps
from git_lifeline.git import branch_keys, commits, damage, refs
from git_lifeline.git.commits import NewCommit
from git_lifeline.git.objects import BadObject
from git_lifeline.git.process import GitError
from git_lifeline.model.branch import DETACHED, GUEST
from git_lifeline.model.entry import Entry
from git_lifeline.model.origin import origins
from git_lifeline.store import facts, names, standing, trees, waiting
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.database import Database
from git_lifeline.store.item import Item, entries_of, is_item_path, name_in
from git_lifeline.store.spool import BATCH, Items, Spool
from git_lifeline.store.state import LineState

T = TypeVar("T")
Plan = tuple[Mapping[str, NewCommit | str], Items]
"""Where each ref should go (a commit to write, or one that exists), and the items that adds."""

_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.5, 1, 1, 1, 2)


class RefsLost(LifelineError):
    code = "refs-lost"

    def __init__(self, line: str, lost: Mapping[str, str | None]) -> None:
        ref, tip = min(lost.items())
        more = f", and so are {len(lost) - 1} more" if len(lost) > 1 else ""
        option = "" if line == names.LEDGER else f" --line {line}"
        super().__init__(
            f"{ref} is deleted, damaged or rewound{f' (it was at {tip[:12]})' if tip else ''}{more}",
            hint=f"`git lifeline rebuild{option}` restores it from the reflog, the cache and the remote",
        )
        self.lost = lost


class _Delta(NamedTuple):
    """How the refs differ from those that the catalog reflects."""

    found: Spool
    places: dict[str, str]
    """Where the found items wait, by path."""
    missing: list[tuple[str, Item]]
    """What a ref had and has no longer, each with that ref."""

    def rewound(self) -> set[str]:
        """The refs that have lost something that no new tombstone accounts for."""
        if not self.missing:
            return set()
        from git_lifeline.store.ingest import ingest

        with closing(Database.create(None)) as db:
            ingest(db, (item for item in self.found if item.redacts), Gaps())
            return {ref for ref, item in self.missing if not Catalog(db).is_redacted(item.value)}


class Line(LineState):
    """One line of one repository, for the length of one operation."""

    _is_just_listed = False

    def open(self, tips: Mapping[str, str]) -> None:
        """Make the catalog reflect the refs, of which `tips` is a recent listing."""
        self.tips = dict(tips)
        db = Database.open(self.catalog_path)
        if db and db.get(facts.TIPS) == self.tips and not self.detached:
            self._use(db)
            self._is_just_listed = True
        elif self.detached:
            self._use(db.in_memory() if db else Database.create(None))
            self._catch_up()
        else:
            self.db = db
            with self.writing():
                pass
        if self._redacted_elsewhere():
            with self.writing():
                self._ingest([])
        for ref, fault in self.skipped.items():
            self.reporter.notice(f"{ref} {fault}; it is kept, and skipped")

    def _redacted_elsewhere(self) -> bool:
        """Whether any line has redacted something since we last looked for copies in this one."""
        if not (self.tips and self.redacted_ids_file.exists()):
            return False
        return self.redacted_ids_file.stat().st_size != self.catalog.db.get(facts.REDACTIONS_SEEN)

    def _use(self, db: Database) -> None:
        if self.db:
            self.db.close()
        self.db, self.catalog = db, Catalog(db, self.gists.of, self._branch_name)
        self.check_out(self.branch_keys, self.tickets)

    def _branch_name(self, key: str) -> str:
        return branch_keys.local(self.repo).get(key, DETACHED)

    def check_out(self, keys: Collection[str] = (), tickets: Collection[str] = ()) -> None:
        """Put in force the pending entries of these branches, and those with these ids, and no others."""
        if keys or tickets or self.branch_keys or self.tickets:
            standing.lay_over(self.catalog.db, keys, tickets)
        self.branch_keys, self.tickets = keys, tickets

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out, with the catalog current. Nests."""
        if self.is_locked or self.detached:
            yield
            return
        with self.lock():
            db = Database.open(self.catalog_path)
            # A writer that came between has changed the catalog too. Any other move fails our swap.
            if not (self._is_just_listed and db and db.get(facts.TIPS) == self.tips):
                self.tips = self.list_tips()
            self._is_just_listed = False
            if not db or self._outgrown(db):
                self.gists.forget()  # A new catalog cannot tell what was redacted since the old one.
                db = Database.create(self.catalog_path)
            self._use(db)
            self.is_locked = True
            try:
                with self.catalog.db.transaction():
                    self._catch_up()
                    yield
            finally:
                self.is_locked = False

    def _outgrown(self, db: Database) -> bool:
        """Whether a ref has since moved to a format that we must skip, or lost its past to a purge."""
        known, skipped = db.get(facts.TIPS) or {}, db.get(facts.SKIPPED)
        for ref, tip in self.tips.items():
            if tip and known.get(ref, tip) != tip and ref not in skipped:
                if fault := trees.format_fault(self.objects, tip):
                    if fault.is_newer:
                        return True
                elif not self.objects.find(known[ref]) and trees.restart_mark(self.objects, tip):
                    return True
        return False

    def _catch_up(self) -> None:
        db = self.catalog.db
        known = db.get(facts.TIPS)
        if known == self.tips:
            return
        expected = self.logged_tips() if known is None else known
        lost = {ref: expected.get(ref) for ref in {*expected, *self.tips} if not self.tips.get(ref)}
        known, skipped = known or {}, self.skipped
        delta, olds = _Delta(Spool(), {}, []), dict[str, str | None]()
        for ref, tip in sorted(self.tips.items(), key=lambda pair: not names.waits_in(pair[0])):
            if ref in lost or tip == known.get(ref) or not names.is_known_ref(self.name, ref):
                continue
            old = olds[ref] = None if skipped.pop(ref, None) else known.get(ref)
            if fault := trees.format_fault(self.objects, tip):
                skipped[ref] = fault.reason
            try:
                if not fault:
                    self._read_ref(ref, old, tip, delta)
                elif old or fault.is_damaged:
                    lost[ref] = old
            except BadObject:
                lost[ref] = old
        self.stop_if_damaged()
        lost |= {ref: olds[ref] for ref in delta.rewound()}
        for ref in known.keys() - self.tips.keys():  # A waiting ref is deleted once all of it is shared.
            place = names.waits_in(ref)
            if place and waiting.names_in(self.catalog, place) <= {name_in(one.path) for one in delta.found}:
                del lost[ref]
        if lost:
            raise RefsLost(self.name, lost)
        db.set(facts.SKIPPED, skipped)
        self._ingest(delta.found, delta.places)

    def _read_ref(self, ref: str, old: str | None, new: str, delta: _Delta) -> None:
        """Collect what `ref` has gained, and what it has lost that we know it had. Waiting refs go first."""
        place, (found, places, missing) = names.waits_in(ref), delta
        for (path, before, _), item in trees.arrivals(self.objects, self.reporter, self.name, ref, old, new):
            if isinstance(item, Item):
                if not place:
                    places.pop(path, None)
                    found.append(item)
                elif self.catalog.lacks(item, place):
                    places[path] = place
                    found.append(item)
                continue
            if item:
                self.reporter.notice(f"{ref}:{path} is left out: {item}")
            with suppress(InvalidInput):
                if before and is_item_path(path):
                    missing.append((ref, trees.load(self.objects, self.name, ref, path, before)))

    def _ingest(self, items: Items, places: Mapping[str, str] = {}) -> None:
        from git_lifeline.store.ingest import ingest

        batches = items.batches() if isinstance(items, Spool) else [items]
        tracked = self.reporter.track(batches, "Cataloguing entries", len(items) // BATCH + 1)
        dropped = [item for batch in tracked for item in ingest(self.catalog.db, batch, self.gaps, places)]
        self.catalog.db.set(facts.TIPS, self.tips)
        self.check_out(self.branch_keys, self.tickets)
        if self.catalog.has_tombstones() or self.redacted_ids_file.exists():
            self._apply_tombstones(items, dropped)

    def _apply_tombstones(self, items: Items, dropped: Sequence[Item]) -> None:
        """Quarantine what was `dropped`, start its refs again, and redact the echoes that only we have."""
        from git_lifeline.store import echoes, quarantine, restart

        self.dropped += dropped
        # Starting from every tombstone is quicker than looking at each of very many entries.
        is_large = len(items) > BATCH
        arrived = self.catalog.every_tombstone() if is_large else list(items)
        if not self.detached:
            quarantine.keep(self, dropped)
            if paths := restart.paths_by_ref(self, arrived, dropped):
                self.advance(lambda: (restart.moves(self, paths), ()), "restart after a redaction")
        if values := echoes.among_arrivals(self, arrived, is_large=is_large):
            self.add(map(Item.of, values), "a redaction")

    def advance(self, plan: Callable[[], Plan], why: str, places: Mapping[str, str] = {}) -> Items:
        """Carry out `plan`, planning again whenever something else, such as a push, moves a ref first."""
        with self.writing():
            for pause in _PAUSES:
                moves, items = plan()
                if not moves:
                    return ()
                if self.detached or self._swap(moves, why):
                    self._ingest(items, places)
                    self._drop_empty_refs()
                    return items
                time.sleep(pause)
                self.tips = self.list_tips()
                self._catch_up()
        from git_lifeline.git import locks

        if held := locks.find(self.repo, [f"{self.prefix}*"]):
            hint = "wait for it to finish; if no git is running, delete that file"
            raise LedgerBusy(str(held[0]), hint=hint)
        raise LedgerBusy(f"a ref under {self.prefix}")

    def _drop_empty_refs(self) -> None:
        places = {ref: place for ref in self.tips if (place := names.waits_in(ref))}
        empty = [ref for ref, place in places.items() if not waiting.names_in(self.catalog, place)]
        if empty and not self.detached:
            refs.assign(self.repo, dict.fromkeys(empty))
            self.tips = {ref: tip for ref, tip in self.tips.items() if ref not in empty}
            self.catalog.db.set(facts.TIPS, self.tips)

    def add_guests(self, items: Iterable[Item]) -> None:
        """Put them in the catalog alone."""
        if new := [item for item in items if self.catalog.lacks(item, GUEST)]:
            with self.writing():
                new = [item for item in new if self.catalog.lacks(item, GUEST)]
                self._ingest(new, {item.path: GUEST for item in new})

    def _swap(self, moves: Mapping[str, NewCommit | str], why: str) -> bool:
        if self.reading and self.repo.is_root_visiting:
            raise PermissionError("a read by root must leave no object that the owner cannot write beside")
        new_commits = [move for move in moves.values() if isinstance(move, NewCommit)]
        with self.reporter.working("Writing commits"):
            written = iter(commits.write(self.repo, new_commits))
        targets = {ref: next(written) if isinstance(move, NewCommit) else move for ref, move in moves.items()}
        if not refs.swap(self.repo, {r: (self.tips.get(r), new) for r, new in targets.items()}, why):
            return False
        self.tips |= targets
        return True

    def add(
        self, items: Iterable[Item], source: str | None = None, places: Mapping[str, str] = {}
    ) -> Sequence[Item]:
        """Store whichever of `items` are new, one commit a ref, and return those.

        `source` says where a batch from elsewhere came from; such a batch leaves out what cannot be written.
        `places` says where those are to wait that must not be shared yet, by their paths.
        """
        best: dict[str, Item] = {}
        for item in items:
            if (path := item.path) not in best or item.beats(best[path].data):
                best[path] = item

        def plan() -> Plan:
            homes: dict[str, list[Item]] = defaultdict(list)
            is_empty = not (self.catalog.position()[1] or self.catalog.last_record())
            for path, item in best.items():
                place = places.get(path)
                if is_empty or self.catalog.lacks(item, place):
                    home = self.waiting_prefix + place if place else item.ref(self.name, self.tips)
                    homes[home].append(item)
            for ref, fault in self.skipped.items():
                if homes.pop(ref, None) and not source:
                    hint = "upgrade git-lifeline, or write to another thread"
                    raise LifelineError(f"{ref} {fault}", hint=hint)
            moves = {ref: _commit(self.tips.get(ref), group, source) for ref, group in homes.items()}
            return moves, [item for group in homes.values() for item in group]

        why = f"take in {source}" if source else "record"
        with self.writing():
            return list(self.repairing(lambda: self.advance(plan, why, places)))

    def repairing(self, work: Callable[[], T]) -> T:
        """Do `work`. If damaged objects may be why it fails, repair the refs and do it again."""
        try:
            return work()
        except (RefsLost, BadObject, GitError) as error:
            is_unrelated = isinstance(error, GitError) and not damage.is_blamed_in(error.detail)
            if is_unrelated or self.repaired is not None:
                raise
        self.repair()
        return work()

    def stop_if_damaged(self) -> None:
        """Leave nothing out for being unreadable until a repair has been tried."""
        if self.objects.has_missed and self.repaired is None and not self.detached:
            raise BadObject(f"of line '{self.name}'", "is missing or corrupt")

    def follow_lenders(self) -> None:
        """A clone that borrows objects loses some when the lender purges or prunes. Both touch its packs."""
        if not (lenders := damage.lenders(self.repo)):
            return
        from git_lifeline.store import recover

        seen = self.repo.cache_dir / "lenders"
        with suppress(OSError):  # A lender is away, or nothing can be written here.
            times = " ".join(str((lender / "pack").stat().st_mtime_ns) for lender in lenders).encode()
            if seen.exists() and seen.read_bytes() == times:
                return
            if not recover.is_sound(self.repo):
                self.repair()
            if self.repaired is None or recover.is_sound(self.repo):
                files.replace(seen, times)

    def repair(self, *, insist: bool = False) -> list[str]:
        """Restore every line's refs that lead to a missing or corrupt object, and return them.

        Only to `insist` are objects given up that may merely be out of reach.
        """
        from git_lifeline.store import recover

        self.repaired = []
        if self.detached or (self.reading and self.repo.is_root_visiting):
            return []
        if not insist and damage.is_out_of_reach(self.repo):
            return []
        with self.reporter.working("Repairing"):
            restored = recover.repair(self)
        if self.is_locked:
            self._catch_up()
        for ref in () if insist else restored:
            hint = "`git lifeline pull` brings whatever else a remote has"
            self.reporter.notice(f"{ref} had lost objects, and is restored from what is here", hint=hint)
        return restored

    def restore(self, lost: Mapping[str, str | None]) -> list[str]:
        """Put these refs back, each given with its last known tip."""
        from git_lifeline.store import recover

        return recover.restore(self, lost)


def _commit(base: str | None, items: Sequence[Item], source: str | None) -> NewCommit:
    contents = ({} if base else {"format": trees.FORMAT}) | {item.path: item.data for item in items}
    first = items[0].value
    if len(items) > (1 if source else 2):  # A replacement is two entries, and reads as the first.
        new = NewCommit(base, contents, f"import: {len(items)} from {source or 'a batch'}")
    elif isinstance(first, Entry):
        new = NewCommit(base, contents, f"{first.kind}: {first.summary}", first.author, first.ts.timestamp())
    else:
        about = first.entries[0].summary if first.entries else first.id[:12]
        new = NewCommit(base, contents, f"{first.type}: {about}", first.by, first.ts.timestamp())
    return new._replace(is_anonymous=any(map(_has_no_address, entries_of(items))))


def _has_no_address(entry: Entry) -> bool:
    return not entry.code.user if entry.code else bool(origins(entry.body)) and "@" not in entry.author
