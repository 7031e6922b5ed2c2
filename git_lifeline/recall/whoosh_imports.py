"""Whoosh, imported without its warnings. It is slow to load, so only a search should import this."""

import warnings

with warnings.catch_warnings():
    # Whoosh 2.7.4 has `is 0` and invalid escapes, which Python reports whenever it compiles them.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import whoosh.codec.whoosh3  # Whoosh imports these three on first use, which would be outside the filter.
    import whoosh.searching
    import whoosh.writing  # noqa: F401
    from whoosh import analysis, columns, fields, scoring
    from whoosh.filedb.filestore import FileStorage, RamStorage
    from whoosh.lang.stopwords import stoplists
    from whoosh.support.levenshtein import damerau_levenshtein

__all__ = [
    "FileStorage",
    "RamStorage",
    "analysis",
    "columns",
    "damerau_levenshtein",
    "fields",
    "scoring",
    "stoplists",
]
