"""Finding entries in the catalog by the paths and commits that they name."""

import json
from collections.abc import Collection

from git_lifeline.model import adr, blob, globs
from git_lifeline.model import record as records
from git_lifeline.model.branch import TOOL
from git_lifeline.model.entry import Entry, with_masks
from git_lifeline.model.links import UNLINKED
from git_lifeline.store import linked
from git_lifeline.store.catalog import Catalog

UNTELLING = ("bootstrap", "checkpoint", "correction", "relation")
"""Kinds that are about the project, the session or other entries, wherever they were written."""

_TELLING = f"kind NOT IN {UNTELLING}"
_OF_PATHS = """
    SELECT links.id, how FROM json_each(:paths) AS path CROSS JOIN links ON name = path.value
        WHERE how IN ('path', 'changed', 'committed')
    UNION ALL SELECT links.id, how FROM json_each(:paths) AS path CROSS JOIN links
        ON name > path.value || '/' AND name < path.value || '0'
        WHERE how IN ('path', 'changed', 'committed')
    UNION ALL SELECT links.id, how FROM json_each(:folders) AS folder CROSS JOIN links ON name = folder.value
        WHERE how = 'path'
"""
_IS_GLOB = "how = 'path' AND name GLOB '*[*?[]*'"
_OF_EVERYTHING = "SELECT id, how FROM links WHERE how IN ('path', 'changed', 'committed')"


def to_paths(
    catalog: Catalog, paths: Collection[str], folders: Collection[str], *, until: int | None = None
) -> list[str]:
    """The entries linked to `paths` or anything in them, or explicitly to `folders`; likeliest first.

    Those written after the Unix time `until` come last.
    """
    query = f"""SELECT id FROM (
            SELECT id, max(how = 'path') AS explicit, max(how = 'changed') AS changed
            FROM ({_OF_EVERYTHING if "." in paths else _OF_PATHS}) GROUP BY id
        ) CROSS JOIN entries USING (id)
        ORDER BY explicit DESC, micros / 1000000 > :until, {_TELLING} DESC, changed DESC,
            kind = 'decision' DESC, rank DESC, id"""
    given = {"paths": json.dumps(with_masks(paths)), "folders": json.dumps(list(folders)), "until": until}
    return [id_ for (id_,) in catalog.db.sql(query, given)]


def globs_on(catalog: Catalog, files: Collection[str]) -> set[str]:
    """The entries' paths with wildcards that match any of `files`."""
    found = catalog.db.column("SELECT DISTINCT name FROM links INDEXED BY path_globs WHERE " + _IS_GLOB)
    return {glob for glob in found if any(globs.matches(glob, file) for file in files)}


def written_at(catalog: Catalog, name: str) -> list[str]:
    """The first 1,000 entries at a commit. `name` is its id, or its author's address and date."""
    query = """SELECT id FROM links CROSS JOIN entries USING (id)
        WHERE name = ? AND how IN ('commit', 'stamp') ORDER BY rank, id LIMIT 1000"""
    return catalog.db.column(query, name)


def written_among(catalog: Catalog, paths: Collection[str], since: int, until: int) -> list[str]:
    """The last few entries written between two Unix times, with one of `paths` modified or just committed."""
    query = f"""SELECT DISTINCT links.id FROM json_each(?) AS path CROSS JOIN links ON name = path.value
        CROSS JOIN entries ON entries.id = links.id WHERE how IN ('changed', 'committed')
        AND micros / 1000000 BETWEEN ? AND ? ORDER BY {_TELLING} DESC, rank DESC LIMIT 20"""
    return catalog.db.column(query, json.dumps(with_masks(paths)), since, until)


def first_entry_time(catalog: Catalog) -> int | None:
    """Imported records do not count: they may be years older, and say nothing of commits or of code."""
    query = "SELECT micros / 1000000 FROM entries WHERE +author NOT IN (?, ?) ORDER BY rank LIMIT 1"
    time: int | None = catalog.db.one(query, adr.AUTHOR, TOOL)
    return time


def first_link_time(catalog: Catalog) -> int:
    """When a decision was first linked to a path."""
    return catalog.db.one("SELECT min(micros) / 1000000 FROM governed CROSS JOIN entries ON id = source") or 0


def imported_times(catalog: Catalog) -> tuple[int, int] | None:
    """Of the first and the last entry that names no path, and does not say where it was written."""
    query = """SELECT min(micros) / 1000000, max(micros) / 1000000 FROM entries
        WHERE author NOT IN (?, ?)
        AND id NOT IN (SELECT id FROM links WHERE how IN ('commit', 'changed', 'path'))"""
    first, last = catalog.db.row(query, adr.AUTHOR, TOOL)
    return None if first is None else (first, last)


def every_linked_path(catalog: Catalog) -> list[str]:
    return catalog.db.column("SELECT DISTINCT path FROM governed")


def links_of_decisions_on(catalog: Catalog, paths: Collection[str]) -> dict[str, dict[str, int]]:
    """For each decision on one of `paths`, all of its paths, each with the microsecond of its link."""
    query = f"""SELECT decision, path, micros FROM governed CROSS JOIN entries ON entries.id = source
        WHERE how != '{UNLINKED}' AND {linked.HERE} AND decision IN (
            SELECT decision FROM json_each(?) AS one CROSS JOIN governed ON governed.path = one.value
            CROSS JOIN entries AS own ON own.id = decision WHERE +own.kind = 'decision')"""
    found: dict[str, dict[str, int]] = {}
    for id_, path, micros in catalog.db.sql(query, (json.dumps(list(paths)),)):
        found.setdefault(id_, {})[path] = micros
    return found


def decisions_in_force(catalog: Catalog, ids: Collection[str]) -> list[str]:
    """Those among `ids`, newest first."""
    query = """SELECT entries.id FROM json_each(?) CROSS JOIN entries ON entries.id = value
        WHERE +kind = 'decision' AND standing != (entries.id IN flipped) ORDER BY +rank DESC, 1 DESC"""
    return catalog.db.column(query, json.dumps(list(ids)))


def commits(catalog: Catalog, prefix: str) -> list[str]:
    query = "SELECT DISTINCT name FROM links WHERE name >= ? AND name < ? AND how = 'commit' LIMIT 2"
    return catalog.db.column(query, prefix, prefix + "g")


def keyed(catalog: Catalog, prefix: str) -> list[Entry]:
    """The entries, recorded or ever proposed, whose dedup key starts with `prefix`."""
    test, bounds = "dedup_key >= ? AND dedup_key < ?", (prefix, prefix + "\U0010ffff")
    recorded = catalog.db.column(f"SELECT data FROM entries JOIN blobs USING (seq) WHERE {test}", *bounds)
    proposed = catalog.db.column(f"SELECT data FROM records WHERE type = 'proposal' AND {test}", *bounds)
    return [*map(blob.decode, recorded), *(records.decode(data).entries[0] for data in proposed)]
