"""Splitting a file that holds many decisions: under headings, after time stamps, in a table or in a list."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_lifeline.importing.records import log_blocks, markup
from git_lifeline.importing.records.dates import DATE
from git_lifeline.importing.records.log_blocks import CHOICE_COLUMN, LOG_NAME, Block, Span, is_aside
from git_lifeline.importing.records.log_entry import FIELD, SERIAL, LogEntry, compose, status_of
from git_lifeline.model.prose import labels, markdown
from git_lifeline.model.prose.labels import is_named
from git_lifeline.model.record_names import number, slug

_MAIN_SECTION = r"(?:key |design |technical |architectur\w+ )?decisions(?: made)?|decision log"
_FEWEST_UNREAD_WORDS = 10
_SUBJECTS = (labels.TITLE, labels.DECISION, "what|choice|summary|topic|description")
"""The columns that may name a row's decision, best first."""
_LINKED = re.compile(r"(?i)\]\((?!\w+://)[^()]*\.(?:md|rst|adoc)\b")


class Log(NamedTuple):
    entries: list[LogEntry]
    unread: list[str]
    """The headings above text that may hold decisions, and is in no entry."""


class _Piece(NamedTuple):
    first: Block
    end: int
    entry: LogEntry | None


def split(name: str, text: str) -> Log | None:
    """The decisions in a log, or None if the file is no log."""
    is_numbered, has_log_name = number(name) is not None, is_named(LOG_NAME, slug(name))
    if is_numbered and not has_log_name:
        return None
    text = re.sub(rf"(?m)^( *(?:#+|[-*+]|\d+\.))(?:{markdown.ODD_SPACE})", r"\1 ", text)
    lines = markdown.split_front_matter(text)[1].split("\n")
    blocks = list(log_blocks.blocks_of(lines))
    headings = [block for block in blocks if block.level]
    titles = [block for block in headings if block.level == 1]
    title = titles[0].text if titles and titles[0] is headings[0] and _is_title(*titles) else ""
    is_log = has_log_name or is_named(LOG_NAME, title)
    if is_log and title and not SERIAL.match(title):
        blocks.remove(titles[0])
    spans = log_blocks.spans_of(blocks, lines)
    marked = [span for span in spans if span.is_marked]
    start = marked[0].first.start if marked else len(lines)
    own = rf"{labels.STATUS}|context(?: and problem statement)?|consequences"
    if any(one.start < start and is_named(own, one.text) and len(one.above) < 2 for one in headings):
        return None
    rows = [block for block in blocks if _subject(block) is not None and not is_aside(block)]
    if not is_log or (is_numbered and (marked or not rows)):
        # With no name to go by, it takes two whole records.
        whole = [span for span in marked if span.title and (is_log or log_blocks.is_whole(span, lines))]
        if len(whole) < 2:
            return None
        spans = marked
    if marked and title == marked[0].title and len(marked) == 1:
        return None
    pieces = _pieces(blocks, spans, rows, lines)
    # Other items and rows count if a heading above them marks them as decisions.
    rest = list(_left_over(blocks, pieces, lines))
    pieces += (_piece(block, lines) for block in rest if _is_listed(block) and _is_grouped(block, title))
    # Beside a section of decisions, a plain heading such as `Next session` is none.
    groups = {text for piece in pieces for text in _groups(piece.first, title)}
    if not marked and any(is_named(_MAIN_SECTION, text) for text in groups):
        pieces = [piece for piece in pieces if not piece.first.level or _is_grouped(piece.first, title)]
    is_unused = not is_numbered and has_log_name and any(map(is_aside, blocks))
    if not (pieces or is_unused):
        return None
    pieces.sort(key=lambda piece: piece.first.start)
    return Log([piece.entry for piece in pieces if piece.entry], _unread(blocks, pieces, lines, title))


def _is_title(first: Block, *others: Block) -> bool:
    """Whether the first of the top-level headings names the whole file."""
    if not others or is_named(rf"{LOG_NAME}(?: [-–—] .*)?", first.text):
        return True
    is_numbered = all(SERIAL.match(one.text) or is_aside(one) for one in others)
    return is_numbered and not (SERIAL.match(first.text) or log_blocks.is_headed(first.text))


def _pieces(
    blocks: Sequence[Block], spans: Sequence[Span], rows: Sequence[Block], lines: Sequence[str]
) -> list[_Piece]:
    """The decisions in the log's main shape."""
    levels = {span.first.level for span in spans if span.is_marked}
    items = [block for block in blocks if block.kind == "item" and not is_aside(block)]
    if levels or (spans and not rows and not any(map(log_blocks.is_marked_item, items))):
        return [_of_span(span, lines) for span in spans if not levels or span.first.level in levels]
    return [_piece(block, lines) for block in rows or items]


def _piece(block: Block, lines: Sequence[str]) -> _Piece:
    return _Piece(block, block.end, _of_row(block) if block.kind == "row" else _of_item(block, lines))


def _left_over(blocks: Sequence[Block], pieces: Sequence[_Piece], lines: Sequence[str]) -> Iterator[Block]:
    """The text in no piece, less asides and what only points to a decision, as a table of contents does."""
    taken = {n for piece in pieces for n in range(piece.first.start, piece.end)}
    known = {name for piece in pieces if piece.entry for name in (piece.entry.title, piece.entry.serial)}
    for block in blocks:
        if block.level or block.start in taken or is_aside(block) or log_blocks.is_housekeeping(block.text):
            continue
        entry = _piece(block, lines).entry if _is_listed(block) else None
        is_repeat = entry and {entry.title, entry.serial} & (known - {None})
        if not (is_repeat or "](#" in " ".join(block.cells)):
            yield block


def _is_listed(block: Block) -> bool:
    return block.kind == "item" or _subject(block) is not None


def _groups(block: Block, title: str) -> list[str]:
    """The headings above a block, less the log's title, which a section may repeat."""
    groups = list(block.above)
    if title in groups:
        groups.remove(title)
    return groups


def _is_grouped(block: Block, title: str) -> bool:
    return any(
        is_named(LOG_NAME, text)
        or is_named(_MAIN_SECTION, text)
        or status_of(text)
        or log_blocks.is_date(text)
        for text in _groups(block, title)
    )


def _unread(blocks: Sequence[Block], pieces: Sequence[_Piece], lines: Sequence[str], title: str) -> list[str]:
    headings: dict[str, None] = {}
    heading, words = title, 0
    rest = {block.start for block in _left_over(blocks, pieces, lines)}
    for block in blocks:
        heading = block.text if block.level else heading
        is_introduction = block.kind == "line" and (heading == title or is_named(LOG_NAME, heading))
        if block.start in rest and not is_introduction:
            headings[heading] = None
            words += len(re.findall(r"\w+", " ".join(lines[block.start : block.end])))
    return list(headings) if words >= _FEWEST_UNREAD_WORDS else []


def _of_span(span: Span, lines: Sequence[str]) -> _Piece:
    body = "\n".join(lines[span.first.end if span.title else span.first.start : span.end])
    entry = None if _LINKED.search(span.title) else compose(span.title, body, span.first.above)
    return _Piece(span.first, span.end or len(lines), entry)


def _of_item(item: Block, lines: Sequence[str]) -> LogEntry | None:
    rest = textwrap.dedent("\n".join(lines[item.start + 1 : item.end])).split("\n")
    breaks = (n for n, line in enumerate(rest) if re.match(r"\s*([-*+] |$)", line) or FIELD.match(line))
    wrapped = next(breaks, len(rest))
    text = " ".join([item.text, *(line.strip() for line in rest[:wrapped])])
    if _LINKED.search(text.partition(")")[0]) and re.match(r"[\W\d]*\[", text):
        return None  # An index of other files.
    return compose(text, "\n".join(rest[wrapped:]), item.above, is_prose=True)


def _subject(row: Block) -> int | None:
    columns = row.above[-1].split("\0") if row.kind == "row" else []
    return next((n for names in _SUBJECTS for n, name in enumerate(columns) if is_named(names, name)), None)


def _of_row(row: Block) -> LogEntry | None:
    subject = _subject(row) or 0
    title, chosen, fields = row.cells[subject], "", []
    for position, (name, cell) in enumerate(zip(row.above[-1].split("\0"), row.cells, strict=True)):
        if _LINKED.search(cell) and (position in (0, subject) or is_named("link|file|adr|record", name)):
            return None  # An index of other files.
        if not position and subject and SERIAL.fullmatch(f"{cell}: ") and not DATE.search(cell):
            title = f"{cell}: {title}"
        elif position != subject and is_named(CHOICE_COLUMN, name) and cell.strip("-–— "):
            chosen = cell
        elif position != subject and cell.strip("-–— "):
            fields.append([name.strip("*_: "), cell])
    # Beside a reason, a column such as Owner stays in a table, so that the gist passes it over.
    has_reason = any(is_named(r"why|reason\w*|rationale", name) for name, _ in fields)
    facts = [field for field in fields if has_reason and not FIELD.match(f"{field[0]}:")]
    parts = [markup.table([["", ""], *facts])] if facts else []
    parts += [f"**Decision:** {chosen}"] if chosen else []
    parts += (f"**{name}:** {cell}" for name, cell in fields if [name, cell] not in facts)
    return compose(title, "\n\n".join(parts), row.above[:-1], is_prose=True)
