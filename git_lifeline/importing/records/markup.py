"""Writing Markdown, in which every record is stored."""

import re
import textwrap
from collections.abc import Sequence


def escaped(text: str) -> str:
    return re.sub(r"[\\`*]|(?<![^\W_])_|<(?=[\w/!?])|\](?=[(:])", r"\\\g<0>", text)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    ticks, space = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{space}{' '.join(text.split())}{space}{ticks}"


def fenced(text: str) -> str:
    return "\n".join([_ticks(text, 3), text.strip("\n"), _ticks(text, 3)])


def link(words: str, address: str) -> str:
    return f"[{words}](<{address}>)" if re.search(r"[ ()]", address) else f"[{words}]({address})"


def item(marker: str, text: str) -> str:
    return f"{marker} {textwrap.indent(text, ' ' * (len(marker) + 1)).lstrip()}"


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    width = max(map(len, rows), default=0)
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    cells[1:1] = [["---"] * width] if width else []
    return "\n".join(f"| {' | '.join([*row, *[''] * (width - len(row))])} |" for row in cells)
