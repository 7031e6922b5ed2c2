"""Taking comments and docstrings out of a line. Pygments is slow, so it is given only what may be one."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import cache, cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MARK = r"""#|//|/\*|<!--|--|\{-|\(\*|\"\"\"|'''|(?:^|\s)[;%!]|^\s*(?:'|(?i:rem)\b)"""
_BLOCKS = (
    "/* */",
    "<!-- -->",
    '""" """',
    "''' '''",
    "=begin =end",
    "{- -}",
    "(* *)",
    "--[[ ]]",
    "<# #>",
    "{# #}",
)
_MOST_LEXED = 200_000
_MARKUP_AND_SCRIPT = (".vue", ".svelte", ".astro", ".html", ".htm")
# Where a file's ending is not its lexer's name, or several lexers claim it.
_LEXERS = {
    **dict.fromkeys(("ipynb", "pyi"), "python"),
    **dict.fromkeys(("mjs", "cjs", "jsx", "jsonc", "json5"), "javascript"),
    **dict.fromkeys(("tsx", "mts", "cts"), "typescript"),
    **{"h": "c", "m": "objective-c", "pl": "perl", "env": "bash", "txt": "bash", "conf": "bash"},
}


class Comments:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._name, self._lines = path.rpartition("/")[2], lines
        if "." not in self._name and lines and lines[0].startswith("#!"):
            self._name += ".py" if "python" in lines[0] else ".sh"
        self._lexed: dict[tuple[int, int], list[str]] = {}

    def without(self, number: int) -> str:
        """A line, counted from 0. Where its language is not known, all of it is code."""
        line = self._lines[number]
        first = last = number
        for starts, ends in self._blocks:
            if (at := bisect(starts, number) - 1) >= 0 and ends[at] >= number:
                first, last = min(first, starts[at]), max(last, ends[at])
        if first == last and not re.search(_MARK, line):
            return line
        if (first, last) not in self._lexed:
            self._lexed[first, last] = self._code_in(first, last)
        code = self._lexed[first, last][number - first]
        return code if code == line else code.rstrip()

    @cached_property
    def _blocks(self) -> list[tuple[list[int], list[int]]]:
        """For each kind of block comment, the first and the last lines of what may be one."""
        text = "\n".join(self._lines)
        return [_spans(text, *marks.split()) for marks in _BLOCKS]

    def _code_in(self, first: int, last: int) -> list[str]:
        from pygments.token import Comment, String, is_token_subtype

        lines = list(self._lines[first : last + 1])
        text = "\n".join(lines) + "\n"
        if (name := self._name).lower().endswith(_MARKUP_AND_SCRIPT):
            name = ".html" if re.search(r"<!--|\A\s*<\w", text) else ".ts"
        if len(text) > _MOST_LEXED or not (lexer := _lexer(name)):
            return lines
        parts, code_kinds = [], (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
        earlier = (self._lines[at].strip() for at in range(first - 1, -1, -1))
        before = next(filter(None, earlier), ":")[-1]
        for _, kind, value in lexer.get_tokens_unprocessed(text):
            is_comment = is_token_subtype(kind, Comment) and kind not in code_kinds
            # Pygments takes any such string at the start of a line for a docstring, even an argument.
            if is_comment or (is_token_subtype(kind, String.Doc) and before not in "(,=[{\\+"):
                value = "\n" * value.count("\n")
            parts.append(value)
            before = value.strip()[-1:] or before
        code = "".join(parts).split("\n")[:-1]
        return code if len(code) == len(lines) else lines


def _spans(text: str, opening: str, closing: str) -> tuple[list[int], list[int]]:
    firsts, lasts, done, line = [], [], 0, 0
    while (start := text.find(opening, done)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
        firsts.append(line := line + text.count("\n", done, start))
        lasts.append(line := line + text.count("\n", start, end))
        done = end + len(closing)
    return firsts, lasts


@cache
def _lexer(name: str) -> "Lexer | None":
    """Pygments' own search by a file's name loads every plugin, and compiles a pattern for each lexer."""
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    ending = name.rpartition(".")[2]
    known = [(aliases, files) for _, aliases, files, _ in get_all_lexers(plugins=False) if aliases]
    named = [aliases[0] for aliases, files in known if name in files]
    fitting = [aliases for aliases, files in known if f"*.{ending.lower()}" in files]
    likeliest = sorted(fitting, key=lambda aliases: ending not in aliases)
    choices = [*named, _LEXERS.get(ending.lower()), *(aliases[0] for aliases in likeliest)]
    alias = next(filter(None, choices), None)
    return get_lexer_by_name(alias, startinline=True) if alias else None
