"""One immutable Whoosh segment, written and read through Whoosh's codec.

Whoosh's own writer sorts every posting as a tuple and its searcher rounds field lengths, so we invert
documents ourselves and keep exact lengths. That is several times faster, and makes scores independent of
how documents fell into segments.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from types import SimpleNamespace
from typing import Any

from git_lifeline.recall.analysis import stem, words
from git_lifeline.recall.corpus import Document
from git_lifeline.recall.library import Existence, RamStorage, W3Codec, W3Segment

FIELDS = ("body", "summary")  # Whoosh wants them in alphabetical order.

_CODEC = W3Codec(blocklimit=4096)  # We read every posting of a term, so small blocks only cost time.
_SEGMENT = W3Segment(_CODEC, "recall", segid="0")
_FORMAT = Existence()  # No positions. A posting's weight is the term's frequency.


@dataclass(frozen=True)
class Segment:
    ids: list[str]
    lengths: dict[str, list[int]]
    spellings: list[str]  # Sorted and unstemmed, for completing and repairing a query's words.
    files: dict[str, bytes]

    def open(self) -> Any:
        """Return a Whoosh terms reader. It has a file position, so threads cannot share one."""
        storage = RamStorage()
        storage.files = self.files
        return _CODEC.terms_reader(storage, _SEGMENT)


def postings(reader: Any, field: str, term: str) -> Iterator[tuple[int, float]]:
    """Yield the number of each document that has `term` in `field`, and how often."""
    if (field, term.encode()) in reader:
        matcher = reader.matcher(field, term.encode(), _FORMAT)
        while matcher.is_active():
            yield matcher.id(), matcher.weight()
            matcher.next()


def build(documents: Iterable[Document]) -> Segment:
    ids: list[str] = []
    spellings: set[str] = set()
    lengths: dict[str, list[int]] = {field: [] for field in FIELDS}
    # For each term: a document's number, the frequency there, the next document's number, and so on.
    inverted: dict[str, dict[str, array[int]]] = {field: defaultdict(lambda: array("I")) for field in FIELDS}
    for number, document in enumerate(documents):
        ids.append(document.id)
        for field, lists in inverted.items():
            found = list(words(getattr(document, field)))
            spellings.update(found)
            lengths[field].append(len(found))
            for term, frequency in Counter(map(stem, found)).items():
                lists[term].extend((number, frequency))
    return Segment(ids, lengths, sorted(spellings), _encode(inverted))


def _encode(inverted: dict[str, dict[str, "array[int]"]]) -> dict[str, bytes]:
    storage = RamStorage()
    writer = _CODEC.field_writer(storage, _SEGMENT)
    for field, lists in inverted.items():
        writer.start_field(field, SimpleNamespace(format=_FORMAT))
        for term in sorted(lists):
            writer.start_term(term.encode())
            for posting in zip(lists[term][::2], lists[term][1::2], repeat(b""), repeat(None)):
                writer.add(*posting)
            writer.finish_term()
        writer.finish_field()
    writer.close()
    return dict(storage.files)
