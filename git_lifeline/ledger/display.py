"""Entries as text and as JSON, the same on the command line and in MCP."""

from collections.abc import Iterator, Sequence
from typing import Any

from git_lifeline.ledger.read import EntryState, marks_of
from git_lifeline.model import blob
from git_lifeline.model.body import MAIN
from git_lifeline.model.entry import HUMAN, Entry, is_id
from git_lifeline.model.text import one_line, short_ids, visible
from git_lifeline.model.tombstone import Redaction


def entry_json(entry: Entry) -> dict[str, Any]:
    stored = {name: value for name, value in blob.as_json(entry).items() if name != "checksummed"}
    return {"dedup_key": None, "code": None} | stored | {"thread": entry.thread}


def state_json(state: EntryState) -> dict[str, Any]:
    more = {
        "line": state.line,
        "gist": state.gist,
        "redaction": state.redaction and redaction_json(state.redaction),
    }
    return entry_json(state.entry) | {"superseded": state.superseded} | marks_of(state)._asdict() | more


def redaction_json(redaction: Redaction) -> dict[str, str]:
    return {"by": redaction.by, "ts": redaction.ts.isoformat(), "why": redaction.why}


def state_lines(state: EntryState) -> Iterator[str]:
    """An entry after its first line, with its marks."""
    yield from details(state.entry, marks_of(state).words())
    if state.redaction:
        by, ts, why = state.redaction
        yield from ("", f"Redacted by {one_line(by)} on {ts:%Y-%m-%d %H:%M:%S} UTC:", *indented(why))


def thread_name(key: str) -> str:
    return key[:8] if is_id(key) else one_line(key)


def indented(text: str) -> Iterator[str]:
    """A body, set in from the margin so that none of its lines can pass for one of ours."""
    return (f"    {line}".rstrip() for line in visible(text).split("\n"))


def details(entry: Entry, standing: Sequence[str] = (), *, whole: bool = False) -> Iterator[str]:
    """An entry after its first line. For a reviewer it is `whole`: no text is left out or cut short."""
    code = entry.code
    is_person = (entry.agent, entry.provider, entry.model) == (HUMAN, "none", HUMAN)
    facts = {
        "Status": ", ".join(standing),
        "Author": entry.author,
        "Agent": (not is_person if whole else entry.agent != HUMAN)
        and f"{entry.agent} ({entry.provider}/{entry.model})",
        "Date": f"{entry.ts:%Y-%m-%d %H:%M:%S} UTC",
        "Thread": entry.thread != MAIN and thread_name(entry.thread),
        "Parents": short_ids(entry.parents),
        "Branch": code and " at ".join(filter(None, (code.branch, code.commit[:12]))),
        "Changed": code and ", ".join(code.paths[:8]) + (", …" if code.paths[8:] else ""),
    }
    if whole:
        facts |= {
            "Changed": code and ", ".join(code.paths),
            "Commit": code and " by ".join(filter(None, (code.subject, code.author))),
            "Files": code and ", ".join(code.files),
            "User": code and f"<{code.user}>" not in entry.author and code.user,
            "Key": entry.dedup_key,
        }
    yield from (f"{name + ':':9}{one_line(value)}" for name, value in facts.items() if value)
    yield ""
    yield from indented(one_line(entry.summary) + (f"\n\n{entry.body}" if entry.body else ""))
