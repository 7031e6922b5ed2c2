"""What the exported site asks of the catalog."""

from git_lifeline.store.catalog import Catalog


def publishable(catalog: Catalog) -> dict[str, int]:
    """Each id, and whether it is bookkeeping. Not what is pending, nor tombstones, which may say too much."""
    return dict(catalog.db.sql("SELECT id, clerical FROM entries WHERE NOT pending AND redacts ISNULL"))


def redacted(catalog: Catalog) -> list[str]:
    """Those that may once have had a page."""
    return catalog.db.column("SELECT id FROM entries WHERE redacted_by NOTNULL AND NOT pending ORDER BY id")


def corrections(catalog: Catalog) -> list[tuple[str, str, str | None, int]]:
    """Those in force, oldest first: what each corrects, its id and successor, and if it only revises."""
    query = """SELECT parent, id, successor, revises FROM entries CROSS JOIN edges ON child = id
        WHERE kind = 'correction' AND standing ORDER BY rank, id, parent"""
    return catalog.db.sql(query).fetchall()
