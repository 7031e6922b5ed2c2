"""The way in to recall. Importing this module loads neither Whoosh nor numpy."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from git_lifeline.recall.corpus import Corpus, Document, Match
from git_lifeline.report import Reporter

if TYPE_CHECKING:
    from git_lifeline.recall.query import Concept

__all__ = ["Corpus", "Document", "Match", "Searcher"]


class Searcher:
    """Searches one corpus. Threads may share it, and processes may share its folders.

    `folder` and `vectors` are disposable caches. If one is None or cannot be written, memory serves instead.
    """

    def __init__(
        self,
        folder: Path | None,
        corpus: Corpus,
        *,
        synonyms: Path | None,
        vectors: Path | None,
        reporter: Reporter,
    ) -> None:
        from git_lifeline.recall.index import Index

        self._index = Index(folder / "index" if folder else None, corpus, reporter)
        self._synonyms = synonyms
        self._reporter = reporter
        self._last: tuple[str, list[Concept]] | None = None

    def search(self, query: str) -> Iterator[Match]:
        """Yield every match, best first and ties by id, or nothing if the evidence is too thin."""
        from git_lifeline.recall import ranking, synonyms
        from git_lifeline.recall.query import concepts
        from git_lifeline.recall.reader import Reader

        reader = Reader(self._index.current().values())
        asked = concepts(query, reader, synonyms.load(self._synonyms, self._reporter))
        self._last = query, asked
        found = ranking.lexical(asked, reader)
        if found.evidence >= 1:
            for id in sorted(sorted(found.scores), key=found.scores.__getitem__, reverse=True):
                yield Match(id, found.scores[id])

    def snippet(self, query: str, body: str) -> str:
        """Return about 200 characters of `body` around the best passage, as one line of plain text."""
        from git_lifeline.recall import synonyms
        from git_lifeline.recall.query import concepts
        from git_lifeline.recall.reader import Reader
        from git_lifeline.recall.snippet import snippet

        last = self._last
        if not last or last[0] != query:
            reader = Reader(self._index.current().values())
            last = self._last = query, concepts(query, reader, synonyms.load(self._synonyms, self._reporter))
        return snippet(last[1], body)

    def reindex(self) -> int:
        """Build the index from scratch, and return how many documents it holds."""
        return sum(len(segment.ids) for segment in self._index.current(afresh=True).values())
