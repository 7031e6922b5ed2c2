"""What a query asks for: its concepts, and the index terms that can stand for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from git_lifeline.recall.analysis import names, stem
from git_lifeline.recall.reader import Reader
from git_lifeline.recall.synonyms import Group, Phrase, equivalents
from git_lifeline.recall.words import STOP, VAGUE

_MOST_NAMES = 200  # Bounds the work when a whole file is pasted as a query.
_MOST_GUESSES = 8
# How much a stand-in is worth, where the word itself is worth 1.
_SYNONYM, _LIKELY, _POSSIBLE = 0.9, 0.8, 0.5
_VAGUE_WEIGHT = 0.3


@dataclass(frozen=True)
class Concept:
    term: str
    forms: dict[Phrase, float]  # A document that has all the terms of a form has the concept, to that degree.
    weight: float
    vague: bool


def concepts(query: str, reader: Reader, synonyms: list[Group]) -> list[Concept]:
    weights: dict[str, float] = {}
    forms: dict[str, dict[Phrase, float]] = {}
    in_order: list[str] = []

    def ask(word: str, weight: float, *also: str) -> None:
        weights[word] = max(weight, weights.get(word, 0))
        forms.setdefault(word, {}).update({(stem(other),): 1.0 for other in (word, *also)})

    asked = [name for name in names(query) if name.whole not in STOP][:_MOST_NAMES]
    for name in asked:
        parts = [part for part in name.parts if part not in STOP][:_MOST_NAMES]
        in_order += (name.unspaced and parts) or [name.whole]
        if not parts:
            ask(name.whole, 1)
        elif name.unspaced:
            # Many pairs straddle two words, so one that the ledger lacks says little.
            for pair in parts:
                ask(pair, 1 if reader.strengths(pair) else 0.2)
        elif reader.strengths(stem(name.whole)):
            ask(name.whole, 1)
            for part in parts:
                ask(part, 1 / len(parts), name.whole)
        else:
            for part in parts:
                ask(part, 1)

    split = {name.whole: name.parts for name in asked}
    for word, phrase in equivalents(in_order, synonyms):
        for target in [word] if word in forms else split.get(word, ()):
            if target in forms:
                forms[target].setdefault(phrase, _SYNONYM)

    specific = any(word not in VAGUE for word in forms)
    found: dict[str, Concept] = {}
    for word in sorted(forms):
        vague = specific and word in VAGUE
        if not vague:
            known = any(all(map(reader.strengths, form)) for form in forms[word])
            for guess, worth in _guesses(word, reader, known=known):
                forms[word].setdefault((stem(guess),), worth)
        weight = weights[word] * (_VAGUE_WEIGHT if vague else 1)
        if stem(word) not in found or weight > found[stem(word)].weight:
            found[stem(word)] = Concept(stem(word), forms[word], weight, vague)
    return list(found.values())


def _guesses(word: str, reader: Reader, *, known: bool) -> Iterator[tuple[str, float]]:
    """Yield indexed words that `word` may misspell, abbreviate (auth) or spell out (postgresql)."""
    if len(word) < 4 or word.isdigit():
        return
    if not known and word.isalpha():
        # One edit turns most four-letter words into other real words.
        yield from ((repair, _LIKELY if len(word) > 4 else _POSSIBLE) for repair in _repairs(word, reader))
    longer = sorted(reader.spellings(word), key=lambda other: (len(other), other))
    yield from ((other, _POSSIBLE if known else _LIKELY) for other in longer[:_MOST_GUESSES])
    for other in sorted(filter(word.startswith, reader.spellings(word[:5]))):
        yield other, _LIKELY if not known and len(word) - len(other) <= 2 else _POSSIBLE


def _repairs(word: str, reader: Reader) -> list[str]:
    """Return the closest indexed words. People rarely mistype the first letter, so it is trusted."""
    from git_lifeline.recall.library import damerau_levenshtein

    letters = set(word)
    for edits in (1, 2) if len(word) >= 9 else (1,):
        close = [
            other
            for other in reader.spellings(word[0])
            if abs(len(other) - len(word)) <= edits
            and len(letters.symmetric_difference(other)) <= 2 * edits
            and damerau_levenshtein(word, other, edits) <= edits
        ]
        if close:
            return sorted(close)[:_MOST_GUESSES]
    return []
