"""The search engine's matches as hits: filtered, and with what is out of force or reverted ranked lower."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from git_lifeline.errors import InvalidInput
from git_lifeline.git.repo import Repo
from git_lifeline.ledger import threads
from git_lifeline.ledger.marks import Marker, Marks
from git_lifeline.ledger.open import Ledger
from git_lifeline.ledger.refresh import each_ledger
from git_lifeline.model import body as bodies
from git_lifeline.model.entry import Entry, check_kind
from git_lifeline.model.row import Row
from git_lifeline.model.text import marked, short_ids
from git_lifeline.recall import models
from git_lifeline.recall.corpus import Document
from git_lifeline.report import Reporter
from git_lifeline.store import names
from git_lifeline.store.catalog import Catalog

if TYPE_CHECKING:
    from git_lifeline.recall.search import Searcher

_DEMOTION = 0.6
_MOST_WEAK = 3
_UNSURE = (
    "Unsure: no entry clearly matches, which does not mean that nothing was decided."
    " Check these weak matches, or try other words."
)
_ID_LINE = re.compile(
    r"(?m)^(?:thread|pin|from|to|repeats|pending): [0-9a-f]{64}(?: \S+)?\r?$|^lifeline: \{.*"
)


@dataclass(frozen=True, slots=True)
class Hit(Marks):
    id: str
    kind: str
    summary: str
    score: float
    snippet: str
    """The passage that matched best."""
    thread: str
    line: str
    gist: str = ""
    snippet_adds: bool = True
    """The snippet has a word of the question that the summary and the gist lack, or there is no gist."""
    weak: bool = False
    """No entry clearly matches, and this is only among the nearest."""
    stale: bool = False
    """It is a checkpoint that a later one follows, which `replaced_by` then names."""


def hit_json(hit: Hit) -> dict[str, Any]:
    return asdict(hit) | {"superseded": hit.superseded}


def result_lines(hits: Sequence[Hit], *, with_line: bool = False) -> Iterator[str]:
    if any(hit.weak for hit in hits):
        yield _UNSURE
    for hit in hits:
        marks = replace(hit, replaced_by=()) if hit.stale else hit
        anchor = short_ids([f"{hit.line}:{hit.id}" if with_line else hit.id])
        labels = ["weak match", hit.kind] if hit.weak else [hit.kind]
        yield f"[{anchor}] {marked([*labels, *marks.words()], hit.summary)}"
        if hit.gist:
            yield f"    {marked([], hit.gist)}"
        if hit.snippet and hit.snippet_adds:
            yield f"    {'matched: ' if hit.gist else ''}{marked([], hit.snippet)}"


class _Corpus:
    def __init__(self, catalog: Catalog) -> None:
        self.position = catalog.position
        self._catalog = catalog

    def documents(self, after: int, until: int) -> Iterator[Document]:
        for entry in self._catalog.arrivals(after, until):
            yield Document(entry.id, entry.summary, _ID_LINE.sub("", entry.body))


def searcher(ledger: Ledger, *, rebuild: bool = False) -> "Searcher":
    from git_lifeline.recall.search import Searcher

    root = ledger.repo.work_tree
    return Searcher(
        None if ledger.detached else ledger.folder,
        _Corpus(ledger.catalog),
        ledger.reporter,
        ledger.gaps,
        synonyms=root and root / names.PROJECT_FOLDER / "synonyms.txt",
        model=models.chosen(ledger.repo),
        vectors=ledger.folder / "vectors",
        rebuild=rebuild,
    )


def reindex(ledger: Ledger) -> int:
    return searcher(ledger, rebuild=True).index.document_count


def recall(
    ledger: Ledger, query: str, k: int, kind: str | None = None, thread: str | None = None, weak: bool = False
) -> list[Hit]:
    from git_lifeline.recall.snippet import snippet, terms_in

    if k < 1:
        raise InvalidInput("k must be at least 1", hint="it is the number of results wanted")
    catalog, marks = ledger.catalog, cache(Marker(ledger).marks)
    kind = kind and check_kind(kind.lower())
    thread = thread and threads.existing_thread(catalog, thread, ledger.name)

    def wanted(row: Row) -> bool:
        return (
            not (row.is_away or row.is_amended)
            and (not kind or row.kind == kind)
            and (not thread or thread in (row.thread, row.id))
        )

    engine = searcher(ledger)
    matches = ((catalog.row(match.id), match) for match in engine.search(query, weak=weak))
    # Demotion can lift later matches into the first k, so look some way past them.
    found = dict(islice(((row, match) for row, match in matches if wanted(row)), 4 * k + 40))
    scores = {row: match.score for row, match in found.items()}
    unsure = any(match.weak for match in found.values())
    heirs = {row: [*map(catalog.row, marks(row).replaced_by or marks(row).followed_by)] for row in found}
    for row in found:
        if row.superseded:  # Whoever asks about the old decision needs the new one, whatever its words.
            for heir in filter(wanted, heirs[row]):
                scores[heir] = max(scores.get(heir, 0), found[row].score)
    for row in scores:
        above = heirs.get(row, [])
        if above or not row.standing or marks(row).code_reverted:
            ceilings = [
                scores[other] for other in [*above, *catalog.corrections_of(row.id)] if other in scores
            ]
            scores[row] = min([scores[row], *ceilings]) * _DEMOTION

    def hit(row: Row) -> Hit:
        body, concepts = catalog.entry(row.id).body, engine.concepts(query)
        text = bodies.prose(body) or _ID_LINE.sub("", bodies.without_bookkeeping(body))
        gist, passage, adds = row.gist.text, "", False
        with ledger.gaps.optional("matching passage", row.id):
            passage = snippet(concepts, text)
            adds = not gist or bool(terms_in(concepts, passage) - terms_in(concepts, f"{row.summary} {gist}"))
        its = marks(row)
        shown = replace(its, replaced_by=[*its.replaced_by, *its.followed_by]).marks()
        about = row.id, row.kind, row.summary, round(scores[row], 4), passage, row.thread, ledger.name, gist
        return Hit(*about, adds, weak=unsure, stale=bool(its.followed_by), **shown)

    best = sorted(scores, key=lambda row: (-scores[row], row.id))
    return list(map(hit, best[: min(k, _MOST_WEAK) if unsure else k]))


def near(ledger: Ledger) -> Callable[[Entry, Container[str]], list[Row]]:
    """Return a function that finds up to three decisions in force close to a new one, but for some ids."""
    catalog, engine = ledger.catalog, cache(partial(searcher, ledger))

    def find(entry: Entry, but: Container[str]) -> list[Row]:
        with ledger.gaps.optional("nearest decisions"):
            if entry.kind == "decision" and catalog.count("decision", standing=True):
                ids = (match.id for match in islice(engine().search(entry.summary, weak=True), 50))
                rows = (catalog.row(id_) for id_ in ids if id_ != entry.id and id_ not in but)
                return list(islice((row for row in rows if row.kind == "decision" and row.standing), 3))
        return []

    return find


def recall_everywhere(
    repo: Repo, reporter: Reporter, query: str, k: int, kind: str | None, thread: str | None, weak: bool
) -> list[Hit]:
    hits = []
    for ledger in each_ledger(repo, reporter):
        with suppress(threads.UnknownThread):
            hits += recall(ledger, query, k, kind, thread, weak)
    hits.sort(key=lambda hit: -hit.score)
    return ([hit for hit in hits if not hit.weak] or hits[:_MOST_WEAK])[:k]
