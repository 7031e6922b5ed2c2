"""Users' text in Markdown that a git host will show, and not act on.

Hosts look for mentions, references and links after they have removed backslashes and entities, so escaping
does not stop them. They all leave code alone, so whatever is not an ordinary word is set as code.
"""

import re
from itertools import groupby

from git_lifeline.model.text import one_line

_LETTERS = r"[A-Za-z\x80-\U0010ffff]+"
# Not `GH-8`, which hosts take for a reference.
_WORD = rf"{_LETTERS}(?:['-]{_LETTERS})*|[A-Za-z0-9]{{1,6}}|[0-9]{{1,6}}%|e\.g\.|i\.e\."
_ORDINARY = re.compile(rf"""[("']{{0,2}}(?:{_WORD})[)"']{{0,2}}[.,;:?!]?""")
_COMMIT = re.compile("[0-9a-fA-F]{7}")


def code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def prose(text: str) -> str:
    """On one line."""
    runs = groupby(one_line(text).split(), _is_ordinary)
    return " ".join(" ".join(words) if is_ordinary else _code(" ".join(words)) for is_ordinary, words in runs)


def _is_ordinary(word: str) -> bool:
    return bool(_ORDINARY.fullmatch(word)) and not _COMMIT.search(word)


def _code(words: str) -> str:
    """The writer's own backticks would show inside ours."""
    words, stop = (words[:-1], words[-1]) if re.search(r"[\w`][.,;]$", words) else (words, "")
    return code(words.replace("`", "") or words) + stop
