"""What one search asks of the index. Documents are known by Whoosh's numbers for them."""

from itertools import product
from math import log

from git_lifeline.recall.index import Index
from git_lifeline.recall.languages import Vocabulary
from git_lifeline.recall.schema import bm25

# Rarity is judged as if this many unrelated documents were there too. Without them, every word of a
# ledger's only entry would be as common as a word can be.
_IMAGINED_DOCUMENTS = 10
_FIELD_SHARES = {"summary": 0.52, "body": 0.48}
_B, _K1 = 0.75, 1.2  # BM25's usual parameters.


class IndexLookup:
    """Wraps a Whoosh reader, which has file positions, so threads cannot share one."""

    def __init__(self, index: Index) -> None:
        self._reader = index.open().reader()
        self.vocabulary = Vocabulary(index.segments.values())
        self._strengths: dict[str, dict[int, float]] = {}
        self.document_count: int = self._reader.doc_count()
        self.word_count: int = sum(map(self._reader.field_length, _FIELD_SHARES))
        self._ids = self._reader.column_reader("id_column") if self.document_count else []

    def strengths(self, term: str, *others: str) -> dict[int, float]:
        """Map each document that has all these terms to the weakest one's BM25F score before IDF."""
        found = self._strengths_of(term)
        for other in map(self._strengths_of, others):
            found = {number: min(found[number], other[number]) for number in found.keys() & other.keys()}
        return found

    def _strengths_of(self, term: str) -> dict[int, float]:
        """Scaled to stay under 1. Ranking applies IDF itself, across fields and a word's stand-ins."""
        if term not in self._strengths:
            found = self._strengths[term] = {}
            for (segment, offset), field in product(self._reader.leaf_readers(), _FIELD_SHARES):
                if (field, term) in segment:
                    average = self._reader.field_length(field) / self.document_count
                    scale, matcher = _FIELD_SHARES[field] / (_K1 + 1), segment.postings(field, term)
                    while matcher.is_active():
                        number, length = (
                            offset + matcher.id(),
                            segment.doc_field_length(matcher.id(), field, 1),
                        )
                        score = bm25(scale, matcher.weight(), length, average, _B, _K1)
                        found[number] = found.get(number, 0) + score
                        matcher.next()
        return self._strengths[term]

    def frequency(self, term: str) -> int:
        """Return about how many documents have `term`, without reading which."""
        return max(int(self._reader.doc_frequency(field, term)) for field in _FIELD_SHARES)

    def summaries_with(self, term: str) -> set[int]:
        reader = self._reader
        return set(reader.postings("summary", term).all_ids()) if ("summary", term) in reader else set()

    def idf(self, documents: int) -> float:
        """Return the weight of something that is in this many documents."""
        return log((self.document_count + _IMAGINED_DOCUMENTS + 1) / (documents + 0.5))

    def length(self, number: int) -> int:
        """Return about how many words a document has."""
        return sum(self._reader.doc_field_length(number, field) or 0 for field in _FIELD_SHARES)

    def id(self, number: int) -> str:
        return str(self._ids[number].decode())

    def ids(self) -> list[str]:
        return [id.decode() for id in self._ids]
