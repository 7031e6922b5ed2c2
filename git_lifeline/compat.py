"""lifeline-context's async names, over `Lifeline`. Each call runs in a worker thread."""

import asyncio
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from git_lifeline.api import Lifeline
from git_lifeline.brief.layout import Brief
from git_lifeline.brief.resume import checkpoint_json
from git_lifeline.errors import InvalidInput, UnknownId
from git_lifeline.ledger.open import UnknownLine
from git_lifeline.ledger.read import EntryState
from git_lifeline.model.body import MAIN
from git_lifeline.model.checkpoint import Checkpoint
from git_lifeline.model.entry import Entry, is_id
from git_lifeline.report import Reporter
from git_lifeline.store.names import PROJECT_FOLDER

T = TypeVar("T")
State = dict[str, Any]
Reducer = Callable[[State, Entry], State]
ContextParts = Brief

_LATEST = 5


class EventStore(ABC):
    """An append-only graph of entries. `async with` initializes and closes it."""

    @abstractmethod
    async def initialize(self) -> None: ...

    @abstractmethod
    async def append(self, entry: Entry) -> bool: ...

    @abstractmethod
    async def get(self, entry_id: str) -> Entry | None: ...

    @abstractmethod
    def stream(self) -> AsyncIterator[Entry]: ...

    @abstractmethod
    async def parents(self, entry_id: str) -> list[Entry]: ...

    @abstractmethod
    async def children(self, entry_id: str) -> list[Entry]: ...

    async def close(self) -> None:  # noqa: B027 - A store that holds nothing open has nothing to add.
        """Release whatever the store holds open."""

    async def __aenter__(self) -> Self:
        await self.initialize()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class GitEventStore(EventStore):
    """One line of the repository around `path`."""

    def __init__(self, path: str | os.PathLike[str] = ".", line: str = "ledger") -> None:
        self.path, self.line = Path(path).absolute(), line

    @cached_property
    def lifeline(self) -> Lifeline:
        """The same line, for everything that has no async name."""
        if not self.path.is_dir() and (self.path.suffix or self.path.name == ":memory:"):
            line = self.path.stem if self.path.parent.name == PROJECT_FOLDER else self.line
            hint = f'use GitEventStore(".", line="{line}"); `git lifeline migrate` imports the old entries'
            raise InvalidInput(f"GitEventStore takes a repository's folder, not {self.path}", hint=hint)
        return Lifeline.open(self.path, self.line)

    async def _ask(self, question: Callable[[Lifeline], T], empty: Any) -> T:
        try:
            return await asyncio.to_thread(lambda: question(self.lifeline))
        except UnknownLine:  # Its first entry will create it.
            return cast(T, empty)

    def identity(self) -> str:
        return f"{self.path}#{self.line}"

    async def initialize(self) -> None:
        """Fail now if there is no repository. It changes none of its settings."""
        await self.count()

    async def append(self, entry: Entry) -> bool:
        """Whether the entry is new to the line. A duplicate is not, nor is one that the policy holds back."""
        return bool(await self.append_many([entry]))

    async def append_many(self, entries: Iterable[Entry]) -> int:
        """How many were new to the line. If any is refused, none is written."""
        outcomes = await asyncio.to_thread(lambda: self.lifeline.append_many(entries))
        statuses = Counter(outcome.status for outcome in outcomes)
        if held := statuses["proposed"]:
            message = f"the write policy holds {held} of {len(outcomes)} entries for review"
            Reporter().notice(message, hint="see `git lifeline review`")
        return statuses["recorded"]

    async def get(self, entry_id: str) -> Entry | None:
        """The entry with this full id."""
        try:
            return await self._ask(lambda line: line.show(entry_id).entry, None) if is_id(entry_id) else None
        except UnknownId:
            return None

    async def stream(self) -> AsyncIterator[Entry]:
        """Every entry, oldest first."""
        for state in reversed(await self._ask(lambda line: line.history(), [])):
            yield state.entry

    async def parents(self, entry_id: str) -> list[Entry]:
        entry = await self.get(entry_id)
        return [parent for id_ in (entry.parents if entry else ()) if (parent := await self.get(id_))]

    async def children(self, entry_id: str) -> list[Entry]:
        return await self._ask(lambda line: line.children(entry_id), [])

    async def head(self) -> Entry | None:
        newest = await self._ask(lambda line: line.history(limit=1), [])
        return newest[0].entry if newest else None

    async def count(self) -> int:
        return await self._ask(Lifeline.count, 0)

    async def resolve_prefix(self, prefix: str) -> list[str]:
        """Up to eight of the ids that start with `prefix`."""
        return await self._ask(lambda line: line.matching(prefix), [])


def _in_git(store: EventStore) -> GitEventStore:
    if not isinstance(store, GitEventStore):
        hint = "copy its entries into one with `append_many`"
        raise InvalidInput(f"only a GitEventStore can be read here, not {type(store).__name__}", hint=hint)
    return store


class StateEngine:
    """Folds a line into a dict. Given `reducers`, it starts from an empty one instead of the line's state."""

    def __init__(self, store: GitEventStore, reducers: Sequence[Reducer] | None = None) -> None:
        self.store = _in_git(store)
        self._custom = reducers is not None
        self._reducers = list(reducers or ())

    def register(self, reducer: Reducer) -> None:
        self._reducers.append(reducer)

    async def reduce(self, fresh: bool = False) -> State:
        """Nothing is cached between calls, so every one is `fresh`."""
        history, checkpoints = await self.store._ask(lambda line: (line.history(), line.resume()), ([], []))
        history.reverse()
        state = {} if self._custom else _state(history, checkpoints)
        for item in history:
            for reducer in self._reducers:
                state = reducer(state, item.entry)
        return state


def _state(history: Sequence[EntryState], checkpoints: Sequence[Checkpoint]) -> State:
    def facts(entries: Iterable[Entry], *names: str) -> list[dict[str, Any]]:
        return [{name: getattr(entry, name) for name in ("id", "summary", *names)} for entry in entries]

    def in_force(kind: str) -> list[Entry]:
        here = (state for state in history if not (state.superseded or state.pending_elsewhere))
        return [state.entry for state in here if state.entry.kind == kind]

    def source(entry: Entry) -> str:
        return f"{entry.provider}/{entry.model}"

    entries = [state.entry for state in history]
    identity = next(reversed(in_force("bootstrap")), None)
    threads: dict[str, list[Entry]] = {}
    for entry in entries:
        if (thread := entry.thread) != MAIN or entry.kind == "checkpoint":
            threads.setdefault(thread, []).append(entry)
    return {
        "entry_count": len(entries),
        "head": entries[-1].id if entries else None,
        "kinds": dict(Counter(entry.kind for entry in entries)),
        "contributors": dict(Counter(map(source, entries))),
        "project": identity and identity.summary,
        "project_by": identity and source(identity),
        "decisions": facts(in_force("decision"), "body", "provider", "model", "agent"),
        "open_items": facts(in_force("open")),
        "latest": facts(entries[-_LATEST:], "kind", "provider", "model"),
        "superseded": sorted(state.entry.id for state in history if state.superseded),
        "pinned": sorted(state.entry.id for state in history if state.pinned),
        "checkpoints": {
            found.entry.thread: checkpoint_json(found)
            | {name: list(items) for name, items in found.progress.sections().items()}
            for found in reversed(checkpoints)
        },
        "threads": {
            key: {
                "head": members[-1].id,
                "count": len(members),
                "latest": facts(members[-_LATEST:], "kind"),
                "decisions": [entry.id for entry in members if entry.kind == "decision"],
            }
            for key, members in threads.items()
        },
    }


class Recall:
    def __init__(self, store: GitEventStore) -> None:
        self.store = _in_git(store)

    async def index(self) -> int:
        """Build the index from scratch, and return its size. `search` keeps it current without this."""
        return await self.store._ask(Lifeline.reindex, 0)

    async def search(
        self, query: str, k: int = 5, superseded: Collection[str] | None = None, *, weak: bool = False
    ) -> list[dict[str, Any]]:
        """Hits as dicts. What the ledger supersedes is marked so, and so is any id in `superseded`."""
        hits = await self.store._ask(lambda line: line.recall(query, k, weak=weak), [])
        return [asdict(hit) | {"superseded": hit.superseded or hit.id in (superseded or ())} for hit in hits]


def make_recall(store: GitEventStore, spec: str | None = None) -> Recall:
    """There is one engine, so `spec` changes nothing. The setting lifeline.embedder makes it dense."""
    return Recall(store)


class ContextAssembler:
    """The brief. It sizes excerpts and picks decisions to suit the budget, and has its own recall, so
    `why_chars`, `foundation_share` and `recall` are accepted and change nothing."""

    def __init__(
        self,
        state_engine: StateEngine,
        budget_chars: int = 8000,
        why_chars: int = 320,
        *,
        budget_tokens: int | None = None,
        tokenizer: str | None = None,
        foundation_share: float = 0.4,
    ) -> None:
        self._store = state_engine.store
        self.budget_chars, self.budget_tokens, self.tokenizer = budget_chars, budget_tokens, tokenizer

    async def assemble_parts(
        self, query: str | None = None, recall: Recall | None = None, thread: str | None = None
    ) -> ContextParts:
        def brief(line: Lifeline) -> Brief:
            tokens, tokenizer = self.budget_tokens, self.tokenizer
            return line.context(
                self.budget_chars, budget_tokens=tokens, tokenizer=tokenizer, thread=thread, query=query
            )

        return await self._store._ask(brief, Brief("", ""))

    async def assemble(
        self, query: str | None = None, recall: Recall | None = None, thread: str | None = None
    ) -> str:
        return (await self.assemble_parts(query, recall, thread)).text
