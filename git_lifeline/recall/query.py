"""What a query asks for: its concepts, and the index terms that can stand for each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from git_lifeline.recall.analysis import Name, names, stem
from git_lifeline.recall.everyday import EVERYDAY
from git_lifeline.recall.reader import Reader
from git_lifeline.recall.synonyms import Group, Phrase, equivalents
from git_lifeline.recall.words import VAGUE

_MOST_WORDS = 200  # Bounds the work when a whole file is pasted as a query.
_MOST_GUESSES = 8
# How much a stand-in is worth, where the word itself is worth 1.
_SYNONYM, _LIKELY, _POSSIBLE = 0.9, 0.8, 0.5
_DISTINCTIVE = 7  # A shorter word often resembles another by chance, as bread does break.
_VAGUE_WEIGHT, _EVERYDAY_WEIGHT = 0.3, 0.5
_STRADDLING_WEIGHT = 0.2  # Many pairs in unspaced text straddle two words, so a missing one says little.

Forms = dict[Phrase, float]  # A document with all the terms of a form has the concept, to that degree.


@dataclass(frozen=True)
class Concept:
    term: str
    forms: Forms
    weight: float
    vague: bool
    telling: frozenset[Phrase]  # The forms that name a subject by themselves. An everyday word has none.


def concepts(query: str, reader: Reader, synonyms: list[Group]) -> list[Concept]:
    """Return one concept for each distinct term of `query`."""
    asked = list(islice(names(query[: 50 * _MOST_WORDS]), _MOST_WORDS))
    same: dict[str, Forms] = defaultdict(dict)
    for split in (False, True):
        for word, phrase in equivalents(
            [word for name in asked for word in name.units(split=split)], synonyms
        ):
            same[word][phrase] = _SYNONYM

    words = (found for name in dict.fromkeys(asked) for found in _words(name, reader, same))
    heaviest_last = sorted(islice(words, _MOST_WORDS), key=lambda found: found[2])
    # Vague words are the subject when there is no other.
    specific = not all(_is_vague(word) for word, _, _ in heaviest_last)
    by_term = {}
    for word, forms, weight in heaviest_last:
        vague = specific and _is_vague(word)
        weight *= _VAGUE_WEIGHT if vague else _EVERYDAY_WEIGHT if _is_everyday(word) else 1
        by_term[stem(word)] = Concept(stem(word), forms, weight, vague, _telling(word, forms))
    return list(by_term.values())


def _telling(word: str, forms: Forms) -> frozenset[Phrase]:
    if _is_everyday(word):
        return frozenset()
    least = _LIKELY if len(word) >= _DISTINCTIVE else _SYNONYM
    return frozenset(form for form, worth in forms.items() if worth >= least)


def _is_everyday(word: str) -> bool:
    if word.isdigit():
        return len(word) < 3
    return any(stem(other) == stem(word) for other in EVERYDAY if other[:2] == word[:2])


def _is_vague(word: str) -> bool:
    return word in VAGUE or (not word.isascii() and re.fullmatch("[ぁ-ゖ]+", word) is not None)  # Grammar.


def _words(name: Name, reader: Reader, same: dict[str, Forms]) -> Iterator[tuple[str, Forms, float]]:
    """Yield each word to look for on behalf of `name`, with its forms and weight."""
    parts = name.units(split=True)
    whole: Forms = {}
    if name.parts and not name.unspaced:
        forms = _forms(name.whole, reader, same)
        whole = {form: worth for form, worth in forms.items() if worth >= _LIKELY and reader.strengths(*form)}
        if whole:
            yield name.whole, whole, 1
    for part in parts:
        # A document that has `postgresql` has both parts of `PostgreSQL`.
        forms = whole | _forms(part, reader, same)
        if name.unspaced and not any(reader.strengths(*form) for form in forms):
            yield part, forms, _STRADDLING_WEIGHT
        else:
            yield part, forms, 1 / len(parts) if whole else 1


def _forms(word: str, reader: Reader, same: dict[str, Forms]) -> Forms:
    forms = same[word] | {(stem(word),): 1.0}
    if word not in VAGUE:
        for guess, worth in _guesses(word, reader, known=any(reader.strengths(*form) for form in forms)):
            forms.setdefault((stem(guess),), worth)
    return forms


def _guesses(word: str, reader: Reader, *, known: bool) -> Iterator[tuple[str, float]]:
    """Yield indexed words that `word` may misspell, abbreviate (auth) or spell out (postgresql)."""
    if len(word) < 4 or word.isdigit():
        return
    if not known and word.isalpha() and not _is_everyday(word):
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
