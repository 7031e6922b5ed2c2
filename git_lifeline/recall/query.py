"""Turn a query into concepts: each of its words, with the index terms that can stand for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from git_lifeline.recall import languages
from git_lifeline.recall.analysis import Token, beginnings, spellings, stem, tokens
from git_lifeline.recall.lookup import IndexLookup
from git_lifeline.recall.schema import damerau_levenshtein
from git_lifeline.recall.word_lists import VAGUE
from git_lifeline.report import Reporter

_MOST_WORDS = 200  # Bounds the work when a whole file is pasted as a query.
_MOST_GUESSES = 8
_SHORT_WORD, _SHORT_DOCUMENT = 5, 120  # In letters, and in words.
# How much a form is worth: the word or an inflection, a synonym, and two kinds of guess.
SAME, SYNONYM, _LIKELY, _POSSIBLE = 1.0, 0.9, 0.8, 0.5
_UNKNOWN_PAIR_WEIGHT = 0.2  # Many pairs in unspaced text straddle two words, so a missing one says little.

Phrase = tuple[str, ...]
Group = list[Phrase]  # Phrases that mean the same.
Forms = dict[Phrase, float]  # A document with all the terms of a form has the concept, to that degree.


class Concept(NamedTuple):
    """A word of the query: its stem, the forms in which it may be found, and how much it counts."""

    term: str
    forms: Forms
    weight: float
    related: set[Phrase]
    """Other words for it, which may raise a document but are no evidence of an answer."""
    unknown: str = ""
    """The word itself, if it is no everyday word and no document has it."""


class _Word(NamedTuple):
    word: str
    forms: Forms
    weight: float


def concepts(query: str, index: IndexLookup, groups: list[Group]) -> list[Concept]:
    """Return one concept for each distinct term of `query`. Vague words count only if there are no others."""
    query = query[: 50 * _MOST_WORDS]
    asked = list(islice(tokens(query), _MOST_WORDS))
    asked_in, spelled = languages.detect(query), spellings(query)
    grammar = languages.grammar(asked_in, query)
    # A few words may not show their language, and then any of the ledger's may be meant.
    unsure = languages.grammar(index.vocabulary.languages if asked_in != [languages.ENGLISH] else [], query)
    may_be_english = asked_in in ([languages.ENGLISH], [languages.UNKNOWN])

    same: dict[str, Forms] = defaultdict(dict)
    related: dict[str, set[Phrase]] = defaultdict(set)
    looked_up: set[str] = set()
    for split in (False, True):
        words = [word for token in asked for word in token.words(split=split)]
        for word, phrase in _equivalents(words, groups):
            same[word].setdefault(phrase, SYNONYM)
        words = words[:_MOST_WORDS]
        for word, phrase in _equivalents(words, related_words() if may_be_english else []):
            related[word].add(phrase)
        for word in set(words) - grammar - looked_up:
            looked_up.add(word)
            for other in index.vocabulary.inflections(word, spelled.get(word, word), asked_in):
                same[word][stem(other),] = SAME
            if asked_in != [languages.ENGLISH] and not same[word] and not index.frequency(stem(word)):
                others = index.vocabulary.with_other_endings(word, asked_in)
                related[word] |= {(stem(other),) for other in others}

    found = (each for token in dict.fromkeys(asked) for each in _words_to_find(token, index, same))
    content = islice((each for each in found if each.word not in grammar), _MOST_WORDS)
    heaviest_last = sorted(content, key=lambda each: each.weight)
    wanted = [each for each in heaviest_last if each.word not in unsure and not _is_vague(each.word)]
    wanted = wanted or heaviest_last
    unknown = _unknown(asked, wanted, related, index)
    by_term = {
        stem(word): Concept(stem(word), forms, weight, related[word], unknown.get(word, ""))
        for word, forms, weight in wanted
    }
    return list(by_term.values())


def _unknown(
    asked: list[Token], wanted: list[_Word], related: dict[str, set[Phrase]], index: IndexLookup
) -> dict[str, str]:
    """Map each wanted word to the rare word or name that it stands for, if no document has that."""
    unknown = {}
    for word, forms, weight in wanted:
        is_found = any(_stands_for(word, *form, index) for form in forms.items())
        if weight == 1 and not (is_found or related[word] or _is_vague(word)):
            unknown[word] = word
    forms_of = {each.word: each.forms for each in wanted}
    for token in asked:
        parts = [word for word in token.parts if word in forms_of]
        is_compound = len(parts) > 1 and not token.unspaced and token.whole not in forms_of
        if is_compound and not _are_together([forms_of[word] for word in parts], index):
            unknown[parts[0]] = token.whole
    return unknown


def _are_together(parts: list[Forms], index: IndexLookup) -> bool:
    """Whether a summary or a short document has every part of a name. A long one has them by chance."""

    def holders(forms: Forms) -> set[int]:
        short = {n for form in forms for n in index.strengths(*form) if index.length(n) < _SHORT_DOCUMENT}
        return short.union(*(index.summaries_with(form[0]) for form in forms))

    return bool(set.intersection(*map(holders, parts)))


def _stands_for(word: str, form: Phrase, worth: float, index: IndexLookup) -> bool:
    """Whether a document has `form`, and it surely is `word`. Many a short name is one letter from a word."""
    if worth < _LIKELY or not index.strengths(*form):
        return False
    if worth >= SYNONYM or len(word) > _SHORT_WORD or form[0].startswith(stem(word)):
        return True
    return form != (word[:-1],) and bool(index.summaries_with(form[0]))


def _is_vague(word: str) -> bool:
    # In Japanese, what is written in hiragana alone is mostly grammar.
    return word in VAGUE or (not word.isascii() and re.fullmatch("[ぁ-ゖ]+", word) is not None)


def _words_to_find(token: Token, index: IndexLookup, same: dict[str, Forms]) -> Iterator[_Word]:
    """Yield `token` as a whole if the index has it, and each of its parts, with their forms and weights."""
    parts = token.words(split=True)
    whole: Forms = {}
    if token.parts and not token.unspaced:
        forms = _forms(token.whole, index, same)
        whole = {form: worth for form, worth in forms.items() if worth >= _LIKELY and index.strengths(*form)}
        if whole:
            yield _Word(token.whole, whole, 1)
    for part in parts:
        # A document that has `postgresql` has both parts of `PostgreSQL`.
        forms = whole | _forms(part, index, same)
        if token.unspaced and not any(index.strengths(*form) for form in forms):
            yield _Word(part, forms, _UNKNOWN_PAIR_WEIGHT)
        else:
            yield _Word(part, forms, 1 / len(parts) if whole else 1)


def _forms(word: str, index: IndexLookup, same: dict[str, Forms]) -> Forms:
    forms = same[word] | {(stem(word),): SAME}
    for guess, worth in _guesses(word, index, known=any(index.strengths(*form) for form in forms)):
        forms.setdefault((stem(guess),), worth)
    return forms


def _guesses(word: str, index: IndexLookup, *, known: bool) -> Iterator[tuple[str, float]]:
    """Yield indexed words that `word` may misspell, abbreviate (auth) or spell out (postgresql)."""
    if len(word) < 4 or word.isdigit():
        return
    if not known and word.isalpha():
        yield from ((repair, _LIKELY) for repair in _typo_repairs(word, index))
    short = word if known or len(stem(word)) < 4 else stem(word)  # A short form has plurals too: certs.
    for longer in sorted(index.vocabulary.starting(short), key=len)[:_MOST_GUESSES]:
        yield longer, _POSSIBLE if known else _LIKELY
    for shorter in filter(word.startswith, index.vocabulary.starting(word[:5])):
        yield shorter, _LIKELY if not known and len(word) - len(shorter) <= 2 else _POSSIBLE


def _typo_repairs(word: str, index: IndexLookup) -> list[str]:
    """Return the closest indexed words. People rarely mistype the first letter, so it is trusted."""
    letters, candidates = set(word), index.vocabulary.starting(word[0])
    for edits in (1, 2) if len(word) >= 9 else (1,):
        close = [
            other
            for other in candidates
            if abs(len(other) - len(word)) <= edits
            and len(letters.symmetric_difference(other)) <= 2 * edits
            and damerau_levenshtein(word, other, edits) <= edits
        ]
        if close:
            return close[:_MOST_GUESSES]
    return []


def load_synonyms(path: Path, reporter: Reporter) -> list[Group]:
    """Return the groups in `path`. A fault in the file is reported and stops no search."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return []
    except (OSError, UnicodeError) as error:
        reporter.notice(f"ignoring {path}: {error}", hint="save it as a UTF-8 text file")
        return []
    groups = []
    for number, line in enumerate(text.splitlines(), 1):
        # A comment's # follows a space, unlike the one in C#.
        if content := f" {line}".expandtabs().partition(" #")[0].strip():
            group = [phrase for phrase in map(_phrase, re.split("[,;=]", content)) if phrase]
            if len(group) > 1:
                groups.append(group)
            else:
                reporter.notice(
                    f"ignoring line {number} of {path}: it needs two or more searchable words or phrases",
                    hint="separate them with commas, as in `k8s, kubernetes`",
                )
    return groups


@cache
def related_words() -> list[Group]:
    """Return groups of everyday and technical words. Each holds in only some of a word's senses."""
    # Our own file is plain enough to split, and `load_synonyms` would take longer than the search.
    lines = Path(__file__).with_name("related_words.txt").read_text("utf-8").replace("-", "").splitlines()
    return [[tuple(one.split()) for one in line.split(",")] for line in lines if line[:1].isalnum()]


def _phrase(text: str) -> Phrase:
    return tuple(word for token in tokens(text) for word in token.words(split=False))


def _equivalents(words: Sequence[str], groups: list[Group]) -> Iterator[tuple[str, Phrase]]:
    """Pair each of `words` that is part of a listed phrase with the terms of that phrase's synonyms."""
    terms = [stem(word) for word in words]
    starts = beginnings(terms)
    for group in groups:
        for phrase in group:
            if not phrase[0].startswith(starts):
                continue
            wanted = [stem(word) for word in phrase]
            for start in range(len(terms)):
                if terms[start : start + len(wanted)] == wanted:
                    for word in words[start : start + len(wanted)]:
                        yield from ((word, tuple(map(stem, other))) for other in group if other != phrase)
