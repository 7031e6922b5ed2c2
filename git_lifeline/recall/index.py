"""Keeping a chain of segments in step with a corpus.

A segment covers a span of positions, and its file is named after that span and never changes. Processes
that race write equivalent files, so there is no lock to wait for or to leave behind.
"""

import hashlib
import re
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from git_lifeline.recall import analysis, cache, segment
from git_lifeline.recall.corpus import Corpus
from git_lifeline.recall.segment import Segment
from git_lifeline.report import Reporter

_LARGEST = 25_000  # Bounds the memory of a build, and the work lost when one is interrupted.
_LARGEST_MERGE = 2_000  # Bounds the pause that one new entry can cause.


class Span(NamedTuple):
    after: int
    until: int

    @property
    def size(self) -> int:
        return self.until - self.after


class Index:
    def __init__(self, folder: Path | None, corpus: Corpus, reporter: Reporter) -> None:
        self._folder = folder
        self._corpus = corpus
        self._reporter = reporter
        self._guard = threading.Lock()
        self._stamp = ""
        self._held: dict[Span, Segment] = {}

    def current(self, *, afresh: bool = False) -> dict[Span, Segment]:
        """Return segments that cover the corpus exactly, building those that are missing or damaged."""
        with self._guard:
            epoch, end = self._corpus.position()
            # Python's version decides both the pickles and the Unicode tables.
            made_by = (epoch, analysis.VERSION, sys.implementation.cache_tag)
            stamp = hashlib.sha256(repr(made_by).encode()).hexdigest()[:16]
            if afresh or stamp != self._stamp:
                self._stamp, self._held = stamp, {}
            chain = {} if afresh else self._intact(end)
            if gaps := _gaps(list(chain), end):
                chain = {s: chain[s] for s in chain if not any(g.after <= s.after < g.until for g in gaps)}
                chain |= self._build(gaps)
                self._tidy(chain, end)
            self._held = dict(sorted(chain.items()))
            return self._held

    def _name(self, span: Span) -> str:
        return f"{self._stamp}-{span.after}-{span.until}.seg"

    def _span(self, path: Path) -> Span | None:
        named = re.fullmatch(rf"{self._stamp}-([0-9]+)-([0-9]+)\.seg", path.name)
        return Span(int(named[1]), int(named[2])) if named else None

    def _intact(self, end: int) -> dict[Span, Segment]:
        """Return usable segments that do not overlap, in order, preferring long ones."""
        stored = {span: path for path in cache.listing(self._folder) if (span := self._span(path))}
        chain, reached = {}, 0
        for span in sorted({*stored, *self._held}, key=lambda span: (span.after, -span.until)):
            if reached <= span.after and span.until <= end:
                if span in self._held:
                    chain[span], reached = self._held[span], span.until
                elif fields := cache.load(stored[span]):
                    chain[span], reached = Segment(**fields), span.until
        return chain

    def _build(self, spans: list[Span]) -> dict[Span, Segment]:
        built = {}
        for number, span in enumerate(spans, 1):
            label = "Indexing" if len(spans) == 1 else f"Indexing, part {number} of {len(spans)}"
            documents = self._corpus.documents(*span)
            built[span] = segment.build(self._reporter.track(documents, label, span.size))
            self._save(span, built[span])
        return built

    def _save(self, span: Span, built: Segment) -> bool:
        return self._folder is not None and cache.save(self._folder / self._name(span), vars(built))

    def _tidy(self, chain: dict[Span, Segment], end: int) -> None:
        """Once `chain` is on disk, delete what it replaces, but not the work of a process that is ahead."""
        spans = {path: self._span(path) for path in cache.listing(self._folder)}
        if all(span in spans.values() or self._save(span, chain[span]) for span in chain):
            cache.discard(
                path for path, span in spans.items() if not span or (span not in chain and span.until <= end)
            )


def _gaps(chain: list[Span], end: int) -> list[Span]:
    """Return the spans to build so that, with `chain`, they cover every position up to `end`."""
    # New documents absorb recent segments of about their own size, which keeps the chain logarithmic.
    while chain and chain[-1].size <= 2 * (end - chain[-1].until) and end - chain[-1].after <= _LARGEST_MERGE:
        chain = chain[:-1]
    holes = zip([0, *(span.until for span in chain)], [*(span.after for span in chain), end], strict=True)
    return [
        Span(after, min(after + _LARGEST, until))
        for start, until in holes
        for after in range(start, until, _LARGEST)
    ]
