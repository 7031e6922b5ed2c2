"""The command that imports a view or decision records."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from git_lifeline.cli.options import line_option, open_lifeline
from git_lifeline.cli.output import json_option, say, say_json
from git_lifeline.cli.terminal import tell
from git_lifeline.errors import InvalidInput
from git_lifeline.model import text

if TYPE_CHECKING:
    from git_lifeline.importing.records.importer import ImportedRecords
    from git_lifeline.importing.views import Imported


@click.command()
@click.option(
    "--from",
    "source",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE|DIR",
    help="A LIFELINE.md, a JSON export, a folder of decision records, one record, or a file of many.",
)
@click.option("--dry-run", is_flag=True, help="Show each record's title, status and date, and store nothing.")
@click.option(
    "--status",
    "statuses",
    multiple=True,
    metavar="WORD=STATUS",
    help="What a status word means: accepted, proposed, superseded or rejected. Repeatable.",
)
@click.option("--strict", is_flag=True, help="Import nothing if anything cannot be imported.")
@click.option("--allow-secret", is_flag=True, help="Accept text that seems to hold a credential.")
@line_option
@json_option
def migrate(
    source: Path, dry_run: bool, statuses: Sequence[str], strict: bool, allow_secret: bool, as_json: bool
) -> None:
    """Import a LIFELINE.md, or decision records.

    Records may be in Markdown, reStructuredText or AsciiDoc.
    Every clone gets the same ids, and a second run adds nothing. An accepted or unmarked record becomes a
    decision; a proposed one an open entry; a superseded, deprecated or rejected one a decision with its
    correction. A record that has changed since the last import replaces its entry.
    """
    from git_lifeline.importing.records.source import holds_records
    from git_lifeline.importing.records.words import option

    lifeline = open_lifeline()
    result: Imported | ImportedRecords
    if malformed := [pair for pair in statuses if "=" not in pair]:
        raise click.UsageError(f"write {option(malformed[0])}")
    if holds_records(source):
        words = dict(pair.rpartition("=")[::2] for pair in statuses)
        result = lifeline.import_records(
            source, strict=strict, allow_secret=allow_secret, statuses=words, dry_run=dry_run
        )
        lines = [*(_table(result) if dry_run else ()), *map(text.one_line, _records_report(result, dry_run))]
    elif dry_run or statuses:
        fault = "holds none" if source.exists() else "does not exist"
        raise InvalidInput(
            f"--dry-run and --status are for decision records, and {source} {fault}",
            hint="give a folder or a file of records, or import a view or an export without them",
        )
    else:
        result = lifeline.import_view(source, strict=strict, allow_secret=allow_secret)
        counts = {"already here": result.known, "given new ids": result.rehashed}
        lines = [_imported(result.added, counts | {"left out": len(result.problems)})]
    for problem in result.problems:
        tell("warning", text.one_line(f"{problem}; it is left out"))
    if as_json:
        say_json(asdict(result))
    else:
        say("\n".join(lines))


def _imported(added: int, counts: Mapping[str, int], verb: str = "imported") -> str:
    return ", ".join([f"{verb} {text.entries(added)}", *(f"{n:,} {what}" for what, n in counts.items() if n)])


def _table(result: "ImportedRecords") -> Iterator[str]:
    rows = [("FILE", "TITLE", "STATUS", "DATE")]
    rows += (
        (text.one_line(one.file), text.one_line(one.title), one.status, one.date or "-")
        for one in result.records
    )
    widths = [min(60, max(map(_width, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()


def _width(cell: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)


def _records_report(result: "ImportedRecords", dry_run: bool) -> Iterator[str]:
    yield from (f"skipped {file}" for file in result.skipped)
    yield from (f"check {doubt}" for doubt in result.doubts)
    changes = Counter(record.change for record in result.records)
    counts = {
        "changed": changes["changed"],
        "given an earlier date": changes["redated"],
        "already here": changes["unchanged"],
    }
    verb = "would import" if dry_run else "imported"
    yield _imported(result.added, counts | {"left out": len(result.problems)}, verb)
    statuses = ", ".join(f"{number:,} {status}" for status, number in result.statuses.items())
    yield f"{text.count(len(result.records), 'record')}: {statuses}"
    if dry_run:
        yield "nothing was stored"
    else:
        yield f"`git lifeline link --suggest` could tie {text.count(result.linkable, 'decision')} to code"
