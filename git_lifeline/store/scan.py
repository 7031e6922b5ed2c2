"""Finding entries by text that the catalog has no column for."""

import json

from git_lifeline.model import blob
from git_lifeline.model.entry import Entry
from git_lifeline.store.catalog import Catalog


def mentioning(catalog: Catalog, word: str) -> list[Entry]:
    """The entries that hold `word` anywhere, oldest first. It reads every blob: keep it off hot paths."""
    query = "SELECT data FROM blobs CROSS JOIN entries USING (seq) WHERE instr(data, ?) ORDER BY +rank, +id"
    return list(map(blob.decode, catalog.db.column(query, json.dumps(word)[1:-1].encode())))
