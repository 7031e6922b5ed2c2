"""A line's tips, catalog and lock."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

from git_lifeline import caches, files
from git_lifeline.gaps import Gaps
from git_lifeline.git import refs
from git_lifeline.git.objects import Objects
from git_lifeline.git.repo import Repo
from git_lifeline.report import Reporter
from git_lifeline.store import facts, names
from git_lifeline.store.catalog import Catalog
from git_lifeline.store.database import Database
from git_lifeline.store.gists import Gists
from git_lifeline.store.item import Item

_READER_PATIENCE, _WRITER_PATIENCE = 1, 600


def cache_folder(repo: Repo, line: str) -> Path:
    return repo.cache_dir / "lines" / names.escape(line)


def redacted_ids_file(repo: Repo) -> Path:
    """It lists what any line has redacted."""
    return repo.cache_dir / "redacted"


class LineState:
    """What is known of a line. `Line` adds the operations that change it.

    A `detached` line keeps its catalog in memory and moves no ref, so it can answer from a read-only `.git`,
    or while a writer is stalled. One that is `reading` raises LedgerBusy rather than wait long for a writer.
    """

    catalog: Catalog

    def __init__(
        self, repo: Repo, name: str, reporter: Reporter, *, detached: bool = False, reading: bool = False
    ) -> None:
        self.repo, self.name, self.reporter = repo, name, reporter
        self.detached, self.reading = detached, reading
        self.objects = Objects(repo)
        self.folder = cache_folder(repo, name)
        self.catalog_path = self.folder / caches.CATALOG
        self.scratch = self.folder / "scratch"
        """Where whoever is `writing` stages files for the work tree."""
        self.gaps = Gaps(None if detached else self.folder / "gaps")
        self.gists = Gists(self.folder, lambda id_: self.catalog.blob(id_), self.gaps, read_only=detached)
        self.prefix = names.line_prefix(name)
        self.waiting_prefix = names.waiting_prefix(name)
        self.tips: dict[str, str] = {}
        self.tracking: dict[str, str] = {}
        """The remote's tips, under our own ref names."""
        self.redacted_ids_file = redacted_ids_file(repo)
        self.is_redacting = False
        """Our user asked for the tombstones that are being written, and needs no notice of them."""
        self.dropped: list[Item] = []
        """What tombstones have taken out since it was opened."""
        self.branch_keys: Collection[str] = ()
        self.tickets: Collection[str] = ()
        """With the entries of those branches, these ids are in force here, though pending."""
        self.repaired: list[str] | None = None
        """The refs, of any line or remote, that `repair` found damaged. None if it has not run."""
        self.db: Database | None = None
        self.is_locked = False

    def close(self) -> None:
        self.objects.close()
        self.gists.save()
        if self.db:
            self.db.close()

    def lock(self) -> ExitStack:
        stack, patience = ExitStack(), _READER_PATIENCE if self.reading else _WRITER_PATIENCE
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.reporter.working("Waiting for another git lifeline command"):
            stack.enter_context(files.locked(self.folder / "lock", timeout=patience))
        return stack

    @property
    def skipped(self) -> dict[str, str]:
        """The refs that this version can neither read nor write, each with the reason."""
        return self.catalog.db.get(facts.SKIPPED)

    def list_tips(self) -> dict[str, str]:
        tips = refs.tips(self.repo, self.prefix, self.waiting_prefix)
        tips.pop(self.prefix + names.PRIVATE, None)
        return tips

    def logged_tips(self) -> dict[str, str]:
        logs = refs.logged(self.repo, self.prefix, self.waiting_prefix)
        return {ref: tips[-1] for ref, tips in logs.items() if names.is_known_ref(self.name, ref)}

    @contextmanager
    def cached(self) -> Iterator[Catalog | None]:
        """The catalog as it was last written, whatever has become of the refs."""
        db = Database.open(self.catalog_path)
        with closing(db) if db else nullcontext():
            yield Catalog(db) if db else None

    def was_here(self) -> bool:
        """Whether a line with no refs has lost them, as `git filter-repo` does with their reflogs too."""
        with self.cached() as catalog:
            return bool(self.logged_tips() or (catalog and catalog.db.get(facts.TIPS)))
