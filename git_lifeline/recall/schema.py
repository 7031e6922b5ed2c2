"""Whoosh, and what we plug into it. It is slow to load, so only a search should import this."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from git_lifeline.recall.analysis import stem, words


@contextmanager
def _without_urllib() -> Iterator[None]:
    """Whoosh imports `urlretrieve` and never uses it, which is a third of its time to load.

    Another thread might want the real module meanwhile, so then it is left alone.
    """
    name = "urllib.request"
    if name in sys.modules or threading.active_count() > 1:
        yield
        return
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name])["urlretrieve"] = None
    try:
        yield
    finally:
        del sys.modules[name]


with _without_urllib(), warnings.catch_warnings():
    # Whoosh 2.7.4 has `is 0` and invalid escapes, which Python reports whenever it compiles them.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import whoosh.codec.whoosh3  # Whoosh imports these two on first use, which would be outside the filter.
    import whoosh.writing  # noqa: F401
    from whoosh import analysis, columns, fields
    from whoosh.filedb.filestore import FileStorage, RamStorage
    from whoosh.lang.stopwords import stoplists
    from whoosh.scoring import bm25
    from whoosh.support.levenshtein import damerau_levenshtein

__all__ = ["FileStorage", "bm25", "damerau_levenshtein", "stoplists"]


class WordAnalyzer(analysis.Analyzer):  # type: ignore[misc]
    """Cuts a plain Whoosh query into terms. An index refers to this class by its module and name."""

    def __call__(self, value: str, **options: Any) -> Iterator[Any]:
        token = analysis.Token(**options)
        for token.pos, token.text in enumerate(map(stem, words(value))):
            yield token


SCHEMA = fields.Schema(
    id=fields.STORED,
    id_column=fields.COLUMN(columns.FixedBytesColumn(64)),  # Much faster to read in bulk.
    summary=fields.TEXT(WordAnalyzer(), phrase=False),
    body=fields.TEXT(WordAnalyzer(), phrase=False),
)


class MemoryStorage(RamStorage):  # type: ignore[misc]
    """Whoosh's RamStorage, without the folder in /tmp that all of its writers would share."""

    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__()
        self.files = dict(files)

    def temp_storage(self, name: str | None = None) -> Any:
        return RamStorage()
