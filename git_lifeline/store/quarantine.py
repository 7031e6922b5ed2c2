"""The quarantine: what tombstones took out of a line, kept in this clone until its owner purges it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from git_lifeline import files
from git_lifeline.errors import InvalidInput
from git_lifeline.git.repo import Repo
from git_lifeline.model.entry import Entry
from git_lifeline.store import names
from git_lifeline.store.item import Item


def root(repo: Repo) -> Path:
    """Beside the caches, which are safe to delete."""
    return Path(f"{repo.cache_dir}-quarantine")


def path_of(repo: Repo, line: str, item: Item) -> Path:
    kind = "entry" if isinstance(item.value, Entry) else "record"
    return root(repo) / names.escape(line) / f"{kind}-{item.path.rpartition('/')[2]}"


def keep(repo: Repo, line: str, items: Iterable[Item]) -> list[Item]:
    """Returns those that it did not hold yet."""
    new = [item for item in items if not path_of(repo, line, item).exists()]
    for item in new:
        root(repo).mkdir(0o700, exist_ok=True)
        files.replace(path_of(repo, line, item), item.data, mode=0o600)
    return new


def paths(repo: Repo, line: str) -> list[Path]:
    return sorted((root(repo) / names.escape(line)).glob("*-*.json"))


def items(repo: Repo, line: str) -> Iterator[Item]:
    from git_lifeline.store.schema import check

    for path in paths(repo, line):
        with suppress(InvalidInput):
            yield check(path.read_bytes(), is_record=path.name.startswith("record"))
