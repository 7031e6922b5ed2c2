"""The passage of a body that best shows why it was found."""

from collections.abc import Iterator, Sequence

from git_lifeline.recall.analysis import beginnings, stem, words
from git_lifeline.recall.query import Concept

_WIDTH = 200
_LEAD = 40  # Context before the first matching word.
_STEP = 20  # Unspaced text is cut into pieces of this length, to find a place within it.
_REACH = _WIDTH - _LEAD - _STEP  # From the first matching word to the last.


def snippet(concepts: Sequence[Concept], body: str) -> str:
    """Return one line of `body` around the most concepts, or its start if it has none."""
    text = " ".join(body.translate({ord(c): " " for c in set(body) if not c.isprintable()}).split())
    if len(text) <= _WIDTH:
        return text
    first = _densest(list(_mentions(concepts, text)))
    start = max(0, min(first - _LEAD, len(text) - _WIDTH))
    # Begin with the sentence if it is near, else at least with a whole word.
    if (stop := text.rfind(". ", start, first)) >= 0 and start + _WIDTH < len(text):
        start = stop + 2
    elif start and (space := text.find(" ", start - 1, first)) >= 0:
        start = space + 1
    end = start + _WIDTH
    if end < len(text) and (space := text.rfind(" ", end - _LEAD, end + 1)) >= 0:
        end = space
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def terms_in(concepts: Sequence[Concept], text: str) -> set[str]:
    return {concept.term for _, concept in _mentions(concepts, text)}


def _mentions(concepts: Sequence[Concept], text: str) -> Iterator[tuple[int, Concept]]:
    """Yield the offset and the concept of each matching word."""
    wanted = {term: concept for concept in concepts for form in concept.forms for term in form}
    wanted |= {concept.term: concept for concept in concepts}
    offset, starts = 0, beginnings(wanted)
    for chunk in text.split(" "):
        step = _STEP if len(chunk) > _LEAD and not chunk.isascii() else max(len(chunk), 1)
        for at in range(0, len(chunk), step):
            terms = (stem(word) for word in words(chunk[at : at + step + 1]) if word.startswith(starts))
            yield from ((offset + at, wanted[term]) for term in terms if term in wanted)
        offset += len(chunk) + 1


def _densest(mentions: list[tuple[int, Concept]]) -> int:
    """Return the earliest offset that has the most weight of distinct concepts close after it."""

    def weight(index: int) -> float:
        end = mentions[index][0] + _REACH
        return sum({one.term: one.weight for at, one in mentions[index : index + 40] if at < end}.values())

    return mentions[max(range(len(mentions)), key=weight)][0] if mentions else 0
