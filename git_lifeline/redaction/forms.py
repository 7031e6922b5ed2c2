"""What `redact` prints, as text and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from git_lifeline.credentials import redact as mask
from git_lifeline.ledger.display import entry_json, redaction_json
from git_lifeline.model import text
from git_lifeline.model.entry import Entry
from git_lifeline.redaction.find import Holder, Quarantined
from git_lifeline.redaction.plan import Removal
from git_lifeline.redaction.redact import Redacted
from git_lifeline.store.names import LEDGER

if TYPE_CHECKING:
    from git_lifeline.redaction.purge import Purged

_LISTED = 40
_FIELDS = {"code": "recorded commit subject or file names, which git has too", "thread": "thread's name"}
_FIRST = (
    "If it is a credential, revoke it first: it may have been read already. An id is an unsalted hash,"
    " so a short secret in a known text can still be guessed from it."
)
_SPARING = (
    "If the text is in no summary, goal or tried item, --spare-echoes keeps what repeats only those, and any"
    " amended version with another body."
)
_OUT_OF_REACH = (
    "It cannot reach thread and branch names, stream events, exports, clones that never sync, or the host's"
    " unreachable objects: ask the host's administrator for `git gc --prune=now`."
)


def preview_lines(plan: Redacted, *, spare_echoes: bool) -> Iterator[str]:
    yield from _plan_lines(plan, "This will redact")
    if any(one.repeats for one in plan.removed) and not spare_echoes:
        yield _SPARING
    yield _FIRST


def _plan_lines(plan: Redacted, verb: str) -> Iterator[str]:
    yield f"{verb} {text.entries(len(plan.removed))}:"
    for one in plan.removed[:_LISTED]:
        marks = ["proposed"] if one.proposed else []
        if one.repeats:
            marks.append(f"repeats {one.repeats[:8]}")
        yield f"  {_entry_line(one.line, one.entry, marks)}"
    if plan.removed[_LISTED:]:
        yield f"  and {len(plan.removed) - _LISTED:,} more"
    if paths := sorted({path for one in plan.removed for path in one.paths}):
        listed = text.one_line(", ".join(paths))
        yield f"Tombstones keep, for good, the links to files that the project has: {listed}"
    yield "Everyone must upgrade: these refs start again, and older versions cannot read or push them."
    yield from (f"  {ref}" for ref in plan.refs)


def result_lines(result: Redacted, shown: Sequence[Removal]) -> Iterator[str]:
    if not shown:
        yield from (_FIRST, "")
    if not result.removed:
        yield "It was redacted already."
    elif [one.entry.id for one in shown] == [one.entry.id for one in result.removed]:
        yield f"Redacted {text.entries(len(shown))}."
    else:
        yield from _plan_lines(result, "Redacted")
    if clean := result.clean:
        state = "there already" if clean.status == "duplicate" else clean.status
        yield f"The clean version, {clean.id[:12]}, is {state}."
    yield from (f"Sent line {one.line} to {one.remote}." for one in result.moved if not one.error)
    yield from _remains_lines(result.remains)
    yield ""
    yield "Next, here and in every other clone: git lifeline sync && git lifeline redact --purge"
    yield _OUT_OF_REACH


def result_json(result: Redacted) -> dict[str, Any]:
    """Without the words, since a script's output ends up in logs."""
    removed = [
        {"line": one.line, "id": one.entry.id, "kind": one.entry.kind}
        | {"proposed": one.proposed, "repeats": one.repeats, "paths": one.paths}
        for one in result.removed
    ]
    clean = result.clean and {"status": result.clean.status, "id": result.clean.id}
    moved, remains = list(map(asdict, result.moved)), result.remains
    return {"removed": removed, "refs": result.refs, "clean": clean, "moved": moved, "remains": remains}


def found_lines(found: Sequence[Holder]) -> Iterator[str]:
    for one in found:
        marks = [mark for mark in (one.kind, one.place) if mark not in ("", "entry")]
        yield f"[{_anchor(one.line, one.id)}] {text.marked(marks, text.clip(one.summary, 100))}"
        yield f"    in its {', '.join(_FIELDS.get(name, name) for name in one.fields)}"
    redactable = (one for one in found if one.place in ("entry", "proposal", "verdict"))
    if ids := " ".join(dict.fromkeys(_anchor(one.line, one.id) for one in redactable)):
        spare = "" if any(one.echoes for one in found) else " --spare-echoes"
        yield "\nEach goes whole. To keep one's reasoning, redact it by itself, with --summary and --body."
        yield f'To remove them: git lifeline redact {ids}{spare} --why "the reason"'
    elif any(one.place == "quarantine" for one in found):
        yield "\nIt is redacted. To destroy this clone's copy: git lifeline redact --purge"


def quarantine_lines(held: Sequence[Quarantined]) -> Iterator[str]:
    for one in held:
        yield _entry_line(one.line, one.entry, ["proposed"] if one.proposed else [])
        if one.restored_as:
            yield f"    {one.restored_as[:8]} has taken its place"
        by, ts, why = one.redaction
        yield "    " + text.one_line(f"redacted by {by} on {ts:%Y-%m-%d}: {why}")
    yield "\n--json shows them in full, `--restore ID...` records them anew, and --purge destroys them."


def quarantined_json(one: Quarantined) -> dict[str, Any]:
    state = {"line": one.line, "proposed": one.proposed, "file": one.file, "restored_as": one.restored_as}
    return entry_json(one.entry) | state | {"redaction": redaction_json(one.redaction)}


def purge_preview_lines(held: Sequence[Quarantined]) -> Iterator[str]:
    yield "This will destroy what is redacted, in this clone and its synced folder:"
    for one in held:
        yield f"  {_entry_line(one.line, one.entry, [f'redacted by {text.one_line(one.redaction.by)}'])}"
    if not held:
        yield "  (the quarantine is empty, but git's objects may hold older copies)"


def purged_lines(result: "Purged") -> Iterator[str]:
    yield f"Purged {text.entries(result.entries)} and {text.count(result.objects, 'git object')}."
    if not (result.entries or result.objects):
        yield "If a teammate has redacted something, run `git lifeline sync`, and purge again."
    yield from (f"Removed the text from {text.one_line(file)}" for file in result.files)
    yield from _remains_lines(result.remains)


def _remains_lines(remains: Sequence[str]) -> Iterator[str]:
    if remains:
        yield from ("", "The text remains:")
    yield from ("- " + one.replace("\n", "\n    ") for one in remains)


def _entry_line(line: str, entry: Entry, marks: Sequence[str]) -> str:
    summary = text.clip(mask(entry.summary), 100)
    return f"[{_anchor(line, entry.id)}] {text.marked([entry.kind, *marks], summary)}"


def _anchor(line: str, id_: str) -> str:
    return id_[:8] if line == LEDGER else f"{line}:{id_[:8]}"
