"""The entry, and the id that its content gives it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any

from git_lifeline.errors import InvalidInput, LimitExceeded
from git_lifeline.model import body as bodies
from git_lifeline.model.digest import sha256

_REASONING = "bootstrap", "decision", "feature", "fix", "incident", "milestone", "release", "note", "open"
_SYSTEM = "service", "api", "test", "requirement", "debt", "relation"
KINDS = (*_REASONING, "correction", *_SYSTEM, "checkpoint")
HASHED = "kind", "author", "agent", "provider", "model", "summary", "body"
hashed = attrgetter(*HASHED)
HUMAN = "human"
_MASK = "<untracked "
MAX_SUMMARY = 1000
MAX_BODY = 1 << 20
MAX_PARENTS = 1000
MAX_CODE_PATHS = 100
MAX_CODE_SUBJECT = 72

_LABELS = ("author", "agent", "provider", "model", "summary", "dedup key")

is_id = re.compile("[0-9a-f]{64}").fullmatch


class InvalidEntry(InvalidInput):
    code = "invalid-entry"


@lru_cache(maxsize=4096)
def masked(path: str) -> str:
    """Enough to recognise a file once it is committed, and too little to give its name away."""
    return f"{_MASK}{sha256(path.encode(errors='replace'))[:8]}>"


def with_masks(paths: Collection[str]) -> list[str]:
    """Each way in which `Code.paths` may have one of `paths`."""
    return [*paths, *map(masked, paths)]


@dataclass(frozen=True, slots=True)
class Code:
    """Where the work tree stood when an entry was written. Empty fields are unknown."""

    branch: str = ""
    paths: tuple[str, ...] = ()
    """Changed, and not yet committed. An untracked file is here only as its `masked` name."""
    user: str = ""
    """The writer's git e-mail address, which ties the entry to that person's commits."""
    commit: str = ""
    author: str = ""
    """The commit's author address. With `date`, it still names the commit after a rebase."""
    date: int = 0
    files: tuple[str, ...] = ()
    """Changed by the commit."""
    subject: str = ""
    """The start of the commit's message, which tells apart commits made in one second."""

    @property
    def modified(self) -> list[str]:
        """`paths`, less the untracked."""
        return [path for path in self.paths if not path.startswith(_MASK)]

    def changed_among(self, files: Iterable[str]) -> list[str]:
        """Those of `files` that were modified or untracked."""
        paths, has_masks = set(self.paths), len(self.modified) < len(self.paths)
        return [file for file in files if file in paths or (has_masks and masked(file) in paths)]

    def as_json(self) -> dict[str, Any]:
        values = ((name, getattr(self, name)) for name in self.__slots__)
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values if value}

    @classmethod
    def from_json(cls, data: Any) -> "Code":
        """Raises ValueError if a known field has the wrong type. Unknown fields are ignored."""
        if not isinstance(data, dict):
            raise ValueError("code is not an object")
        known = {name: data[name] for name in cls.__slots__ if name in data}
        for name, value in known.items():
            if name in ("paths", "files") and isinstance(value, list):
                known[name] = tuple(map(_text, value))
            elif name in ("paths", "files") or (name == "date") != (type(value) is int):
                raise ValueError(f"code.{name} has the wrong type")
            elif name != "date":
                _text(value)
        if not re.fullmatch("([0-9a-f]{40}|[0-9a-f]{64})?", known.get("commit", "")):
            raise ValueError("code.commit is not a commit id")
        return cls(**known)


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One piece of reasoning. `ts`, `dedup_key` and `code` are outside the id."""

    kind: str
    author: str
    summary: str
    body: str = ""
    agent: str = HUMAN
    provider: str = "none"
    model: str = HUMAN
    parents: Sequence[str] = ()
    ts: datetime = field(default_factory=lambda: datetime.now(UTC))
    dedup_key: str | None = None
    code: Code | None = None
    id: str = ""
    checksummed: bool = field(default=False, repr=False)
    """Its block in a view has a checksum of what is outside the id, so that an edit to those shows."""

    def __post_init__(self) -> None:
        check_kind(self.kind)
        key = "" if self.dedup_key is None else self.dedup_key
        labels = self.author, self.agent, self.provider, self.model, self.summary, key
        if not _is_short_ascii(labels):
            for name, value in zip(_LABELS, labels, strict=True):
                _check_text(name, value)
        body, parents = _text(self.body, "the body"), self.parents
        if len(body) > MAX_BODY // 4 and len(body.encode()) > MAX_BODY:
            raise LimitExceeded("the body", "1 MiB", hint="keep the reasoning, and link to the rest")
        if not isinstance(parents, (list, tuple)) or not all(map(is_id, map(str, parents))):
            raise InvalidEntry("parents must be a list of full ids")
        if len(parents) > MAX_PARENTS:
            raise LimitExceeded("the number of parents", f"{MAX_PARENTS:,}")
        set_field = object.__setattr__
        set_field(self, "body", body.strip())  # The id covers only this much of it.
        set_field(self, "parents", tuple(parents))
        if getattr(self.ts, "tzinfo", None) is not UTC:
            set_field(self, "ts", _utc(self.ts))
        if self.dedup_key == "":
            set_field(self, "dedup_key", None)
        if not self.id:
            set_field(self, "id", self.compute_id())

    def compute_id(self) -> str:
        return id_of([*hashed(self), *sorted(self.parents)])

    def v1_id(self) -> str:
        """The id under the scheme that lifeline-context used before 0.5.0."""
        values = (*hashed(self), "|".join(sorted(self.parents)), "")
        return sha256("\n".join(values).encode())

    def verify(self) -> bool:
        return self.id == self.compute_id()

    @property
    def thread(self) -> str:
        return bodies.thread_of(self.kind, self.body)

    @property
    def pins(self) -> str | None:
        """The id that this pins, which a `priority` label makes its own."""
        is_own = self.kind == "decision" and bodies.has_priority(self.body)
        return self.id if is_own else bodies.pin_of(self.kind, self.body)

    @property
    def supersedes(self) -> Sequence[str]:
        return self.parents if self.kind == "correction" else ()


def id_of(fields: Iterable[str]) -> str:
    parts = [f"{len(value) if value.isascii() else len(value.encode())}:{value}\n" for value in fields]
    return sha256(f"v2\n{''.join(parts)}".encode())


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        from difflib import get_close_matches

        similar = get_close_matches(str(kind).lower(), KINDS, n=1)
        hint = f"did you mean '{similar[0]}'?" if similar else f"the kinds are {', '.join(KINDS)}"
        raise InvalidEntry(f"'{kind}' is not a kind of entry", hint=hint)
    return kind


def _text(value: object, name: str = "a field") -> str:
    if not isinstance(value, str):
        raise InvalidEntry(f"{name} must be text")
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise InvalidEntry(f"{name} is not valid UTF-8", hint="convert the text to UTF-8")
    return value


def _is_short_ascii(labels: Sequence[str]) -> bool:
    """The usual case, checked for all of them at once."""
    try:
        joined = "".join(labels)
    except TypeError:
        return False
    return len(joined) <= MAX_SUMMARY and joined.isascii()


def _check_text(name: str, value: object) -> None:
    if len(_text(value, f"the {name}")) > MAX_SUMMARY:
        raise LimitExceeded(f"the {name}", f"{MAX_SUMMARY:,} characters", hint="move the detail to the body")


def _utc(ts: object) -> datetime:
    if not isinstance(ts, datetime):
        raise InvalidEntry("ts must be a datetime")
    try:
        return ts.astimezone(UTC) if ts.tzinfo else ts.replace(tzinfo=UTC)
    except OverflowError:
        raise InvalidEntry(f"the time {ts} is out of range") from None
