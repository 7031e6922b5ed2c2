"""The throughline/v1 envelope: strict in what we write, lenient in what we read."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from git_lifeline.errors import InvalidInput
from git_lifeline.stream import jsonl

SCHEMA = "throughline/v1"
KINDS = ("cognitive", "ops", "telemetry")

_OPENING = re.compile(rb'(?=\{"ts": ?"[^"]{1,40}", ?"schema":)')


@dataclass(frozen=True)
class Event:
    """One line of a stream. `fields` is the object as stored, unknown fields included."""

    line: bytes = field(repr=False)
    fields: Mapping[str, Any] = field(compare=False)

    @classmethod
    def parse(cls, line: bytes) -> "Event":
        return cls(line, jsonl.decode(line))

    @property
    def kind(self) -> str:
        """The stated kind, else the protocol's inference for events older than that field."""
        if self.fields.get("kind") in KINDS:
            return self.text("kind")
        # Truth as JavaScript has it, in which the rule is written.
        named = all(self.fields.get(name) not in (None, 0, "") for name in ("type", "source"))
        return "cognitive" if named else "ops"

    @property
    def time(self) -> datetime | None:
        return parse_time(self.text("ts"))

    @property
    def source(self) -> str:
        return self.text("source")

    @property
    def machine(self) -> str:
        return self.text("machine")

    @property
    def type(self) -> str:
        return self.text("type")

    @property
    def summary(self) -> str:
        return self.text("summary")

    def text(self, name: str) -> str:
        """A field as text that can be encoded, whatever its writer put there. Empty if absent."""
        value = self.fields.get(name)
        # JavaScript writers that shorten a string can leave half of a surrogate pair.
        return "" if value is None else str(value).encode(errors="replace").decode()


def compose(
    *, kind: str, source: str, machine: str, type: str, summary: str, optional: Mapping[str, Any]
) -> Event:
    """A new event, stamped now. Optional fields that are None or empty text are left out."""
    check_kind(kind)
    required = {"source": source, "machine": machine, "type": type, "summary": summary}
    for name, value in required.items():
        if not isinstance(value, str) or not value.strip():
            raise InvalidInput(f"an event's {name} must be text, and not empty")
    envelope = {"ts": format_time(datetime.now(UTC)), "schema": SCHEMA, "kind": kind, **required}
    if taken := optional.keys() & {*envelope, "nonce"}:
        raise InvalidInput(f"'{min(taken)}' is part of the envelope", hint="give the field another name")
    given = {name: value for name, value in optional.items() if value not in (None, "")}
    # Equal lines are one event, and the same words can be emitted twice in a millisecond.
    return Event.parse(jsonl.encode({**envelope, **given, "nonce": os.urandom(8).hex()}))


def events_on(line: bytes) -> tuple[list[Event], str | None]:
    """The events on a line, and what is wrong with it, if anything.

    Other writers append straight after a torn line, so a bad line may still hold whole events.
    """
    try:
        return [Event.parse(line)], None
    except InvalidInput as error:
        rescued = []
        for piece in _OPENING.split(line):
            with suppress(InvalidInput):
                rescued.append(Event.parse(piece.strip()))
        return rescued, str(error)


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise InvalidInput(f"'{kind}' is not a kind of event", hint=f"use one of {', '.join(KINDS)}")


def file_prefix(kind: str) -> str:
    return "stream-" if kind == "cognitive" else "ops-"


def parse_time(text: str) -> datetime | None:
    """An ISO 8601 time in UTC, which is also assumed where it names no zone."""
    try:
        time = datetime.fromisoformat(text.strip().upper())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def format_time(time: datetime) -> str:
    """A UTC time as the protocol writes it. These sort as text."""
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
