"""Keeping users' text as text: visible, on one line, and no longer than asked."""

import json
import re
from collections.abc import Callable, Sequence

# What a terminal acts on or does not draw: controls but tab and newline, and Unicode's ignorable characters.
_HIDDEN = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_FLAGS = ("".join(chr(0xE0000 + ord(letter)) for letter in f"gb{one}\x7f") for one in ("eng", "sct", "wls"))
# A character, with the hidden ones that belong to its spelling. What follows may be cut, so does not count.
_SPELLING = (
    r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc][\u200c-\u200f\u061c]"  # Right-to-left scripts.
    r"|[\u0900-\u109f\u1780-\u18af][\u200b-\u200e\u180b-\u180f]"  # South and South-East Asian; Mongolian.
    r"|[\u3400-\u9fff][\ufe00-\ufe02\U000e0100-\U000e011f]"  # Variants of ideographs.
    r"|[#*0-9]\ufe0f|[\xa9\xae\u203c-\u3299\U0001f000-\U0001faff][\ufe0e\ufe0f]?\u200d?"  # Emoji.
    rf"|\U0001f3f4(?:{'|'.join(_FLAGS)})"
)
# How marks and ids open: any kind of parenthesis, or a bracketed id, after at most some punctuation.
_POSING = (
    r"[\W_]*?(?:[(\u207d\u208d\u2768\u276a\u27ee\u2985\u2e28\ufd3e\ufe59\uff08\uff5f]"
    r"|[\[\uff3b](?:\S{1,64}:)?[0-9a-fA-F]{7})"
)


def visible(text: str) -> str:
    """Spell out every character that a terminal would act on, or that a reader would not see."""
    plain = text.replace("…", "").replace("—", "")  # We add these ourselves.
    if plain.isascii() and plain.replace("\n", "").isprintable():
        return text
    return _escape_hidden(text.replace("\r\n", "\n"), lambda run: run.encode("unicode_escape").decode())


def visible_json(value: object, indent: int | None = None) -> str:
    """json leaves most hidden characters raw, and a terminal would act on some."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return _escape_hidden(text, lambda run: json.dumps(run)[1:-1])


def _escape_hidden(text: str, escape: Callable[[str], str]) -> str:
    def shown(found: re.Match[str]) -> str:
        is_spelling = re.fullmatch(_SPELLING, text[max(0, found.start() - 1) : found.end()])
        return found[0] if found.start() and is_spelling else escape(found[0])

    return re.sub(_HIDDEN, shown, text)


def one_line(text: str) -> str:
    """Flatten `text`, so that it cannot pose as a heading or as another item."""
    return visible(" ".join(text.split()))


def clip(text: str, width: int) -> str:
    """Cut `text` to `width` characters, at a word's end if one is near."""
    if len(text) <= width:
        return text
    if width <= 0:
        return ""
    space = text.rfind(" ", 0, width)
    return text[: space if space > width * 0.7 else width - 1].rstrip(" ,;:") + "…"


def one_of(kind: str) -> str:
    return "an open entry" if kind == "open" else f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def entries(number: int) -> str:
    return count(number, "entry", "entries")


def first_few(names: Sequence[str], most: int, show: Callable[[str], str] = str, between: str = ", ") -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(map(show, names[:most])) + more


def short_ids(ids: Sequence[str]) -> str:
    """Ids as they are shown: eight digits, after any `line:`."""
    return " ".join(id_[: id_.rfind(":") + 9] for id_ in ids)


def marked(marks: Sequence[str], summary: str) -> str:
    """Text behind its marks. If it opens as a mark or an id does, a backslash tells it apart."""
    text = one_line(summary)
    is_posing = not text[:1].isalnum() and re.match(_POSING, text)
    return (f"({', '.join(marks)}) " if marks else "") + ("\\" if is_posing else "") + text
