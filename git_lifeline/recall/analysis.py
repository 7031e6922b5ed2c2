"""Cut text into words, and stem them. Raise `VERSION` when anything changes what an index holds."""

import re
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from itertools import chain, pairwise
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from git_lifeline.recall.word_lists import STOP

VERSION = 6

_LONGEST = 64  # A SHA-256 id fits. Anything longer is data, and its start identifies it.
_ACCENTS = dict.fromkeys(chain(range(0x300, 0x370), range(0x591, 0x5BE), range(0x64B, 0x660), [0xAD]))
_FOLDS = _ACCENTS | str.maketrans("øØłŁđĐı’", "oOlLdDi'")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not delimit words.
_UNSPACED = (
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff\uac00-\ud7a3]+)"
)
_LETTERS = r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])+"  # \w lacks the vowel signs of Indic scripts.
# A version such as 3.11, a language such as C++ or F#, or letters and digits with joints between them.
_TOKEN = re.compile(rf"\d+(?:\.\d+)+|[a-zA-Z](?:\+\+|#(?!\w))|{_LETTERS}(?:[-_]+{_LETTERS})*")
_AFFIX = re.compile(r"(?<=\w)'(?:s|t|d|m|ll|re|ve)\b|\bv(?=\d+\.\d)", re.IGNORECASE)
# snake_case, kebab-case, camelCase and HTTPServer, but not the plural in URLs.
_JOINT = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NUMBERED = re.compile(r"([a-z]{3,})(\d+)")


class Token(NamedTuple):
    """A word or identifier: its folded spelling without joints, and its parts if it has several."""

    whole: str
    parts: tuple[str, ...] = ()
    unspaced: bool = False  # Then the parts are overlapping pairs of characters.

    def words(self, *, split: bool) -> list[str]:
        """Return the words to look for: the token as one word, or its parts."""
        found = self.parts if self.parts and (split or self.unspaced) else [self.whole]
        return [word for word in found if word not in STOP]


def tokens(text: str) -> Iterator[Token]:
    """Cut `text` at spaces and punctuation, so that a path gives its folders, file name and suffix."""
    runs = [text]
    if not text.isascii():
        runs = re.split(_UNSPACED, _without_accents(text))
    for number, run in enumerate(runs):
        if number % 2:
            yield Token(run, tuple(map("".join, pairwise(run))), unspaced=True)
            continue
        for token in _TOKEN.findall(_AFFIX.sub("", run)):
            parts = [part.casefold()[:_LONGEST] for part in _JOINT.split(token)]
            if len(parts) == 1 and (numbered := _NUMBERED.fullmatch(parts[0])):
                parts = list(numbered.groups())
            yield Token("".join(parts)[:_LONGEST], tuple(parts) if len(parts) > 1 else ())


def words(text: str) -> Iterator[str]:
    """Yield every word under which `text` should be found."""
    return chain.from_iterable(map(_words_of_chunk, text.split()))


@lru_cache(maxsize=1 << 17)
def _words_of_chunk(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    for token in tokens(chunk):
        # With no dictionary to find the words of unspaced text, take each character and each pair.
        found += token.whole if token.unspaced else [token.whole]
        found += token.parts
    return tuple(word for word in found if word not in STOP)


def fold(text: str) -> str:
    """Return `text` without case or accents."""
    return (text if text.isascii() else _without_accents(text)).casefold()


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_FOLDS))


def spellings(text: str) -> dict[str, str]:
    """Map the folded words of `text` that had accents to their spelling, which stemmers need."""
    found = [] if text.isascii() else re.findall(_LETTERS, unicodedata.normalize("NFC", text).lower())
    folded = ((fold(word), word) for word in sorted(set(found)) if not word.isascii())
    return {plain: word for plain, word in folded if plain != word}


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Return the index term for a folded word. Other languages are matched when searching, not here."""
    return stem_in("english", word) if word.isascii() and word.isalpha() else word


def beginnings(terms: Iterable[str]) -> tuple[str, ...]:
    """Return how the words with these stems begin. Testing that is far quicker than stemming a word."""
    # Stemming changes at most the last two letters that it keeps. "dying" gives "die".
    return tuple({term[: max(len(term) - 2, 1 if term.endswith("ie") else 2)] for term in terms})


@lru_cache(maxsize=1 << 14)
def stem_in(language: str, word: str) -> str:
    """Stem a word in lower case that still has its accents."""
    # A stemmer keeps the word that it is working on, so threads cannot share one.
    return str(getattr(_snowball(language), f"{language.title()}Stemmer")().stemWord(word))


def version() -> str:
    """Return what changes with our rules, and with any upgrade of Snowball that may change `stem`."""
    return f"{VERSION} {zlib.crc32(Path(str(_snowball('english').__file__)).read_bytes())}"


@cache
def _snowball(language: str) -> ModuleType:
    # `import snowballstemmer` loads some forty languages, which would add a tenth to every search. So its
    # modules are imported through a package of another name, whose __init__ is never run.
    if not (spec := find_spec("snowballstemmer")):
        raise ModuleNotFoundError("No module named 'snowballstemmer'", name="snowballstemmer")
    package = module_from_spec(spec)
    package.__name__ = "_lifeline_snowball"
    sys.modules.setdefault(package.__name__, package)
    return import_module(f"{package.__name__}.{language}_stemmer")
