"""A line as JSON Lines, which `migrate` reads back."""

import json
from collections.abc import Iterator

from git_lifeline.ledger.open import Ledger
from git_lifeline.model import blob
from git_lifeline.model.text import escape_hidden


def json_lines(ledger: Ledger) -> Iterator[str]:
    """Each entry as it is stored, oldest first, with its state on the default branch."""
    ledger.check_out(())
    catalog = ledger.catalog
    for id_ in ledger.reporter.track(ids := catalog.ids(), "Exporting", len(ids)):
        row, entry = catalog.row(id_), catalog.entry(id_)
        state = {
            "thread": row.thread,
            "gist": row.gist.text,
            "superseded": row.superseded,
            "pending": row.pending,
        }
        text = json.dumps(blob.as_json(entry) | state, ensure_ascii=False)
        yield escape_hidden(text, lambda run: json.dumps(run)[1:-1]) + "\n"
