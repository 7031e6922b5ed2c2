"""A redaction's plan and result, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from git_lifeline.credentials import redact as mask
from git_lifeline.model import text
from git_lifeline.model.entry import Entry
from git_lifeline.redaction.plan import Removal
from git_lifeline.redaction.redact import Redacted
from git_lifeline.store.names import LEDGER

_LISTED = 40
FIELDS = {"code": "recorded commit subject or file names, which git has too", "thread": "thread's name"}
FIRST = (
    "If it is a credential, revoke it first: it may have been read already. An id is an unsalted hash,"
    " so a short secret in a known text can still be guessed from it."
)
SPARING = "If the text is in no summary, goal or tried item, --spare-echoes keeps what repeats only those."
_OUT_OF_REACH = (
    "It cannot reach thread and branch names, stream events, exports, clones that never sync, or the host's"
    " unreachable objects: ask the host's administrator for `git gc --prune=now`."
)


def plan_lines(plan: Redacted, verb: str) -> Iterator[str]:
    yield f"{verb} {text.entries(len(plan.removed))}:"
    for one in plan.removed[:_LISTED]:
        marks = [
            *(["proposed"] if one.proposed else []),
            *([f"repeats {one.repeats[:8]}"] if one.repeats else []),
        ]
        yield f"  {entry_line(one.line, one.entry, marks)}"
    if plan.removed[_LISTED:]:
        yield f"  and {len(plan.removed) - _LISTED:,} more"
    if paths := sorted({path for one in plan.removed for path in one.paths}):
        yield text.one_line(
            f"Tombstones keep, for good, the links to files that the project has: {', '.join(paths)}"
        )
    yield "Everyone must upgrade: these refs start again, and older versions cannot read or push them."
    yield from (f"  {ref}" for ref in plan.refs)


def result_lines(result: Redacted, shown: Sequence[str]) -> Iterator[str]:
    yield from () if shown else [FIRST, ""]
    if not result.removed:
        yield "It was redacted already."
    elif shown == [one.entry.id for one in result.removed]:
        yield f"Redacted {text.entries(len(shown))}."
    else:
        yield from plan_lines(result, "Redacted")
    if clean := result.clean:
        state = "there already" if clean.status == "duplicate" else clean.status
        yield f"The clean version, {clean.id[:12]}, is {state}."
    yield from (f"Sent line {one.line} to {one.remote}." for one in result.moved if not one.error)
    yield from remains_lines(result.remains)
    yield ""
    yield "Next, here and in every other clone: git lifeline sync && git lifeline redact --purge"
    yield _OUT_OF_REACH


def remains_lines(remains: Sequence[str]) -> Iterator[str]:
    if remains:
        yield from ("", "The text remains:")
    yield from ("- " + one.replace("\n", "\n    ") for one in remains)


def entry_line(line: str, entry: Entry, marks: Sequence[str]) -> str:
    summary = text.clip(mask(entry.summary), 100)
    return f"[{anchor(line, entry.id)}] {text.marked([entry.kind, *marks], summary)}"


def anchor(line: str, id_: str) -> str:
    return id_[:8] if line == LEDGER else f"{line}:{id_[:8]}"


def removal_json(one: Removal) -> dict[str, Any]:
    """Without the words, since a script's output ends up in logs."""
    return {
        "line": one.line,
        "id": one.entry.id,
        "kind": one.entry.kind,
        "proposed": one.proposed,
        "repeats": one.repeats,
        "paths": one.paths,
    }
