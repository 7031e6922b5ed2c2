"""Snowball's stemmers, loaded one language at a time."""

import sys
import zlib
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

_PACKAGE = "_lifeline_snowball"


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Return the index term for a folded word. Other languages are matched when searching, not here."""
    return stem_in("english", word) if word.isascii() and word.isalpha() else word


@lru_cache(maxsize=1 << 14)
def stem_in(language: str, word: str) -> str:
    """Stem a word in lower case that still has its accents."""
    # A stemmer keeps the word that it is working on, so threads cannot share one.
    return str(getattr(_module(language), f"{language.title()}Stemmer")().stemWord(word))


@cache
def version() -> int:
    """Return a number that changes whenever an upgrade of Snowball may change `stem`."""
    return zlib.crc32(Path(str(_module("english").__file__)).read_bytes())


@cache
def _module(language: str) -> ModuleType:
    # `import snowballstemmer` loads some forty languages, which would add a tenth to every search. So its
    # modules are imported through a package of another name, whose __init__ is never run.
    if not (spec := find_spec("snowballstemmer")):
        raise ModuleNotFoundError("No module named 'snowballstemmer'", name="snowballstemmer")
    package = module_from_spec(spec)
    package.__name__ = _PACKAGE
    sys.modules.setdefault(_PACKAGE, package)
    return import_module(f"{_PACKAGE}.{language}_stemmer")
