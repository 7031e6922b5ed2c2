"""Telling the entries that say something from those that only act on another."""

from git_lifeline.model import adr, links
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import TOOL, is_landing
from git_lifeline.model.entry import Entry
from git_lifeline.model.tombstone import lost_in


def is_bookkeeping(entry: Entry) -> bool:
    """Pins, links, landings, tombstones and replacements only point to another entry."""
    if entry.kind == "correction":
        return "replaced-by" in bodies.fields(entry.body) or adr.marks_new_version(entry)
    return entry.kind == "note" and bool(
        entry.pins or links.target_of(entry) or is_landing(entry) or entry.author == TOOL or lost_in(entry)
    )
