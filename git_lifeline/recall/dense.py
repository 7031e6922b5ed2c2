"""How near each document is to a query in meaning, with vectors cached by document id."""

import os
import threading
from collections.abc import Mapping
from pathlib import Path

from git_lifeline.recall import cache, embedder
from git_lifeline.recall.corpus import Corpus
from git_lifeline.recall.index import Span
from git_lifeline.recall.segment import Segment
from git_lifeline.report import Reporter

_BATCH = 256  # Saved this often, so that an interrupted run keeps its work.
_MOST_FILES = 32


class Dense:
    def __init__(self, model: str, folder: Path | None, corpus: Corpus, reporter: Reporter) -> None:
        self._embedder = embedder.load(model, reporter)
        self._folder = folder / self._embedder.stamp if folder else None
        self._corpus = corpus
        self._reporter = reporter
        self._guard = threading.Lock()
        self._vectors: dict[str, bytes] = {}
        self._read: set[Path] = set()

    def cosines(self, query: str, chain: Mapping[Span, Segment]) -> dict[str, float]:
        self.update(chain)
        ids = [id for segment in chain.values() for id in segment.ids if id in self._vectors]
        return dict(zip(ids, self._embedder.cosines(query, [self._vectors[id] for id in ids]), strict=True))

    def update(self, chain: Mapping[Span, Segment]) -> None:
        """Embed the documents of `chain` that have no vector yet."""
        with self._guard:
            self._load()
            for span, segment in chain.items():
                if missing := set(segment.ids).difference(self._vectors):
                    self._embed(span, missing)

    def _load(self) -> None:
        paths = [path for path in cache.listing(self._folder) if path.suffix == ".vec"]
        for path in set(paths) - self._read:
            self._vectors |= cache.load(path) or {}
        self._read = set(paths)
        if len(paths) > _MOST_FILES and self._save(self._vectors):
            cache.discard(paths)

    def _embed(self, span: Span, missing: set[str]) -> None:
        batch = {}
        documents = (document for document in self._corpus.documents(*span) if document.id in missing)
        for document in self._reporter.track(documents, "Embedding", len(missing)):
            vector = self._embedder.embed(f"{document.summary}\n{document.body}")
            batch[document.id] = self._vectors[document.id] = vector
            if len(batch) == _BATCH:
                self._save(batch)
                batch = {}
        if batch:
            self._save(batch)

    def _save(self, vectors: dict[str, bytes]) -> bool:
        return self._folder is not None and cache.save(self._folder / f"{os.urandom(8).hex()}.vec", vectors)
