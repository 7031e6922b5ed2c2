"""Putting back refs that were deleted, emptied or rewound."""

from collections.abc import Mapping

from git_lifeline.git import refs
from git_lifeline.model import blob
from git_lifeline.model import record as records
from git_lifeline.store import database, trees
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.database import Database
from git_lifeline.store.item import Item
from git_lifeline.store.line import Line


def recover(line: Line, lost: Mapping[str, str | None]) -> None:
    """Return each ref to its last known commit, then add whatever else the catalog remembers."""
    repo, path = line.repo, line.folder / database.FILE_NAME
    remembered: list[Item] = []
    with line.lock():
        if db := Database.open(path):
            catalog = Catalog(db)
            remembered += (Item(blob.decode(data), data) for data in catalog.blobs())
            remembered += (Item(records.decode(data), data) for data in catalog.record_blobs())
            db.close()
        current = refs.tips(repo, line.prefix)
        for ref, last in lost.items():
            tip = current.get(ref)
            if tip == refs.BROKEN:  # git refuses to touch a ref that it cannot read.
                (repo.common_dir / ref).unlink(missing_ok=True)
            elif tip and trees.format_fault(line.objects, tip):
                refs.assign(repo, {ref: None})
            elif tip:
                continue
            if last and not trees.format_fault(line.objects, last):
                refs.swap(repo, {ref: (None, last)}, "recover")
            else:
                (repo.common_dir / "logs" / ref).unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    line.add(remembered, "the cache")
