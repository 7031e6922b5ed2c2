"""A log's Markdown as headings, lines, items and rows, and where its decisions start and end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_lifeline.importing.records.dates import DATE
from git_lifeline.importing.records.log_entry import FIELD, NO_SERIAL, SERIAL, status_of
from git_lifeline.model.prose import labels, markdown
from git_lifeline.model.prose.labels import is_named

LOG_NAME = (
    r"(?:\w+[ _-]+){0,3}?(?:decisions(?:[ _-]?log)?|decision[ _-]?(?:log|records|register|journal)"
    r"|adrs|adr.log|\w*entscheidungen|décisions|decisiones|decisões"
    r"|\w*(?:決定|决策)(?:ログ|記録|一覧|记录|日志)|решения|решений)(?:\.md)?"
)
_ASIDE = (
    rf"{labels.CONTENTS}|{labels.OPENINGS}|(?:how|when|what) to .*|about\b.*"
    r"|(?:\w+ )?(?:template|format|legend)(?: for .*)?"
    rf"|notes for .*|{NO_SERIAL}.*"
    r"|index|rules|purpose|usage|conventions|status values|(?:update|revision) log|log of updates.*|footnotes"
    r"|see also|further reading|(?:useful|external|other) links|(?:additional |further )?resources"
    r"|appendix\b.*|glossary"
    r"|related (?:docs|documents|documentation|files|links|pages|reading)|contributing|acknowledge?ments"
    r"|initial (?:creation of )?memory bank(?: creation| setup)?"
)
CHOICE_COLUMN = (
    r"choice|chosen(?: \w+)?|selected(?: \w+)?|selection|outcome|resolution|answer|we (?:chose|use)"
)
"""Beside it, a table's Decision column holds only the question."""
_HOUSEKEEPING = (
    r"(?>(?:initial\w*|creat\w+|updat\w+|add(?:ed)?|log(?:ged)?|record(?:s|ed)?|populated|started|set ?up"
    r"|files?|memory.bank|decisions?|decisionlog|md|entry|entries|project|architectur\w+|implementation|design"
    r"|made|first|new|recent|latest|key|the|this|an?|and|of|for|to|with|during)\b\W*)++"
)
"""A line with only these words is about the log itself."""
_STAMP = re.compile(r"[*\[]*\d{4}-\d\d-\d\d(?P<time>[ T]\d[\w:+ ]{3,20}?)?[*\]]* ?[-–—:]\** +(?P<title>\S.*)")
_LABEL = r"(?im)^(?:[-*+>] +|#+ +|\| *)?[*_]*(?:{})[*_]* *(?:[:：|]|$)"
_COLUMNS = (
    rf"(?im)^\|[^|\n]*\|(?:[^|\n]*\|)*?[ *]*"
    rf"(?:{CHOICE_COLUMN}|{labels.DECISION}|why|reason\w*|rationale)[ *]*\|.*\n(?=[ |:]*-)"
)
"""The head of a table of decisions. Its cells label nothing on their own line."""


class Block(NamedTuple):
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


def blocks_of(lines: Sequence[str]) -> Iterator[Block]:
    tokens = markdown.tokens_of("\n".join(lines))
    headings: list[Block] = []
    columns = lead_in = ""
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and not token.level:
            text, level = tokens[position + 1].content, int(token.tag[1])
            # A paragraph above a rule parses as a heading, which its writer never meant.
            if token.markup != "-" or not ("\n" in text or FIELD.match(text) or text.endswith(".")):
                headings = [heading for heading in headings if heading.level < level]
                headings.append(Block("heading", start, end, [text], [one.text for one in headings], level))
                yield headings[-1]
                lead_in = ""
                continue
        above = [heading.text for heading in headings]
        if token.type in ("paragraph_open", "heading_open") and not token.level:
            yield from (Block("line", n, n + 1, [lines[n].strip()], above) for n in range(start, end))
            lead_in = lines[end - 1] if lines[end - 1].endswith(":") else ""
        elif token.type == "list_item_open" and token.level == 1:
            # To Markdown, a stamp on the line after an item continues that item.
            stamp = next((n for n in range(start + 1, end) if _is_timed(lines[n])), end)
            text = re.sub(r"^\s*\S+\s*", "", lines[start])
            yield Block("item", start, stamp, [text], [lead_in, *above] if lead_in else above)
            rest = (n for n in range(stamp, end) if lines[n].strip())
            yield from (Block("line", n, n + 1, [lines[n].strip()], above) for n in rest)
        elif token.type == "tr_open":
            close = next(n for n in range(position, len(tokens)) if tokens[n].type == "tr_close")
            cells = [cell.content for cell in tokens[position:close] if cell.type == "inline"]
            if tokens[position - 1].type == "thead_open":
                columns = "\0".join(cells)
            else:
                yield Block("row", start, end, cells, [*above, columns])


def is_aside(block: Block) -> bool:
    return any(is_named(_ASIDE, text) for text in (*block.above, block.text if block.level else ""))


def _is_timed(line: str) -> bool:
    return bool((stamp := _STAMP.fullmatch(line)) and stamp["time"])


def is_date(text: str) -> bool:
    return bool(DATE.search(text)) and not re.search(r"[^\W\d_]{2}", DATE.sub("", text))


def is_housekeeping(line: str) -> bool:
    stamp = _STAMP.fullmatch(line)
    return bool(stamp and is_named(f"{_ASIDE}|{_HOUSEKEEPING}", stamp["title"]))


def is_headed(text: str) -> bool:
    serial = SERIAL.match(text)
    return bool((serial and serial["prefix"]) or DATE.search(text) or re.match(r"(?i)\W*decision ?:", text))


def is_marked_item(item: Block) -> bool:
    is_dated = any(DATE.search(text) for text in (item.text[:30], item.text[-15:], *item.above[-1:]))
    return is_dated or bool(re.match(r"(?i)\W*(?:adr|dec|d)-?\d", item.text))


@dataclass(slots=True)
class Span:
    first: Block
    title: str
    is_marked: bool
    """It has a date, a number, a status or a Decision section, and so is more than a heading."""
    end: int | None = None
    has_decision: bool = False


def spans_of(blocks: Sequence[Block], lines: Sequence[str]) -> list[Span]:
    """The decisions that start at a heading or a time stamp."""
    spans: list[Span] = []
    current: Span | None = None
    headings = (block for block in blocks if block.level)
    topics = [block.start for block in headings if SERIAL.match(block.text) or not _is_section(block.text)]
    ends = dict(zip(topics, [*topics[1:], len(lines)], strict=False))
    for position, block in enumerate(blocks):
        new: Span | None = None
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
                opens_list = following.kind == "item" and is_marked_item(following)
                if not (is_headed(block.text) if new else opens_list):
                    continue
        elif _is_decision_heading(block):
            is_repeated = current and current.has_decision and block.level <= (current.first.level or 6)
            if current and not is_repeated:
                current.has_decision = True
                continue
            new = None if is_aside(block) else Span(block, "", is_marked=True, has_decision=True)
        elif block.kind == "line" and (stamp := _STAMP.fullmatch(block.text)):
            is_note = current and current.first.level and current.title and not stamp["time"]
            if is_note or (current and current.first.level and blocks[position - 1] is current.first):
                continue
            ends_preamble = not spans and following.start in ends and lines[block.start - 1].endswith(".")
            is_about_log = ends_preamble or is_housekeeping(block.text)
            if _is_decision_heading(following) and (is_about_log or block.text.endswith(":")):
                title = block.text[: stamp.start("title")]  # It only dates what follows.
            else:
                title = "" if is_about_log else block.text
            new = Span(block, title, is_marked=True) if title and not is_aside(block) else None
        else:
            continue
        if current:
            current.end = block.start
        current = new
        spans += [new] if new else []
    return spans


def _is_section(heading: str) -> bool:
    names = (labels.STATUS, labels.DATE, labels.PARTS, labels.DETAILS, labels.LINKS, labels.ABOUT)
    is_field = FIELD.match(heading) and not is_named(labels.DECISION, heading.partition(":")[0])
    return bool(is_field) or is_named("|".join(names), re.sub(r"\(\w+\)$", "", heading))


def _is_decision_heading(block: Block) -> bool:
    return bool(block.level) and is_named(labels.DECISION, re.sub(r"\(\w+\)$", "", block.text))


def _topic(heading: Block, own: str) -> Span | None:
    """`own` is the text down to the next heading that is no usual section."""
    text = heading.text
    is_log = is_named(LOG_NAME, text) and not (SERIAL.match(text) or _says(labels.STATUS, own))
    if is_log or status_of(text) or (is_aside(heading) and not is_headed(text)):
        return None
    if is_date(text):
        is_one = _says(labels.DECISION, own) or re.match(r"[\w*]\S", own)
        return Span(heading, text, is_marked=True) if is_one else None
    is_marked = is_headed(text) or _says(f"{labels.STATUS}|{labels.DATE}|{labels.DECISION}", own)
    is_marked = is_marked or (bool(own) and any(map(is_date, heading.above[-1:])))
    is_only_links = re.fullmatch(r"(?>\s*(?:[-*+] +)?(?:\[[^\]]*\]\([^)]*\)|<?https?://\S+))*+", own)
    return Span(heading, text, is_marked) if is_marked or not is_only_links else None


def _says(names: str, text: str) -> bool:
    return bool(re.search(_LABEL.format(names), re.sub(_COLUMNS, "", text) if "|" in text else text))


def is_whole(span: Span, lines: Sequence[str]) -> bool:
    text = "\n".join(lines[span.first.end : span.end])
    is_known = _says(labels.DATE, text) or is_headed(span.title)
    return _says(labels.DECISION, text) or (is_known and _says(labels.STATUS, text))
