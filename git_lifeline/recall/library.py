"""The parts of Whoosh that we use, with its warnings filtered. Import this module lazily."""

import warnings

with warnings.catch_warnings():
    # Whoosh 2.7.4 has `is 0` and invalid escapes, which Python reports whenever it compiles them.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.filedb.filestore import RamStorage
    from whoosh.formats import Existence
    from whoosh.lang.porter2 import stem as porter2
    from whoosh.scoring import bm25
    from whoosh.support.levenshtein import damerau_levenshtein

__all__ = ["Existence", "RamStorage", "W3Codec", "W3Segment", "bm25", "damerau_levenshtein", "porter2"]
