"""A Markdown file as plain lines, each under its headings, without code, comments or struck-out text.

Front matter and two-column tables come out as `label: value` lines, so that every dialect reads alike.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

FRONT_MATTER = "front matter"
LINK = re.compile(r"⟨([^⟨⟩|]*)\|([^⟨⟩]*)⟩")
"""A link to another document, with its file and its words. It is marked, since a title can say anything."""

STRUCK = "∅"
"""Stands for struck-out text, so that a cancelled status differs from none."""

_MAX_LINE = 1000
_MAX_FRONT_MATTER = 1 << 15
_FRONT = re.compile(r"(?s)(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_WRAPPED = re.compile(r"(?i)\bby:?\n(?:⟨|\W?adr\W{0,2}\d|\d{1,4}\b(?![-/.]\d))")
_DOCUMENT = re.compile(r"(?i)([^#?]*\.(?:mdx?|markdown|html))(?:[#?].*)?")
_STRUCK_OPEN, _STRUCK_CLOSE = re.compile(r"(?i)<(s|del|strike)\b"), re.compile(r"(?i)</(s|del|strike)\b")


class Line(NamedTuple):
    text: str
    under: Sequence[str] = ()
    """The headings above it, outermost first."""
    level: int = 0
    """Of a heading."""


def outline(text: str) -> list[Line]:
    lines: list[Line] = []
    text = text.replace("\xa0", " ")  # On a Mac, typing `#` and a space easily gives a no-break one.
    if front := _FRONT.match(text):
        lines += (Line(line[:_MAX_LINE], [FRONT_MATTER]) for line in _front_matter(front[2]))
        text = text[front.end() :]
    headings: list[Line] = []
    for level, block in _blocks(_parser().parse(text)):
        for part in filter(None, (" ".join(part[:_MAX_LINE].split()) for part in block.split("\n"))):
            # A wrapped "Superseded by" must stay with what it names.
            if lines and not (level or lines[-1].level) and _WRAPPED.search(f"{lines[-1].text}\n{part}"):
                part = f"{lines.pop().text} {part}"[:_MAX_LINE]
            if level:
                headings = [heading for heading in headings if heading.level < level]
            lines.append(Line(part, [heading.text for heading in headings], level))
            headings += lines[-1:] if level else []
    return lines


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _front_matter(source: str) -> list[str]:
    import yaml

    source = source[:_MAX_FRONT_MATTER]
    try:
        # Nodes are never built into values, and only one level is read, so aliases cannot multiply.
        root = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        root = None
    if not isinstance(root, yaml.MappingNode):  # TOML, or YAML with a stray colon in its title.
        pairs = re.findall(r"(?m)^(\w[\w-]*) *[:=](.*)", source)
        return [": ".join((key, value.strip().strip("\"'"))) for key, value in pairs]
    return [
        " ".join(f"{key.value[:100]}: {item.value[:_MAX_LINE]}".encode(errors="replace").decode().split())
        for key, value in root.value[:100]
        for item in (value.value[:20] if isinstance(value, yaml.SequenceNode) else [value])
        if isinstance(key, yaml.ScalarNode) and isinstance(item, yaml.ScalarNode)
    ]


def _blocks(tokens: Sequence["Token"]) -> Iterator[tuple[int, str]]:
    rows: list[list[str]] = []
    for position, token in enumerate(tokens):
        opening = tokens[position - 1]
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from ((0, line) for line in _table(rows))
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(_inline(token.children or []))
        elif token.type == "inline":
            text = _inline(token.children or [])
            # Labels above a rule parse as a setext heading, which their writer never meant.
            labels = opening.markup == "-" and ("\n" in text or re.match(r"(?i)\W*(status|date) ?:", text))
            yield int(opening.tag[1]) if opening.type == "heading_open" and not labels else 0, text
        elif token.type == "html_block" and not token.content.lstrip().lower().startswith("<pre"):
            heading = re.match(r"(?i) *<h([1-6])", token.content)
            words = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", token.content)
            cells = re.sub(r"(?i)</t[dh]>\s*<td", ": <td", words)
            yield int(heading[1]) if heading else 0, re.sub(r"<[^<>]*>", "", cells)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    header = [cell.strip().lower() for cell in rows[0]]
    across = len(rows) == 2 and any(header) and ("status" in header[1:] or {"status", "date"} <= {*header})
    for cells in zip(*rows, strict=False) if across else rows:
        if filled := [cell for cell in cells if cell.strip()]:
            yield f"{filled[0].rstrip(': ')}: {'; '.join(filled[1:])}"


def _inline(tokens: Sequence["Token"]) -> str:
    parts: list[str] = []
    struck, linked = 0, False
    for token in tokens:
        html = token.content if token.type == "html_inline" else ""
        if token.type == "s_open" or _STRUCK_OPEN.match(html):
            parts.append(STRUCK)
            struck += 1
        elif token.type == "s_close" or _STRUCK_CLOSE.match(html):
            struck = max(0, struck - 1)
        elif token.type == "link_close":
            parts += ["⟩"] if linked else []
            linked = False
        elif struck:
            continue
        elif token.type == "link_open" and (file := _DOCUMENT.fullmatch(unquote(str(token.attrs["href"])))):
            parts.append(f"⟨{file[1]}|")
            linked = True
        elif token.type in ("softbreak", "hardbreak") or html.lower().startswith("<br"):
            parts.append(" " if linked else "\n")
        elif token.type in ("text", "code_inline", "image"):
            parts.append(token.content)
    return "".join(parts)
