"""Tell a text's language by its function words. Languages go by Snowball's names for them."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import chain

from git_lifeline.recall.analysis import fold
from git_lifeline.recall.whoosh_imports import stoplists
from git_lifeline.recall.word_lists import MORE_GRAMMAR, NOT_GRAMMAR, STOP

ENGLISH, UNKNOWN = "english", ""

_CODES = {
    "danish": "da",
    "dutch": "nl",
    "finnish": "fi",
    "french": "fr",
    "german": "de",
    "hungarian": "hu",
    "italian": "it",
    "norwegian": "no",
    "portuguese": "pt",
    "russian": "ru",
    "spanish": "es",
    "swedish": "sv",
    "turkish": "tr",
}
_FUNCTION_WORDS = {ENGLISH: STOP | stoplists["en"]} | {
    language: (stoplists[code] | MORE_GRAMMAR.get(language, set())) - NOT_GRAMMAR
    for language, code in _CODES.items()
}
# By the first word of a letter's name in Unicode.
_SCRIPTS = {"ARABIC": "arabic", "CYRILLIC": "russian", "DEVANAGARI": "hindi", "GREEK": "greek"}
_PUNCTUATION = "\"'()*,.:;!?¿¡«»“”„"
_SAMPLE = 2000  # Characters enough to tell.


def detect(text: str) -> list[str]:
    """Return the language of `text`, or several that fit equally well, or UNKNOWN."""
    votes = Counter(chain.from_iterable(map(_languages_with, set(text[:_SAMPLE].split()))))
    most = max(votes.values(), default=0)
    if most and votes[ENGLISH] == most:
        # "as", "do" and "no" are as likely to be Portuguese.
        return [ENGLISH if list(votes.values()).count(most) == 1 else UNKNOWN]
    # One word is not enough, as "war" and "die" are German too, unless the letters are not English either.
    if most >= 2 or (most and _foreign_letters(text)):
        return sorted(language for language in votes if votes[language] == most)
    return [UNKNOWN]


@lru_cache(maxsize=1 << 17)
def _languages_with(chunk: str) -> tuple[str, ...]:
    word = chunk.strip(_PUNCTUATION)
    if is_acronym(word) or (len(word) == 1 and word.isascii() and word not in "aeiouyAEIOUY"):
        return ()
    word = unicodedata.normalize("NFC", word.lower())
    return tuple(language for language, known in _FUNCTION_WORDS.items() if word in known)


def is_acronym(word: str) -> bool:
    """OS and AI are never grammar, though "os" and "ai" can be."""
    return len(word) > 1 and word.isupper()


def grammar(languages: list[str], text: str) -> set[str]:
    """Return the folded function words of `languages`, less those that `text` has as acronyms."""
    found = set[str]().union(*(_folded(language) for language in languages if language in _CODES))
    if found and not text.isupper():
        chunks = (chunk.strip(_PUNCTUATION) for chunk in text.split())
        found.difference_update(map(fold, filter(is_acronym, chunks)))
    return found


@cache
def _folded(language: str) -> frozenset[str]:
    return frozenset(fold(" ".join(_FUNCTION_WORDS[language])).split())


def by_script(word: str) -> str | None:
    """Return the language to stem `word` in, if its alphabet leaves little choice."""
    return _SCRIPTS.get(unicodedata.name(word[0], "").partition(" ")[0])


def may_be_english(text: str) -> bool:
    """Whether `text` is English or too short to tell. This also knows languages that `detect` does not."""
    sample = text[:_SAMPLE]
    chunks = sample.split()
    english = sum(ENGLISH in _languages_with(chunk) for chunk in chunks)
    if detect(sample) not in ([ENGLISH], [UNKNOWN]):
        return False
    if _foreign_letters(sample) > 0.02 * len(sample):
        return english > 0.2 * len(chunks)
    return len(chunks) < 30 or english > 0.03 * len(chunks)


def _foreign_letters(text: str) -> int:
    return 0 if text.isascii() else sum(c.isalpha() and not c.isascii() for c in text[:_SAMPLE])
