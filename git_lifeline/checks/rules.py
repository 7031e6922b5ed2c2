"""The rules in force in a checkout: one for each pattern of each entry."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any, NamedTuple

from git_lifeline import files
from git_lifeline.checks.matching import FORBID, REMIND, Rule, is_checked
from git_lifeline.errors import InvalidInput
from git_lifeline.ledger.marks import SOURCE_GONE, Marker
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.refresh import also_ledgers
from git_lifeline.model import adr, globs, links, patterns
from git_lifeline.model.details import Details, details_of
from git_lifeline.model.entry import Entry
from git_lifeline.model.text import one_line
from git_lifeline.store import patterns as stored

UNREVIEWED, REVERTED = "unreviewed", "code reverted"


class Rules(NamedTuple):
    rules: list[Rule]
    records: list[str]
    """The files and folders of decision records."""

    def applies(self) -> Callable[[str], bool]:
        """A test for the files in which any of them could fire."""
        scopes = {tuple(rule.scope) for rule in self.rules}
        return lambda path: (
            any(globs.in_scope(one, path) for one in scopes) and is_checked(path, self.records)
        )


def in_force(
    ledger: Ledger, allowed_lines: Sequence[str] | None = None, gone: Container[str] | None = None
) -> Rules:
    """With those of the lines in `lifeline.also`. With `gone`, the caller has also to mark reverts."""
    found = _cached(ledger) if gone is None else _gather(ledger, (), gone)
    for other in also_ledgers(ledger, (), allowed_lines):
        theirs = _cached(other)
        found["faults"] += theirs["faults"]
        found["rules"] += (rule | {"id": f"{other.name}:{rule['id']}"} for rule in theirs["rules"])
    for message, hint in found["faults"]:
        ledger.reporter.notice(message, hint=hint)
    records = [*found["records"], *ledger.settings.record_paths] if found["rules"] else []
    return Rules([Rule(**rule) for rule in found["rules"]], records)


def soften(rules: Rules, ids: Container[str], mark: str) -> None:
    """Have the patterns of these entries only remind."""
    for rule in rules.rules:
        if rule.id in ids:
            rule.type, rule.marks = REMIND, [*rule.marks, mark]


def _cached(ledger: Ledger) -> dict[str, Any]:
    """Hundreds of patterns take longer to read and compile than a check does."""
    catalog = ledger.catalog
    if not stored.exist(catalog):
        return {"rules": [], "faults": [], "records": []}
    marker = Marker(ledger)
    reverted, gone = sorted(marker.undone.reverted), sorted(marker.gone_sources)
    stamp = [
        catalog.position(),
        catalog.last_record(),
        ledger.tips,
        *ledger.branch_keys,
        *ledger.tickets,
        reverted,
        gone,
    ]
    file = ledger.folder / "rules-1" / f"{ledger.repo.git_dir.name}.json"
    found: dict[str, Any] | None = files.read_cache(file, stamp)
    if found is None:
        found = _gather(ledger, set(reverted), set(gone))
        if not ledger.detached:
            files.write_cache(file, stamp, found)
    return found


def _gather(ledger: Ledger, reverted: Container[str], gone: Container[str]) -> dict[str, Any]:
    catalog, rules, faults, records = ledger.catalog, list[Rule](), list[tuple[str, str]](), list[str]()

    def add(entry: Entry, details: Details, reason: str, marks: list[str]) -> None:
        marks += [] if entry.kind == "decision" else [entry.kind]
        former = [*stored.former_ids(catalog, entry.id), *details.amends]
        for type_, pattern in _usable(ledger, entry, details, faults):
            about = entry.id, one_line(entry.summary), reason, marks if type_ == FORBID else [], former
            rules.append(Rule(REMIND if marks else type_, pattern["pattern"], pattern["in"], *about))
        records.extend(filter(None, [adr.file_of(entry)]))

    for row in map(catalog.row, stored.candidates(catalog)):
        if row.standing and not row.redacted and (details := stored.of(catalog, row.id)).has_patterns:
            marks = [REVERTED] * (row.id in reverted) + [SOURCE_GONE] * (row.id in gone)
            add(catalog.entry(row.id), details, row.gist.text, marks)
    for entry in (record.entries[0] for record in catalog.unreviewed()):
        if (details := details_of(entry.body)).has_patterns:
            target = links.target_of(entry)
            entry = catalog.entry(target[0]) if target and catalog.find(target[0]) else entry
            add(entry, details, ledger.gists.of_entry(entry).text, [UNREVIEWED])
    return {"rules": list(map(vars, rules)), "faults": faults, "records": records}


def _usable(
    ledger: Ledger, entry: Entry, details: Details, faults: list[tuple[str, str]]
) -> Iterator[tuple[str, patterns.Pattern]]:
    """What another clone wrote was not refused, so it may be anything."""
    for type_, own in (FORBID, details.forbid), (REMIND, details.remind):
        for pattern in (own or ())[: patterns.MAX_PATTERNS] if entry.kind in links.KINDS_ON_PATHS else ():
            try:
                patterns.check([pattern])
            except InvalidInput as error:
                hint = f"`{ledger.command(f'amend {entry.id[:8]}')} --{type_} PATTERN` mends it"
                faults.append((f"in {entry.id[:8]}, {error}; it is passed over", hint))
            else:
                yield type_, pattern
