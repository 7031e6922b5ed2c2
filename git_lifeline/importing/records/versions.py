"""Matching a folder's records with what earlier imports left, and correcting what has changed since."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from git_lifeline.importing.records.files import Found, Source
from git_lifeline.importing.records.words import CHOICES
from git_lifeline.model import adr
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import GUEST
from git_lifeline.model.entry import Entry
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.patterns import former_ids
from git_lifeline.store.scan import mentioning


def _imported(catalog: Catalog) -> list[Entry]:
    records = filter(_file, mentioning(catalog, adr.AUTHOR))
    return [entry for entry in records if catalog.waits_in(entry.id) != GUEST]


def settled_words(catalog: Catalog) -> dict[str, str]:
    """The team's own status words, as earlier imports were told them."""
    words = {}
    for entry in _imported(catalog):
        word, _, status = bodies.mapping(entry.body, "labels").get("settled", "").rpartition("=")
        if word and status in CHOICES and not is_outdated(catalog, entry):
            words[word] = status
    return words


class Earlier:
    """The entries of earlier imports, matched with the records that are there now."""

    def __init__(
        self,
        catalog: Catalog,
        source: Source,
        found: Found,
        now: Mapping[str, Entry],
        exists: Callable[[str], bool],
    ) -> None:
        """`now` has the entry of each record, by its key."""
        self._catalog = catalog
        self.versions: dict[str, list[Entry]] = defaultdict(list)
        """For the id of a record as it is now, its other versions."""
        self.doubts: list[str] = []

        current = {entry.id: entry for entry in now.values()}
        ours = self._from_same_source(source, current)
        in_force = {entry.id for entry in ours if catalog.row(entry.id).standing}
        retired = {now[record.key].id for record in found.records if record.is_retired}
        left_out = {source.prefix + key.partition("#")[0] for key in found.problems}
        # A record that moves back to an old name arrives there anew.
        latest = {one.id: one for one in ours if one.id in in_force or not is_outdated(catalog, one)}
        seen, places = set(map(_file, latest.values())), set(map(_place, latest.values()))
        arrivals = [entry for entry in now.values() if _file(entry) not in seen]
        by_file = defaultdict(list)
        for entry in now.values():
            by_file[_file(entry)].append(entry)
        for old in (old for old in ours if old.id not in current):
            file, new, doubt = _file(old), None, ""
            here, inside = by_file[file], file.startswith(source.prefix)
            # What a person overruled is followed too, so that a move cannot bring it back.
            is_followed = old.id in latest
            if here and adr.part_of(old):
                others = [entry for entry in here if entry.id not in in_force]
                new = next((entry for entry in others if _place(entry) == _place(old)), None)
                if not new and is_followed:
                    new = _renamed(old, others, [one for one in others if _place(one) not in places], inside)
                if not new and file not in left_out:
                    doubt = f"'{old.summary}' is gone, and its entry {old.id[:8]} is still in force"
            elif here:
                # An entry can have only one successor, so of a log's decisions it is the first in force.
                new = min(here, key=lambda entry: (entry.id in retired, entry.kind != "decision"))
                doubt = f"it was one entry, whose pins and links go to '{new.summary}'" if here[1:] else ""
            elif is_followed and not exists(file):
                new = _renamed(old, list(now.values()), arrivals, inside)
                new = new or _moved_meanwhile(catalog, old, latest.values(), by_file)
                if inside and not (new or source.only):
                    doubt = f"the file is gone, and its entry {old.id[:8]} is still in force"
            if doubt and old.id in in_force:
                self.doubts.append(f"{file}: {doubt}")
            if new:
                self.versions[new.id].append(old)

    def _from_same_source(self, source: Source, now: Mapping[str, Entry]) -> list[Entry]:
        imported = _imported(self._catalog)
        if not source.is_outside:
            return list(filter(adr.is_linked, imported))
        # A folder that has moved, or a teammate's copy of it, is known by most of its records.
        votes = Counter(entry.dedup_key for entry in imported if entry.id in now)
        keys = {source.key, *(key for key, count in votes.items() if 2 * count > len(now) > 1)}
        outside, known = [one for one in imported if not adr.is_linked(one)], {one.id for one in imported}
        foreign = {_file(entry) for entry in outside if entry.dedup_key not in keys}
        clashes = (_file(one) for one in now.values() if one.id not in known and _file(one) in foreign)
        doubt = "a record of this name came from another folder, and is not replaced"
        self.doubts += (f"{file}: {doubt}" for file in clashes)
        return [entry for entry in outside if entry.dedup_key in keys]

    def overruled(self, new: Entry) -> Entry | None:
        """The version that keeps `new` out. A proposal that was closed may still come back as accepted."""
        catalog, versions = self._catalog, self.versions[new.id]
        if any((row := catalog.find(one.id)) and row.standing for one in (new, *versions)):
            return None
        binding = (old for old in versions if old.kind in ("decision", new.kind))
        return next((old for old in binding if _is_overruled(catalog, old)), None)


def _file(entry: Entry) -> str:
    return adr.file_of(entry) or ""


def _place(entry: Entry) -> tuple[str, str]:
    return _file(entry), adr.part_of(entry)


def _renamed(old: Entry, now: Sequence[Entry], arrivals: Sequence[Entry], inside: bool) -> Entry | None:
    """Where a record went: the one with its text, or the one new record that is plainly it."""
    text, name = adr.text_of(old), posixpath.basename(_file(old))
    lines = set(text.split("\n"))

    def shares_most(entry: Entry) -> bool:
        other = set(adr.text_of(entry).split("\n"))
        return sum(map(len, lines & other)) > 0.7 * max(sum(map(len, lines)), sum(map(len, other)))

    titled = [entry for entry in arrivals if entry.summary == old.summary]
    matches = (
        [entry for entry in now if adr.text_of(entry) == text]
        or [entry for entry in titled if inside or posixpath.basename(_file(entry)) == name]
        or [entry for entry in arrivals if inside and shares_most(entry)]
    )
    return matches[0] if len(matches) == 1 else None


def _moved_meanwhile(
    catalog: Catalog, old: Entry, latest: Iterable[Entry], by_file: Mapping[str, Sequence[Entry]]
) -> Entry | None:
    """When two clones import at once, the other may have seen the record under the name that it has now."""
    earlier = set(former_ids(catalog, old.id))
    for one in latest if earlier else ():
        if len(here := by_file.get(_file(one), ())) == 1 and earlier.intersection(
            former_ids(catalog, one.id)
        ):
            return here[0]
    return None


def _ours(catalog: Catalog, id_: str) -> list[Entry]:
    """The corrections in force that imports wrote for an entry."""
    return [catalog.entry(row.id) for row in catalog.corrections_of(id_) if row.author == adr.AUTHOR]


def is_outdated(catalog: Catalog, entry: Entry) -> bool:
    return any(adr.marks_new_version(one) for one in _ours(catalog, entry.id))


def _is_overruled(catalog: Catalog, entry: Entry) -> bool:
    """Whether somebody replaced or retracted this, the latest version of a record."""
    is_corrected = any(row.author != adr.AUTHOR for row in catalog.corrections_of(entry.id))
    return is_corrected and not is_outdated(catalog, entry)


def retirement(catalog: Catalog, entry: Entry) -> Entry | None:
    """`entry`, as it must be written to count. If a person undid it, that holds, but not if an import did."""
    while _ours(catalog, entry.id):
        entry = adr.repeated(entry, entry.id)
    is_retired = any(not adr.marks_new_version(one) for one in _ours(catalog, entry.parents[0]))
    return entry if _successor(entry) or not is_retired or catalog.find(entry.id) else None


def withdrawals(catalog: Catalog, notes: Collection[str]) -> Iterator[Entry]:
    """Corrections for the entries of files that were taken for records, and are only `notes`."""
    for old in _imported(catalog) if notes else ():
        if _file(old) in notes and catalog.row(old.id).standing:
            yield adr.correction(old, adr.REPLACED + old.summary, f"{_file(old)} is not a decision record.")


def corrections(
    catalog: Catalog, new: Entry, others: Sequence[Entry], *, is_retired: bool
) -> Iterator[Entry]:
    """What it takes for `new` to be the record's one version. What people corrected stays corrected."""
    for one in _ours(catalog, new.id):
        if adr.marks_new_version(one):
            why = f"The file {adr.file_of(new)} has this text again."
        elif not is_retired:
            why = f"The status of {adr.file_of(new)} does not retire it."
        else:
            continue
        yield _fresh(catalog, adr.correction(one, f"Restored: {new.summary}", why))
    for old in others:
        if is_outdated(catalog, old) or _is_overruled(catalog, old):
            continue
        why = f"The record is now as in {adr.file_of(new)}."
        for one in filter(_successor, _ours(catalog, old.id)):  # Or two entries would contest its place.
            yield _fresh(catalog, adr.correction(one, adr.REPLACED + old.summary, why))
        yield _fresh(catalog, adr.correction(old, adr.REPLACED + old.summary, why, new))
        # Links follow a replacement by themselves, but pins do not.
        if (pins := catalog.pins_of(old.id)) and not catalog.pins_of(new.id):
            yield _fresh(catalog, adr.pin(new, catalog.entry(pins[0].id)))


def _successor(correction: Entry) -> str | None:
    return bodies.fields(correction.body).get("replaced-by")


def clean_versions(catalog: Catalog, files: Iterable[str]) -> list[Entry]:
    """What people wrote in the place of these files' redacted entries, if that is in force."""
    redacted = catalog.redacted_records()
    heirs = (heir for file in files for id_ in redacted[file] for heir in catalog.successors(id_))
    entries = map(catalog.entry, dict.fromkeys(heirs))
    return [one for one in entries if "restores" in bodies.fields(one.body) and not _file(one)]


def _fresh(catalog: Catalog, entry: Entry) -> Entry:
    """Saying again what was since undone is a new statement, so it needs a new id."""
    while (twin := catalog.find(entry.id)) and not twin.standing:
        entry = adr.repeated(entry, twin.id)
    return entry
