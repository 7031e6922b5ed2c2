"""The entries that stand for a decision record. Nothing in them depends on who imports it, or when."""

from dataclasses import replace
from datetime import datetime, timedelta

from git_lifeline.model import body as bodies
from git_lifeline.model.entry import Entry
from git_lifeline.model.origin import origins

AUTHOR = "decision records"
REPLACED = "Changed: "


def record_entry(
    kind: str, title: str, text: str, ts: datetime, file: str, linked: bool, **more: str
) -> Entry:
    """Only the first block of a name counts, so ours go first, and nothing in `text` can pose as one."""
    labels = bodies.map_block(
        "labels", {name: value for name, value in {"record": file, **more}.items() if value}
    )
    paths = bodies.list_block("paths", [file] if linked else [])
    body = bodies.compose({}, f"{labels}\n{paths}" if paths else labels, text)
    return Entry(kind=kind, author=AUTHOR, summary=title, body=body, ts=ts)


def file_of(entry: Entry) -> str | None:
    """The file that `entry` was imported from, if it was. A promoted copy belongs to its own source."""
    ours = entry.author == AUTHOR and entry.kind != "correction" and entry.body.startswith("labels:")
    return bodies.mapping(entry.body, "labels").get("record") if ours and not origins(entry.body) else None


def part_of(entry: Entry) -> str:
    """Its number or title, if its file holds many decisions."""
    return bodies.mapping(entry.body, "labels").get("part", "")


def is_linked(entry: Entry) -> bool:
    return "\npaths:\n" in entry.body.partition("\n\n")[0]


def text_of(entry: Entry) -> str:
    return entry.body.partition("\n\n")[2]


def correction(target: Entry, summary: str, why: str, successor: Entry | None = None) -> Entry:
    leading = {"replaced-by": successor.id} if successor else {}
    ts = max(target.ts, (successor or target).ts) + timedelta(microseconds=1)
    body = bodies.compose(leading, why)
    return Entry(kind="correction", author=AUTHOR, summary=summary, body=body, parents=[target.id], ts=ts)


def marks_new_version(correction: Entry) -> bool:
    return correction.author == AUTHOR and correction.summary.startswith(REPLACED)


def pin(target: Entry, earlier: Entry) -> Entry:
    """Carries over `earlier`, the pin of the entry that `target` replaces."""
    body = bodies.compose({"pin": target.id}, "Its earlier version was pinned.")
    ts = max(target.ts, earlier.ts) + timedelta(microseconds=1)
    summary = f"pin: {target.summary}"
    return Entry(kind="note", author=AUTHOR, summary=summary, body=body, parents=[target.id], ts=ts)


def repeated(entry: Entry, twin: str) -> Entry:
    return replace(entry, body=bodies.compose({}, entry.body, f"repeats: {twin}"), id="")
