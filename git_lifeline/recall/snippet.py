"""The passage of a body that best shows why it was found."""

from collections import Counter
from collections.abc import Sequence

from git_lifeline.recall.analysis import words
from git_lifeline.recall.query import Concept
from git_lifeline.recall.stemming import stem

_WIDTH = 200
_LEAD = 40  # Context before the first matching word.
_STEP = 20  # Unspaced text is cut into pieces of this length, to find a place within it.


def snippet(concepts: Sequence[Concept], body: str, shown: str | None = None) -> str:
    """The best passage of `body`, unless `shown` has every concept that it has."""
    passage = _passage(concepts, body)
    if shown is None:
        return passage
    unshown = {hit[1] for hit in _hits(concepts, passage)} - {hit[1] for hit in _hits(concepts, shown)}
    return passage if unshown else ""


def _passage(concepts: Sequence[Concept], body: str) -> str:
    """Return one line of `body` around the most concepts, or its start if it has none."""
    text = " ".join("".join(c if c.isprintable() else " " for c in body).split())
    if len(text) <= _WIDTH:
        return text
    first = _densest(_hits(concepts, text))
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


def _hits(concepts: Sequence[Concept], text: str) -> list[tuple[int, str, float]]:
    """Return the offset, concept and weight of each match."""
    wanted = {term: concept for concept in concepts for form in concept.forms for term in form}
    wanted |= {concept.term: concept for concept in concepts}
    hits, offset = [], 0
    for chunk in text.split(" "):
        step = _STEP if len(chunk) > _LEAD and not chunk.isascii() else max(len(chunk), 1)
        for at in range(0, len(chunk), step):
            for term in map(stem, words(chunk[at : at + step + 1])):
                if concept := wanted.get(term):
                    hits.append((offset + at, concept.term, concept.weight))
        offset += len(chunk) + 1
    return hits


def _densest(hits: list[tuple[int, str, float]]) -> int:
    """Return the offset of the earliest hit that has the most weight of distinct concepts close after it."""
    best, best_weight, end = 0, 0.0, 0
    window: Counter[tuple[str, float]] = Counter()
    for hit in hits:
        while end < len(hits) and hits[end][0] < hit[0] + _WIDTH - _LEAD - _STEP:
            window[hits[end][1:]] += 1
            end += 1
        if (weight := sum(weight for (_, weight), count in window.items() if count)) > best_weight:
            best, best_weight = hit[0], weight
        window[hit[1:]] -= 1
    return best
