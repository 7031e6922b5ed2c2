"""Search a corpus. Importing this module loads Whoosh, but numpy waits until an embedder is used."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from git_lifeline.gaps import Gaps
from git_lifeline.recall import index, models
from git_lifeline.recall.corpus import Corpus
from git_lifeline.recall.lookup import IndexLookup
from git_lifeline.recall.query import concepts, load_synonyms
from git_lifeline.recall.ranking import rank
from git_lifeline.report import Reporter


class Match(NamedTuple):
    id: str
    score: float
    weak: bool


class Searcher:
    """Searches a corpus as it is now, in one thread. Processes may share `folder`, which holds the caches."""

    def __init__(
        self,
        folder: Path | None,
        corpus: Corpus,
        reporter: Reporter,
        gaps: Gaps,
        *,
        synonyms: Path | None = None,
        model: str | None = None,
        vectors: Path | None = None,
        rebuild: bool = False,
    ) -> None:
        current = index.updated(folder and folder / "index", corpus, reporter, gaps, rebuild=rebuild)
        self.index = IndexLookup(current)
        groups = load_synonyms(synonyms, reporter) if synonyms else []
        self.concepts = cache(lambda query: concepts(query, self.index, groups))
        self._vectors = None
        if model:
            models.require_libraries()
            from git_lifeline.recall.dense import Vectors

            self._vectors = Vectors(model, vectors, reporter)
            self._vectors.update(self.index.ids(), index.newest_first(current, corpus))

    def search(self, query: str, *, weak: bool = False) -> Iterator[Match]:
        """Yield every match, best first and ties by id. If the evidence is thin, only when `weak` is set."""
        nearness = self._vectors.nearness(query) if self._vectors else None
        scores, confident = rank(self.concepts(query), self.index, nearness)
        if not confident and not weak:
            return
        for score, tied in groupby(sorted(scores, key=scores.__getitem__, reverse=True), scores.__getitem__):
            for id in sorted(map(self.index.id, tied)):
                yield Match(id, score, weak=not confident)
