"""A chain of segments read as one index, for the length of one search."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, cached_property, partial
from math import log

from git_lifeline.recall.segment import FIELDS, Segment, Terms

_K1, _B = 1.2, 0.75  # Whoosh's defaults.
_SHARES = {"body": 0.4, "summary": 0.6}
# Rarity is judged as if this many unrelated documents were there too. Without them, every word of a
# ledger's only entry would be as common as a word can be.
_UNSEEN = 10


class Reader:
    def __init__(self, segments: Iterable[Segment]) -> None:
        from git_lifeline.recall.library import bm25

        self._segments = list(segments)
        self._terms = [Terms(segment) for segment in self._segments]
        self._strengths: dict[str, dict[str, float]] = {}
        totals = {field: sum(sum(s.lengths[field]) for s in self._segments) for field in FIELDS}
        self.documents = sum(len(segment.ids) for segment in self._segments)
        self.words = sum(totals.values())
        # Scaled so that the fields add up to at most 1, and cached since few frequencies and lengths occur.
        self._score = {
            field: cache(
                partial(bm25, _SHARES[field] / (_K1 + 1), avgfl=total / (self.documents or 1), B=_B, K1=_K1)
            )
            for field, total in totals.items()
        }

    def strengths(self, term: str, *others: str) -> dict[str, float]:
        """Map the id of each document with all these terms to the weakest one's BM25F score before IDF."""
        found = self._strengths_of(term)
        for other in map(self._strengths_of, others):
            found = {id: min(found[id], other[id]) for id in found.keys() & other.keys()}
        return found

    def _strengths_of(self, term: str) -> dict[str, float]:
        if term not in self._strengths:
            found = self._strengths[term] = {}
            for segment, terms in zip(self._segments, self._terms, strict=True):
                for field, score in self._score.items():
                    ids, lengths = segment.ids, segment.lengths[field]
                    for number, frequency in terms.postings(field, term):
                        found[ids[number]] = found.get(ids[number], 0) + score(frequency, lengths[number])
        return self._strengths[term]

    @cached_property
    def lengths(self) -> dict[str, int]:
        """Map the id of each document to its number of words."""
        found: dict[str, int] = {}
        for segment in self._segments:
            found.update(zip(segment.ids, map(sum, zip(*segment.lengths.values(), strict=True)), strict=True))
        return found

    def idf(self, documents: int) -> float:
        """Return the weight of something that is in this many documents."""
        return log((self.documents + _UNSEEN + 1) / (documents + 0.5))

    def spellings(self, prefix: str) -> set[str]:
        """Return the indexed words that start with `prefix`, as they were written."""
        found: set[str] = set()
        for segment in self._segments:
            known = segment.spellings
            found.update(known[bisect_left(known, prefix) : bisect_left(known, prefix + "\U0010ffff")])
        return found
