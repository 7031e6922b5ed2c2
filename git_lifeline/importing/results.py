"""What `migrate` gives back, and its text. Its JSON has the same fields."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from git_lifeline.model import text


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    known: int
    rehashed: int
    """Entries from before the current id scheme, which now have new ids."""
    problems: Sequence[str]

    def lines(self) -> Iterator[str]:
        counts = {"already here": self.known, "given new ids": self.rehashed, "left out": len(self.problems)}
        yield f"imported {_tally(self.added, counts)}"


@dataclass(frozen=True, slots=True)
class ImportedRecord:
    file: str
    id: str
    status: str
    change: str
    """`new`, `changed`, `redated`, `unchanged`, or `behind` when the ledger has a later version."""
    title: str
    date: str | None
    """As YYYY-MM-DD, from the record or from git."""
    path: str
    """The file, from the top of the work tree if it is in that."""


@dataclass(frozen=True, slots=True)
class ImportedRecords:
    added: int
    """Entries, corrections included."""
    known: int
    statuses: Mapping[str, int]
    records: Sequence[ImportedRecord]
    doubts: Sequence[str]
    """About records that were imported all the same."""
    skipped: Sequence[str]
    problems: Sequence[str]
    linkable: int = 0
    """How many decisions `link --suggest` could tie to code. A dry run does not count them."""

    def lines(self, *, dry_run: bool = False) -> Iterator[str]:
        if dry_run:
            yield from _table(self.records)
        yield from (text.one_line(f"skipped {file}") for file in self.skipped)
        yield from (text.one_line(f"check {doubt}") for doubt in self.doubts)
        changes = Counter(record.change for record in self.records)
        counts = {
            "changed": changes["changed"],
            "given an earlier date": changes["redated"],
            "already here": changes["unchanged"],
            "left out": len(self.problems),
        }
        yield f"{'would import' if dry_run else 'imported'} {_tally(self.added, counts)}"
        statuses = ", ".join(f"{number:,} {status}" for status, number in self.statuses.items())
        yield f"{text.count(len(self.records), 'record')}: {statuses}"
        if dry_run:
            yield "nothing was stored"
        elif self.linkable:
            yield f"`git lifeline link --suggest` could tie {text.count(self.linkable, 'decision')} to code"


def _tally(added: int, counts: Mapping[str, int]) -> str:
    return ", ".join([text.entries(added), *(f"{n:,} {what}" for what, n in counts.items() if n)])


def _table(records: Sequence[ImportedRecord]) -> Iterator[str]:
    rows = [("FILE", "TITLE", "STATUS", "DATE")]
    rows += ((text.one_line(one.file), one.title, one.status, one.date or "-") for one in records)
    widths = [min(60, max(map(_width, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(cells).rstrip()


def _width(cell: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)
