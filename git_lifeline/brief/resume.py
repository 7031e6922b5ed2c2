"""Where work stopped."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from git_lifeline.git import worktree
from git_lifeline.ledger import threads
from git_lifeline.ledger.branches import checkpoints
from git_lifeline.ledger.open import Ledger
from git_lifeline.model.checkpoint import Checkpoint, Progress
from git_lifeline.model.entry import HUMAN
from git_lifeline.model.row import Row
from git_lifeline.model.text import clip, marked, one_line
from git_lifeline.store.catalog import Catalog


def resume(ledger: Ledger, thread: str | None) -> list[Checkpoint]:
    key = thread and threads.existing_thread(ledger.catalog, thread, ledger.name)
    rows = live(ledger.catalog, key)
    if not key and len(rows) > 1:
        rows = of_branch(ledger) | rows
    return [load() for load in rows.values()]


def of_branch(ledger: Ledger, limit: int = -1) -> dict[Row, Callable[[], Checkpoint]]:
    """The live checkpoints of the current branch's thread."""
    if not (branch := ledger.trunks.side_branch and worktree.branch(ledger.repo)):
        return {}
    return live(ledger.catalog, checkpoints.thread_of(ledger, branch), limit)


def live(catalog: Catalog, thread: str | None, limit: int = -1) -> dict[Row, Callable[[], Checkpoint]]:
    """The live checkpoints of open threads, newest first. A body is read only when it is asked for."""
    if thread and any(found.closed for found in catalog.threads(thread)):
        return {}
    rows = catalog.live_checkpoints(thread, limit)
    per_thread = Counter(row.thread for row in rows)

    def load(row: Row) -> Checkpoint:
        entry, label = catalog.entry(row.id), threads.label(catalog, row.thread)
        gist = row.gist.text or (catalog.find(row.thread) or row).gist.text
        return Checkpoint(entry, label, Progress.read(entry.body), per_thread[row.thread] > 1, gist)

    return {row: partial(load, row) for row in rows}


def checkpoint_json(checkpoint: Checkpoint) -> dict[str, Any]:
    from git_lifeline.ledger.display import entry_json

    entry = entry_json(checkpoint.entry)
    names = "id", "thread", "summary", "ts", "author", "agent", "provider", "model"
    own = {"label": checkpoint.label, "concurrent": checkpoint.concurrent, "gist": checkpoint.gist}
    return {name: entry[name] for name in names} | checkpoint.progress.sections() | own


def checkpoint_lines(checkpoint: Checkpoint, width: int | None = None) -> Iterator[str]:
    """The sections share `width` characters, so that a long `done` cannot push out `next`."""
    entry = checkpoint.entry
    who = entry.author if entry.agent == HUMAN else entry.agent
    label = marked(["concurrent"] if checkpoint.concurrent else [], checkpoint.label)
    yield one_line(f"[{entry.id[:8]}] {label} — {who}, {entry.ts:%Y-%m-%d %H:%M} UTC")
    sections = {name: items for name, items in checkpoint.progress.sections().items() if items}
    for name, items in (sections or {"summary": [entry.summary]}).items():
        text = f"  {name + ':':9}" + f"\n{'':11}".join(marked([], item) for item in items)
        yield from (clip(text, width // max(1, len(sections))) if width else text).split("\n")
    if checkpoint.gist:
        yield f"  {'about:':9}{marked([], checkpoint.gist)}"
