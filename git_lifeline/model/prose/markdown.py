"""Markdown as a flat list of blocks, for code that reads its words."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

ODD_SPACE = "[\xa0\u2002-\u200a\u202f]|(?<=#)\u3000"
"""Markdown takes none of these for a space, but on a Mac, typing `#` and a space easily gives one."""
_FRONT_MATTER = r"(?s)(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"


class Block(NamedTuple):
    text: str
    kind: Literal["text", "row", "code"] = "text"
    """A table comes as one `label: value` block for each row."""
    level: int = 0
    """Of a heading."""
    depth: int = 0
    """How many lists it is in."""
    number: int = 0
    """Of the item that it opens, in a numbered list."""


def with_plain_spaces(text: str) -> str:
    return re.sub(ODD_SPACE, " ", text)


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML or TOML at the top of a document, and the rest."""
    found = re.match(_FRONT_MATTER, text)
    return (found[2], text[found.end() :]) if found else ("", text)


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


@lru_cache(maxsize=1)  # A file is read as a log first, and then as one record.
def tokens_of(text: str) -> Sequence["Token"]:
    return parser().parse(text)


def blocks(text: str, inline: Callable[[Sequence["Token"]], str]) -> Iterator[Block]:
    """`inline` turns the spans of a paragraph, heading or cell into text."""
    tokens = tokens_of(text)
    rows: list[list[str]] = []
    depth = 0
    numbers: dict[int, int] = {}  # Counted, since every item may be written `1.`.
    for position, token in enumerate(tokens):
        opening = tokens[position - 1]
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            if token.info:
                is_first = opening.type == "ordered_list_open"
                numbers[depth] = int(token.info) if is_first else numbers[depth] + 1
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from (Block(line, "row", depth=depth) for line in _table(rows))
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(inline(token.children or []))
        elif token.type == "inline":
            words = inline(token.children or [])
            # Labels above a rule parse as a setext heading, which their writer never meant.
            labels = opening.markup == "-" and ("\n" in words or re.match(r"(?i)\W*(status|date) ?:", words))
            level = int(opening.tag[1]) if opening.type == "heading_open" and not labels else 0
            is_numbered = tokens[position - 2].type == "list_item_open" and tokens[position - 2].info
            yield Block(words, level=level, depth=depth, number=numbers[depth] if is_numbered else 0)
        elif token.type in ("fence", "code_block"):
            yield Block(token.content, "code", depth=depth)
        elif token.type == "html_block" and not token.content.lstrip().lower().startswith("<pre"):
            heading = re.match(r"(?i) *<h([1-6])", token.content)
            words = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", token.content)
            cells = re.sub(r"(?i)</t[dh]>\s*<td", ": <td", words)
            yield Block(re.sub(r"<[^<>]*>", "", cells), level=int(heading[1]) if heading else 0, depth=depth)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    header = [cell.strip().lower() for cell in rows[0]]
    across = len(rows) == 2 and any(header) and ("status" in header[1:] or {"status", "date"} <= {*header})
    for cells in zip(*rows, strict=False) if across else rows:
        if filled := [cell for cell in cells if cell.strip()]:
            yield f"{filled[0].rstrip(': ')}: {'; '.join(filled[1:])}"
