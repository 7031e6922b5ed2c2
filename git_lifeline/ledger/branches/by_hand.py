"""`land`: landing a branch's entries by hand, or dismissing them."""

from collections.abc import Sequence

from git_lifeline.credentials import redact
from git_lifeline.errors import InvalidInput
from git_lifeline.ledger.branches import keys
from git_lifeline.ledger.branches.landing import landing_fields, together
from git_lifeline.ledger.open import Ledger, split_id
from git_lifeline.ledger.write import Writer, submit_many
from git_lifeline.model import body as bodies
from git_lifeline.model.draft import Outcome, tidy_body
from git_lifeline.model.entry import Entry
from git_lifeline.model.row import Row
from git_lifeline.model.text import clip, marked
from git_lifeline.store import branches


def land(writer: Writer, ids: Sequence[str], branch: str | None, why: str, *, drop: bool) -> list[Outcome]:
    if bool(ids) == bool(branch):
        raise InvalidInput("say what to land in exactly one way", hint="give either ids or --branch NAME")
    ledger = writer.ledger
    why = tidy_body(why) or writer.default_why("Its branch was abandoned." if drop else "")

    def entry(group: Sequence[Row]) -> Entry:
        summary, fields, parents = landing_fields(group)
        if drop:
            return writer.entry("correction", clip(f"Dropped: {redact(group[0].summary)}", 200), why, parents)
        return writer.entry("note", summary, bodies.compose(fields, why), parents)

    with ledger.writing():
        rows = _of_branch(ledger, branch) if branch else _named(ledger, ids)
        writes = [([entry(group)], writer.agent) for group in together(ledger.catalog, rows)]
        return submit_many(ledger, writes, allow_secret=writer.allow_secret)


def _named(ledger: Ledger, ids: Sequence[str]) -> list[Row]:
    """Those entries, each decision with the correction of what it replaces."""
    catalog = ledger.catalog
    waiting, chosen = {row.id: row for row in catalog.waiting()}, []
    for line, prefix in (split_id(text, ledger.name) for text in ids):
        if line != ledger.name:
            raise InvalidInput("the entries are in different lines", hint="land each line's by itself")
        row = catalog.row(catalog.resolve(prefix))
        if row.id not in waiting and row.pending:
            hint = f"to restore it, retract {catalog.corrections_of(row.id)[0].id[:8]}"
            raise InvalidInput(f"{row.id[:8]} was dropped or superseded", hint=hint)
        if row.id not in waiting:
            raise InvalidInput(f"{row.id[:8]} is not pending", hint="`git lifeline history` marks what is")
        chosen += [row.id, *catalog.replacing(row.id)]
    return [waiting[id_] for id_ in dict.fromkeys(chosen) if id_ in waiting]


def _of_branch(ledger: Ledger, name: str) -> list[Row]:
    catalog = ledger.catalog
    by_key: dict[str, list[Row]] = {}
    for row in catalog.waiting():
        by_key.setdefault(catalog.branch_key(row.id), []).append(row)

    def names(key: str) -> set[str | None]:
        recorded = (state.name for _, state in branches.history_of(catalog.db, key))
        return {*recorded, *(row.pending for row in by_key[key]), keys.local_keys(ledger.repo).get(key)}

    found = [key for key in by_key if name in names(key)]
    if not found:
        waiting = ", ".join(sorted({row.pending or "" for rows in by_key.values() for row in rows}))
        hint = f"entries are pending on {waiting}" if waiting else "every entry has landed"
        raise InvalidInput(f"nothing is pending on '{name}'", hint=hint)
    rows = [row for key in found for row in by_key[key]]
    if not _are_one_branch(ledger, found):
        lines = (f"[{row.id[:8]}] {row.ts:%Y-%m-%d} {marked([], clip(row.summary, 80))}" for row in rows)
        message = "\n  ".join([f"more than one branch has had the name '{name}':", *lines])
        raise InvalidInput(message, hint="give the ids of those that you mean")
    return rows


def _are_one_branch(ledger: Ledger, found: Sequence[str]) -> bool:
    """Each teammate's copy of a branch has a key of its own, but they have commits in common."""
    db = ledger.catalog.db
    patches = (patch for _, state in branches.history_of(db, found[0]) for patch in state.commits)
    return {*found} <= {found[0], *branches.sharing(db, (patch.id or patch.commit for patch in patches))}
