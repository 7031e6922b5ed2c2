"""What is searched, and what a search finds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Document:
    """A text that never changes for its `id`, which is 64 hex digits."""

    id: str
    summary: str
    body: str


class Corpus(Protocol):
    def position(self) -> tuple[str, int]:
        """Return an epoch and a count. Within an epoch, documents are only appended."""

    def documents(self, after: int, until: int) -> Iterator[Document]:
        """Yield the documents at positions `after + 1` to `until`. A position may hold none."""


@dataclass(frozen=True)
class Match:
    """A document and how fully it answers the query, from 0 to 1."""

    id: str
    score: float
    weak: bool = False
    """No document has enough evidence, and this is only among the nearest."""
