"""Gathering what a brief is made of. Every query is bounded by the budget, not by the ledger."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, zip_longest

from git_lifeline.errors import InvalidInput
from git_lifeline.model.row import Row
from git_lifeline.ops import resume, threads
from git_lifeline.ops.ledger import Ledger
from git_lifeline.store import names
from git_lifeline.store.catalog import Catalog
from git_lifeline.views import text
from git_lifeline.views.brief import Brief, Budget, Material, checkpoint_item, compose, entry_item
from git_lifeline.views.budget import Section

_RECENT = 5


def budget_of(chars: int, tokens: int | None, tokenizer: str | None) -> Budget:
    if (chars if tokens is None else tokens) < 1:
        raise InvalidInput(
            "the budget must be positive", hint="500 characters is about the least that is useful"
        )
    if tokens is None:
        return Budget(chars)
    from git_lifeline.views.tokens import counter

    return Budget(tokens, counter(tokenizer or os.environ.get("LIFELINE_TOKENIZER")), 4)


def command(ledger: Ledger, words: str) -> str:
    return f"git lifeline {words}" + ("" if ledger.name == names.LEDGER else f" --line {ledger.name}")


def brief(
    ledger: Ledger,
    budget: Budget,
    *,
    thread: str | None = None,
    query: str | None = None,
    extra: Sequence[Section] = (),
) -> Brief:
    catalog, most = ledger.catalog, budget.most_items
    key = thread and threads.existing_thread(catalog, thread, ledger.name)
    relevant = [_relevant(ledger, query)] if query and query.strip() else []
    with catalog.db.snapshot():
        material = Material(
            identity=next(iter(catalog.in_force("bootstrap", 1, newest_first=True)), None),
            scope=key and threads.label(catalog, key),
            decisions=_decisions(ledger, key, most),
            volatile=[
                _resume(ledger, key, most),
                _open(ledger, key, most),
                *relevant,
                *extra,
                _recent(catalog, key),
            ],
            footer=_footer(catalog),
        )
        return compose(material, budget)


def _enough(fetch: Callable[[int], list[Row]], most: int) -> list[Row]:
    """Rows until their titles alone would overflow. `most` is how many could fit if each were tiny."""
    limit = most // 5 + 16
    while len(rows := fetch(limit)) == limit and sum(16 + len(row.summary[:100]) for row in rows) < most * 16:
        limit *= 3
    return rows


def _distinct(*groups: Sequence[Row]) -> list[Row]:
    return list({row.id: row for row in chain(*groups)}.values())


def _decisions(ledger: Ledger, thread: str | None, most: int) -> Section:
    """Pins, then a thread's own, then the oldest and the newest in turn: foundations, and what is fresh."""
    catalog = ledger.catalog
    pins, rivals = catalog.pinned(most), catalog.contested()
    own = (
        [row for row in catalog.history(kind="decision", thread=thread, limit=most) if row.standing]
        if thread
        else []
    )
    oldest_and_newest = (partial(catalog.in_force, "decision", newest_first=end) for end in (False, True))
    ends = zip_longest(*(_enough(fetch, most // 2) for fetch in oldest_and_newest))
    pinned, favoured = {row.id for row in pins}, {row.id for row in pins + own}

    rows = _distinct(pins, own, [row for pair in ends for row in pair])
    stale = {}
    if copies := catalog.promoted() & {row.id for row in rows}:
        from git_lifeline.ops.mesh import stale_origins

        stale = stale_origins(ledger, map(catalog.entry, copies))

    def tags(id_: str) -> list[str]:
        contest = (
            [f"contested by {' '.join(rival[:8] for rival in rivals[id_][:3])}"] if id_ in rivals else []
        )
        return ["pinned"] * (id_ in pinned) + contest + ["its source is superseded"] * (id_ in stale)

    items = [
        entry_item(
            row,
            tags=tags(row.id),
            position=(row.id not in pinned, row.rank, row.id),
            favoured=row.id in favoured,
        )
        for row in rows
    ]
    total = catalog.count("decision", standing=True)
    return Section("Decisions in force", items, total, command(ledger, "history --kind decision"))


def _resume(ledger: Ledger, thread: str | None, most: int) -> Section:
    catalog = ledger.catalog
    rows = resume.live(catalog, thread, most)
    items = [checkpoint_item(row, load, favoured=not place) for place, (row, load) in enumerate(rows.items())]
    total = len(rows) if thread or len(rows) < most else catalog.count_live_checkpoints()
    return Section("Resume", items, total, command(ledger, "resume"), weight=4)


def _open(ledger: Ledger, thread: str | None, most: int) -> Section:
    catalog = ledger.catalog
    own = [row for row in [catalog.find(thread or "")] if row and row.kind == "open" and row.standing]
    rows = _distinct(own, _enough(partial(catalog.in_force, "open", newest_first=True), most))
    items = [entry_item(row, favoured=row in own) for row in rows]
    return Section(
        "Open / next", items, catalog.count("open", standing=True), command(ledger, "threads"), weight=2
    )


def _relevant(ledger: Ledger, query: str) -> Section:
    from git_lifeline.ops.recall import recall

    items = []
    for hit in recall(ledger, query, _RECENT):
        tags = [hit.kind, *["superseded"] * hit.superseded, *["stale"] * hit.stale]
        items.append(entry_item(ledger.catalog.row(hit.id), tags=tags, why=hit.snippet))
    return Section(f'Relevant to "{text.clip(text.one_line(query), 60)}"', items, len(items), weight=4)


def _recent(catalog: Catalog, thread: str | None) -> Section:
    if thread:
        rows = [r for r in catalog.history(thread=thread, limit=200) if r.standing and r.kind != "checkpoint"]
    else:
        rows = catalog.news(_RECENT)
    # Decisions and open entries have their why above.
    items = [
        entry_item(row, tags=[row.kind], why="" if row.kind in ("decision", "open", "bootstrap") else None)
        for row in rows[:_RECENT]
    ]
    return Section("Recent", items, len(items))


def _footer(catalog: Catalog) -> str:
    total, pending = catalog.count(), catalog.count_pending()
    parts = [text.entries(total)] * bool(total) + [f"{text.count(pending, 'proposal')} pending"] * bool(
        pending
    )
    return f"{'; '.join(parts)}." if parts else ""
