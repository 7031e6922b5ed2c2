"""Splitting a file that holds many decisions: under headings, after time stamps, in a table or in a list."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_lifeline.importing.records import markup
from git_lifeline.importing.records.dates import DATE
from git_lifeline.importing.records.log_entry import FIELD, NO_SERIAL, SERIAL, LogEntry, compose, status_of
from git_lifeline.importing.records.record import number, slug
from git_lifeline.model.prose import labels, markdown
from git_lifeline.model.prose.labels import is_named

_LOG = (
    r"(?:\w+[ _-]+){0,3}?(?:decisions(?:[ _-]?log)?|decision[ _-]?(?:log|records|register|journal)"
    r"|adrs|adr.log|\w*entscheidungen|décisions|decisiones|decisões"
    r"|\w*(?:決定|决策)(?:ログ|記録|一覧|记录|日志)|решения|решений)(?:\.md)?"
)
_ASIDE = (
    rf"{labels.CONTENTS}|{labels.OPENINGS}|(?:how|when|what) to .*|about\b.*"
    r"|(?:\w+ )?(?:template|format|legend)(?: for .*)?"
    rf"|notes for .*|{NO_SERIAL}.*"
    r"|index|rules|purpose|usage|conventions|status values|(?:update|revision) log|log of updates.*|footnotes"
    r"|initial (?:creation of )?memory bank(?: creation| setup)?"
)
_HOUSEKEEPING = (
    r"(?:(?:initial\w*|creat\w+|updat\w+|add(?:ed)?|log(?:ged)?|record(?:s|ed)?|populated|started|set ?up"
    r"|files?|memory.bank|decisions?|decisionlog|md|entry|entries|project|architectur\w+|implementation|design"
    r"|made|first|new|recent|latest|key|the|this|an?|and|of|for|to|with|during)\b\W*)++"
)
"""A line with only these words is about the log itself."""
_MAIN_SECTION = r"(?:key |design |technical |architectur\w+ )?decisions(?: made)?|decision log"
_FEWEST_UNREAD_WORDS = 10
_SUBJECTS = (labels.TITLE, labels.DECISION, "what|choice|summary|topic|description")
"""The columns that may name a row's decision, best first."""
_STAMP = re.compile(r"[*\[]*\d{4}-\d\d-\d\d(?P<time>[ T]\d[\w:+ ]{3,20}?)?[*\]]* ?[-–—:]\** +(?P<title>\S.*)")
_LINKED = re.compile(r"(?i)\]\((?!\w+://)[^()]*\.(?:md|rst|adoc)\b")
_LABEL = r"(?im)^(?:[-*+>] +|#+ +|\| *)?[*_]*(?:{})[*_]* *(?:[:：|]|$)"


class _Block(NamedTuple):
    kind: str
    """`heading`, `line` (of a paragraph), `item` or `row`."""
    start: int
    end: int
    cells: list[str]
    above: Sequence[str]
    """The headings that it is under. For a row, then its table's columns, joined by NUL."""
    level: int = 0

    @property
    def text(self) -> str:
        return self.cells[0] if self.cells else ""


@dataclass(slots=True)
class _Span:
    first: _Block
    title: str
    is_marked: bool
    """It has a date, a number, a status or a Decision section, and so is more than a heading."""
    end: int | None = None
    has_decision: bool = False


class Log(NamedTuple):
    entries: list[LogEntry]
    unread: list[str]
    """The headings above text that may hold decisions, and is in no entry."""


class _Piece(NamedTuple):
    first: _Block
    end: int
    entry: LogEntry | None


def split(name: str, text: str) -> Log | None:
    """The decisions in a log, or None if the file is no log."""
    lines = markdown.split_front_matter(text)[1].split("\n")
    blocks = list(_blocks(lines))
    headings = [block for block in blocks if block.level]
    titles = [block for block in headings if block.level == 1]
    title = titles[0].text if titles and titles[0] is headings[0] and _is_title(*titles) else ""
    is_numbered = number(name) is not None
    is_log = is_named(_LOG, slug(name)) or (not is_numbered and is_named(_LOG, title))
    if is_log and title and not SERIAL.match(title):
        blocks.remove(titles[0])
    spans = _spans(blocks, lines)
    marked = [span for span in spans if span.is_marked]
    start = marked[0].first.start if marked else len(lines)
    own = rf"{labels.STATUS}|context(?: and problem statement)?|consequences"
    if any(one.start < start and is_named(own, one.text) and len(one.above) < 2 for one in headings):
        return None
    rows = [block for block in blocks if _subject(block) is not None and not _is_aside(block)]
    if not is_log or (is_numbered and (marked or not rows)):
        # With no name to go by, it takes two whole records.
        whole = [span for span in marked if span.title and (is_log or _is_whole(span, lines))]
        if len(whole) < 2 or (is_numbered and not is_log):
            return None
        spans = marked
    if marked and title == marked[0].title and len(marked) == 1:
        return None
    pieces = _pieces(blocks, spans, rows, lines)
    pieces += _other_shapes(blocks, pieces, lines, title)
    # Beside a section of decisions, a plain heading such as `Next session` is none.
    groups = {text for piece in pieces for text in _groups(piece.first, title)}
    if not marked and any(is_named(_MAIN_SECTION, text) for text in groups):
        pieces = [piece for piece in pieces if not piece.first.level or _is_grouped(piece.first, title)]
    is_unused = not is_numbered and is_named(_LOG, slug(name)) and any(map(_is_aside, blocks))
    if not (pieces or is_unused):
        return None
    pieces.sort(key=lambda piece: piece.first.start)
    return Log([piece.entry for piece in pieces if piece.entry], _unread(blocks, pieces, lines, title))


def _is_title(first: _Block, *others: _Block) -> bool:
    """Whether the first of the top-level headings names the whole file."""
    if not others or is_named(rf"{_LOG}(?: [-–—] .*)?", first.text):
        return True
    is_numbered = all(SERIAL.match(one.text) or _is_aside(one) for one in others)
    return is_numbered and not (SERIAL.match(first.text) or _is_headed(first.text))


def _pieces(
    blocks: Sequence[_Block], spans: Sequence[_Span], rows: Sequence[_Block], lines: Sequence[str]
) -> list[_Piece]:
    """The decisions in the log's main shape."""
    levels = {span.first.level for span in spans if span.is_marked}
    items = [block for block in blocks if block.kind == "item" and not _is_aside(block)]
    if levels or (spans and not rows and not any(map(_is_marked_item, items))):
        return [
            _Piece(span.first, span.end or len(lines), _of_span(span, lines))
            for span in spans
            if not levels or span.first.level in levels
        ]
    return [_piece(block, lines) for block in rows or items]


def _piece(block: _Block, lines: Sequence[str]) -> _Piece:
    return _Piece(block, block.end, _of_row(block) if block.kind == "row" else _of_item(block, lines))


def _left_over(blocks: Sequence[_Block], pieces: Sequence[_Piece], lines: Sequence[str]) -> Iterator[_Block]:
    """The text in no piece, less asides and what only points to a decision, as a table of contents does."""
    taken = {n for piece in pieces for n in range(piece.first.start, piece.end)}
    known = {name for piece in pieces if piece.entry for name in (piece.entry.title, piece.entry.serial)}
    for block in blocks:
        if block.level or block.start in taken or _is_aside(block) or _is_housekeeping(block.text):
            continue
        entry = _piece(block, lines).entry if _is_listed(block) else None
        is_repeat = entry and {entry.title, entry.serial} & (known - {None})
        if not (is_repeat or "](#" in " ".join(block.cells)):
            yield block


def _is_listed(block: _Block) -> bool:
    return block.kind == "item" or _subject(block) is not None


def _other_shapes(
    blocks: Sequence[_Block], pieces: Sequence[_Piece], lines: Sequence[str], title: str
) -> list[_Piece]:
    """The remaining items and rows that a heading above them marks as decisions."""
    rest = _left_over(blocks, pieces, lines)
    return [_piece(block, lines) for block in rest if _is_listed(block) and _is_grouped(block, title)]


def _groups(block: _Block, title: str) -> list[str]:
    """The headings above a block, less the log's title, which a section may repeat."""
    groups = list(block.above)
    if title in groups:
        groups.remove(title)
    return groups


def _is_grouped(block: _Block, title: str) -> bool:
    return any(
        is_named(_LOG, text) or is_named(_MAIN_SECTION, text) or status_of(text) or _is_date(text)
        for text in _groups(block, title)
    )


def _unread(
    blocks: Sequence[_Block], pieces: Sequence[_Piece], lines: Sequence[str], title: str
) -> list[str]:
    headings: dict[str, None] = {}
    heading, words = title, 0
    rest = {block.start for block in _left_over(blocks, pieces, lines)}
    for block in blocks:
        heading = block.text if block.level else heading
        is_introduction = block.kind == "line" and (heading == title or is_named(_LOG, heading))
        if block.start in rest and not is_introduction:
            headings[heading] = None
            words += len(re.findall(r"\w+", " ".join(lines[block.start : block.end])))
    return list(headings) if words >= _FEWEST_UNREAD_WORDS else []


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    tokens = markdown.parser().parse("\n".join(lines))
    headings: list[_Block] = []
    columns = lead_in = ""
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and not token.level:
            text, level = tokens[position + 1].content, int(token.tag[1])
            # A paragraph above a rule parses as a heading, which its writer never meant.
            if token.markup != "-" or not ("\n" in text or FIELD.match(text) or text.endswith(".")):
                headings = [heading for heading in headings if heading.level < level]
                headings.append(_Block("heading", start, end, [text], [one.text for one in headings], level))
                yield headings[-1]
                lead_in = ""
                continue
        above = [heading.text for heading in headings]
        if token.type in ("paragraph_open", "heading_open") and not token.level:
            yield from (_Block("line", n, n + 1, [lines[n].strip()], above) for n in range(start, end))
            lead_in = lines[end - 1] if lines[end - 1].endswith(":") else ""
        elif token.type == "list_item_open" and token.level == 1:
            # To Markdown, a stamp on the line after an item continues that item.
            stamp = next((n for n in range(start + 1, end) if _is_timed(lines[n])), end)
            text = re.sub(r"^\s*\S+\s*", "", lines[start])
            yield _Block("item", start, stamp, [text], [lead_in, *above] if lead_in else above)
            yield from (
                _Block("line", n, n + 1, [lines[n].strip()], above)
                for n in range(stamp, end)
                if lines[n].strip()
            )
        elif token.type == "tr_open":
            close = next(n for n in range(position, len(tokens)) if tokens[n].type == "tr_close")
            cells = [cell.content for cell in tokens[position:close] if cell.type == "inline"]
            if tokens[position - 1].type == "thead_open":
                columns = "\0".join(cells)
            else:
                yield _Block("row", start, end, cells, [*above, columns])


def _is_section(heading: str) -> bool:
    names = (labels.STATUS, labels.DATE, labels.PARTS, labels.DETAILS, labels.LINKS, labels.ABOUT)
    is_field = FIELD.match(heading) and not is_named(labels.DECISION, heading.partition(":")[0])
    return bool(is_field) or is_named("|".join(names), re.sub(r"\(\w+\)$", "", heading))


def _is_aside(block: _Block) -> bool:
    return any(is_named(_ASIDE, text) for text in (*block.above, block.text if block.level else ""))


def _is_timed(line: str) -> bool:
    return bool((stamp := _STAMP.fullmatch(line)) and stamp["time"])


def _is_date(text: str) -> bool:
    return bool(DATE.search(text)) and not re.search(r"[^\W\d_]{2}", DATE.sub("", text))


def _is_housekeeping(line: str) -> bool:
    stamp = _STAMP.fullmatch(line)
    return bool(stamp and is_named(f"{_ASIDE}|{_HOUSEKEEPING}", stamp["title"]))


def _is_decision_heading(block: _Block) -> bool:
    return bool(block.level) and is_named(labels.DECISION, re.sub(r"\(\w+\)$", "", block.text))


def _spans(blocks: Sequence[_Block], lines: Sequence[str]) -> list[_Span]:
    """The decisions that start at a heading or a time stamp."""
    spans: list[_Span] = []
    current: _Span | None = None
    topics = [
        block.start
        for block in blocks
        if block.level and (SERIAL.match(block.text) or not _is_section(block.text))
    ]
    ends = dict(zip(topics, [*topics[1:], len(lines)], strict=False))
    for position, block in enumerate(blocks):
        new: _Span | None = None
        following = blocks[min(position + 1, len(blocks) - 1)]
        if block.start in ends:
            own = "\n".join(lines[block.end : ends[block.start]]).strip()
            new = _topic(block, own)
            is_below = current and block.level > (current.first.level or 1)
            if current and is_below and current.title and current.first.level:
                if current.is_marked or not (new and new.is_marked):
                    continue
                spans.pop()  # It only groups decisions.
            elif current and (is_below or not current.title):
                opens_list = following.kind == "item" and _is_marked_item(following)
                if not (_is_headed(block.text) if new else opens_list):
                    continue
        elif _is_decision_heading(block):
            is_repeated = current and current.has_decision and block.level <= (current.first.level or 6)
            if current and not is_repeated:
                current.has_decision = True
                continue
            new = None if _is_aside(block) else _Span(block, "", is_marked=True, has_decision=True)
        elif block.kind == "line" and (stamp := _STAMP.fullmatch(block.text)):
            is_note = current and current.first.level and current.title and not stamp["time"]
            if is_note or (current and current.first.level and blocks[position - 1] is current.first):
                continue
            ends_preamble = not spans and following.start in ends and lines[block.start - 1].endswith(".")
            is_about_log = ends_preamble or _is_housekeeping(block.text)
            if _is_decision_heading(following) and (is_about_log or block.text.endswith(":")):
                title = block.text[: stamp.start("title")]  # It only dates what follows.
            else:
                title = "" if is_about_log else block.text
            new = _Span(block, title, is_marked=True) if title and not _is_aside(block) else None
        else:
            continue
        if current:
            current.end = block.start
        current = new
        spans += [new] if new else []
    return spans


def _topic(heading: _Block, own: str) -> _Span | None:
    """`own` is the text down to the next heading that is no usual section."""
    text = heading.text
    is_group = status_of(text) or (
        is_named(_LOG, text) and not (SERIAL.match(text) or _says(labels.STATUS, own))
    )
    if is_group or (_is_aside(heading) and not _is_headed(text)):
        return None
    if _is_date(text):
        is_one = _says(labels.DECISION, own) or re.match(r"[\w*]\S", own)
        return _Span(heading, text, is_marked=True) if is_one else None
    is_marked = _is_headed(text) or _says(f"{labels.STATUS}|{labels.DATE}|{labels.DECISION}", own)
    is_marked = is_marked or (bool(own) and any(map(_is_date, heading.above[-1:])))
    return _Span(heading, text, is_marked) if own or is_marked else None


def _is_headed(text: str) -> bool:
    serial = SERIAL.match(text)
    return bool((serial and serial["prefix"]) or DATE.search(text) or re.match(r"(?i)\W*decision ?:", text))


def _says(names: str, text: str) -> bool:
    return bool(re.search(_LABEL.format(names), text))


def _is_whole(span: _Span, lines: Sequence[str]) -> bool:
    text = "\n".join(lines[span.first.end : span.end])
    is_known = _says(labels.DATE, text) or _is_headed(span.title)
    return _says(labels.DECISION, text) or (is_known and _says(labels.STATUS, text))


def _is_marked_item(item: _Block) -> bool:
    is_dated = any(DATE.search(text) for text in (item.text[:30], item.text[-15:], *item.above[-1:]))
    return is_dated or bool(re.match(r"(?i)\W*(?:adr|dec|d)-?\d", item.text))


def _of_span(span: _Span, lines: Sequence[str]) -> LogEntry | None:
    body = "\n".join(lines[span.first.end if span.title else span.first.start : span.end])
    return None if _LINKED.search(span.title) else compose(span.title, body, span.first.above)


def _of_item(item: _Block, lines: Sequence[str]) -> LogEntry | None:
    rest = textwrap.dedent("\n".join(lines[item.start + 1 : item.end])).split("\n")
    wrapped = next(
        (n for n, line in enumerate(rest) if re.match(r"\s*([-*+] |$)", line) or FIELD.match(line)), None
    )
    text = " ".join([item.text, *(line.strip() for line in rest[:wrapped])])
    if _LINKED.search(text.partition(")")[0]) and re.match(r"[\W\d]*\[", text):
        return None  # An index of other files.
    return compose(text, "" if wrapped is None else "\n".join(rest[wrapped:]), item.above, is_prose=True)


def _subject(row: _Block) -> int | None:
    columns = row.above[-1].split("\0") if row.kind == "row" else []
    return next((n for names in _SUBJECTS for n, name in enumerate(columns) if is_named(names, name)), None)


def _of_row(row: _Block) -> LogEntry | None:
    subject = _subject(row) or 0
    title, fields = row.cells[subject], []
    for position, (name, cell) in enumerate(zip(row.above[-1].split("\0"), row.cells, strict=True)):
        if _LINKED.search(cell) and (position in (0, subject) or is_named("link|file|adr|record", name)):
            return None  # An index of other files.
        if not position and subject and SERIAL.fullmatch(f"{cell}: ") and not DATE.search(cell):
            title = f"{cell}: {title}"
        elif position != subject and cell.strip("-–— "):
            fields.append([name.strip("*_: "), cell])
    # Beside a reason, a column such as Owner stays in a table, so that the gist passes it over.
    has_reason = any(is_named(r"why|reason\w*|rationale", name) for name, _ in fields)
    facts = [field for field in fields if has_reason and not FIELD.match(f"{field[0]}:")]
    parts = [markup.table([["", ""], *facts])] if facts else []
    parts += (f"**{name}:** {cell}" for name, cell in fields if [name, cell] not in facts)
    return compose(title, "\n\n".join(parts), row.above[:-1], is_prose=True)
