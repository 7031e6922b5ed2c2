"""Any number of items, in bounded memory."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from git_lifeline.model import blob
from git_lifeline.model import record as records
from git_lifeline.model.entry import Entry
from git_lifeline.model.order import to_micros
from git_lifeline.store.item import Item

BATCH = 10_000
_BATCH_BYTES = 16 << 20


class Spool:
    """What does not fit in one batch goes to a temporary file, which SQLite deletes."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._held: list[Item] = []
        self._bytes = self._count = 0
        self._file: sqlite3.Connection | None = None
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        return (item for batch in self.batches() for item in batch)

    def append(self, item: Item) -> None:
        if len(self._held) >= BATCH or self._bytes >= _BATCH_BYTES:
            self._spill()
        self._held.append(item)
        self._bytes += len(item.data)
        self._count += 1

    def truncate(self, length: int) -> None:
        """Take back what was appended since it had this length."""
        spilled = self._count - len(self._held)
        del self._held[max(0, length - spilled) :]
        if self._file:
            self._file.execute("DELETE FROM items WHERE rowid > ?", (length,))
        self._count = length

    def _spill(self) -> None:
        if self._file is None:
            self._file = sqlite3.connect("")
            self._file.execute("CREATE TABLE items (micros INT, is_entry INT, data BLOB)")
            self._file.execute("CREATE INDEX in_order ON items (micros)")
        rows = ((to_micros(value.ts), isinstance(value, Entry), data) for value, data in self._held)
        self._file.executemany("INSERT INTO items VALUES (?, ?, ?)", rows)
        self._held, self._bytes = [], 0

    def batches(self) -> Iterator[list[Item]]:
        """If there are several, the oldest come first, as a child that comes before its parent is costly."""
        if self._file is None:
            yield self._held
            return
        self._spill()
        batch: list[Item] = []
        size = 0
        for is_entry, data in self._file.execute("SELECT is_entry, data FROM items ORDER BY micros"):
            if len(batch) >= BATCH or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
            batch.append(Item(blob.decode(data) if is_entry else records.decode(data), data))
            size += len(data)
        yield batch


Items = Sequence[Item] | Spool
