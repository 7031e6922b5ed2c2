"""A new version is no change of mind, so it does not undo a retraction that its writer had not seen."""

from dataclasses import replace

from git_lifeline.credentials import redact
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import body as bodies
from git_lifeline.model.branch import TOOL, by_tool
from git_lifeline.model.entry import Entry
from git_lifeline.model.text import clip
from git_lifeline.store import waiting
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.item import Item


def carry(ledger: Ledger) -> None:
    """Retract the later versions too. Every clone writes the same corrections."""
    catalog = ledger.catalog
    for old, retraction in waiting.retracted_meanwhile(catalog):
        for new in map(catalog.row, catalog.latest_versions(old)):
            is_alike = catalog.row(old).kind in ("decision", new.kind)  # A closed proposal may be accepted.
            if is_alike and not (new.pending or new.redacted):
                fix = _correction(catalog.entry(new.id), catalog.entry(retraction))
                if not catalog.find(fix.id):
                    ledger.add([Item.of(fix)], "a merge")


def _why(retraction: str) -> str:
    return f"Its earlier version was retracted, by {retraction[:8]}."


def _correction(new: Entry, retraction: Entry) -> Entry:
    summary = clip(f"Retracted: {redact(new.summary)}", 200)
    body = bodies.compose(bodies.in_thread(new.thread, {}), _why(retraction.id))
    return replace(by_tool(summary, body, [new.id], retraction.ts), kind="correction", id="")


def carried(catalog: Catalog, retraction: str) -> list[str]:
    """The corrections in force that `carry` wrote for it, which are undone with it."""
    from git_lifeline.store.scan import mentioning

    found = mentioning(catalog, _why(retraction)) if catalog.row(retraction).kind == "correction" else []
    return [one.id for one in found if one.author == TOOL and catalog.row(one.id).standing]
