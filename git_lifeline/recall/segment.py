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

FIELDS = ("body", "summary")  # Whoosh wants them in alphabetical order.


@dataclass(frozen=True)
class Segment:
    ids: list[str]
    lengths: dict[str, list[int]]
    spellings: list[str]  # Sorted and unstemmed, for completing and repairing a query's words.
    files: dict[str, bytes]


class Terms:
    """Reads a segment's postings. It has a file position, so threads cannot share one."""

    def __init__(self, segment: Segment) -> None:
        codec, storage, name, self._format = _whoosh(segment.files)
        self._reader = codec.terms_reader(storage, name)

    def postings(self, field: str, term: str) -> Iterator[tuple[int, float]]:
        """Yield the number of each document that has `term` in `field`, and how often."""
        if (field, term.encode()) in self._reader:
            matcher = self._reader.matcher(field, term.encode(), self._format)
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
    files: dict[str, bytes] = {}
    codec, storage, name, format = _whoosh(files)
    writer = codec.field_writer(storage, name)
    for field, lists in inverted.items():
        writer.start_field(field, SimpleNamespace(format=format))
        for term in sorted(lists):
            writer.start_term(term.encode())
            for posting in zip(lists[term][::2], lists[term][1::2], repeat(b""), repeat(None)):
                writer.add(*posting)
            writer.finish_term()
        writer.finish_field()
    writer.close()
    return files


def _whoosh(files: dict[str, bytes]) -> tuple[Any, Any, Any, Any]:
    """Return the codec, a storage backed by `files`, the segment's name and the format of its postings."""
    from git_lifeline.recall.library import Existence, RamStorage, W3Codec, W3Segment

    codec = W3Codec(blocklimit=4096)  # We read every posting of a term, so small blocks only cost time.
    storage = RamStorage()
    storage.files = files
    # No positions are kept. A posting's weight is the term's frequency.
    return codec, storage, W3Segment(codec, "recall", segid="0"), Existence()
