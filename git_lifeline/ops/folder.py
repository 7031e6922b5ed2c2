"""Syncing a line through a folder: take in what any file there holds, and append what none does."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from git_lifeline import files
from git_lifeline.errors import InvalidInput, LifelineError
from git_lifeline.git import remote as remotes
from git_lifeline.git.repo import Repo
from git_lifeline.model.entry import Entry
from git_lifeline.ops import parcel, project, view
from git_lifeline.ops.ledger import Ledger, UnknownLine, known_lines, open_ledger
from git_lifeline.report import Reporter
from git_lifeline.store import names
from git_lifeline.store.binding import binding_of
from git_lifeline.store.item import Item
from git_lifeline.stream import jsonl
from git_lifeline.stream.folders import NotMounted
from git_lifeline.stream.seen import Seen, remembering
from git_lifeline.stream.stream import machine_name
from git_lifeline.views.text import count, one_line

_BATCH = 1000


@dataclass(frozen=True, slots=True)
class FolderSync:
    """What one line exchanged with its folder. Entries and review records both count."""

    line: str
    folder: Path
    sent: int
    received: int


def remembered(repo: Repo) -> dict[str, Path]:
    """Each line that has a folder, `ledger` first."""
    lines = sorted(repo.config.subsections("lifeline", "folder"), key=lambda n: (n != names.LEDGER, n))
    values = {line: repo.config.get(f"lifeline.{line}.folder") for line in lines if names.is_line(line)}
    return {line: repo.root / Path(value).expanduser() for line, value in values.items() if value}


def sync(repo: Repo, reporter: Reporter, line: str | None, folder: Path | None) -> list[FolderSync]:
    """Sync with `folder`, and remember it; or with the remembered ones. No `line` means all that apply."""
    if folder:
        folder = Path(os.path.normpath(folder.expanduser().absolute()))
        targets = dict.fromkeys(_join(repo, reporter, line, folder), folder)
    else:
        targets = {name: place for name, place in remembered(repo).items() if line in (None, name)}
    results = []
    for name, place in targets.items():
        with open_ledger(repo, name, reporter, write=True) as ledger:
            results.append(exchange(ledger, place))
            if ledger.catalog.count():
                view.refresh(ledger, keep_clean=not results[-1].received)
    return results


def try_exchange(ledger: Ledger) -> bool:
    """Sync a line with its folder, if it has one, in passing. Says whether anything came in."""
    folder = remembered(ledger.repo).get(ledger.name)
    try:
        return bool(folder and not ledger.detached and exchange(ledger, folder).received)
    except (LifelineError, OSError) as error:
        hint = "nothing is lost: the next write, agent session or `git lifeline sync` tries again"
        ledger.reporter.notice(f"line '{ledger.name}' was not synced with its folder: {error}", hint=hint)
        return False


def _project_home(repo: Repo, folder: Path, line: str) -> Path:
    if not folder.is_dir():
        hint = f"mount it, name another with --folder, or run `git config --unset lifeline.{line}.folder`"
        raise NotMounted(folder, hint=hint)
    return folder / "git-lifeline" / f"v{parcel.FORMAT}" / names.escape(project.project_id(repo))


def _join(repo: Repo, reporter: Reporter, line: str | None, folder: Path) -> list[str]:
    """Choose the lines that go to `folder`, and remember it for them."""
    home = _project_home(repo, folder, line or names.LEDGER)
    here = known_lines(repo)
    there = sorted(filter(None, (names.line_named(path.name) for path in home.glob("lines/*"))))
    if line and line not in (*here, *there):
        raise UnknownLine(line, list(dict.fromkeys([*here, *there])))
    lines = [line] if line else [n for n in here if n == names.LEDGER or binding_of(repo, n).public]
    _claim_origin(repo, home, joined=folder in remembered(repo).values())
    for name in lines:
        repo.config.set(f"lifeline.{name}.folder", str(folder))
    if not line and (others := [name for name in there if name not in remembered(repo)]):
        hint = "a line that does not travel with the code is synced once you name it with --line"
        reporter.notice(f"the folder also holds: {', '.join(others)}", hint=hint)
    return lines


def _claim_origin(repo: Repo, home: Path, *, joined: bool) -> None:
    """Projects cloned from one template share a first commit, and mixed ledgers could never be parted."""
    remote = remotes.code_remote(repo)
    url = repo.config.get(f"remote.{remote}.url") or ""
    if not re.match(r"(?!file:)[^/\\]{2,}:", url):
        return  # A path says nothing, since it differs from machine to machine.
    ours = home / "origins" / hashlib.sha256(os.fsencode(remotes.normalise(url).lower())).hexdigest()[:16]
    if ours.exists():
        return
    if any(home.glob("origins/[!.]*")) and not (joined or project.chosen_id(repo)):
        raise InvalidInput(
            f"the folder holds a ledger with this first commit, from a repository other than {remote}",
            hint=f"if it is this project, run `git config {project.SETTING} {home.name}`;"
            " if they only share a template, set that to a new name",
        )
    ours.parent.mkdir(parents=True, exist_ok=True)
    ours.touch()


def exchange(ledger: Ledger, folder: Path) -> FolderSync:
    home = _project_home(ledger.repo, folder, ledger.name) / "lines" / names.escape(ledger.name)
    memory = ledger.folder / f"folder-{parcel.FORMAT}.sqlite"
    with ledger.writing(), remembering(memory, ledger.reporter) as seen:
        # `seen` stands for what both the folder and the ledger hold, so it is void if either lost anything.
        scope = [str(home), ledger.catalog.position()[0]]
        if seen.note("scope") != scope or not seen.is_intact(jsonl.listing(home)):
            seen.clear()
            seen.set_note("scope", scope)
        received = _receive(ledger, home, seen)
        if sent := _send(ledger, home, seen):
            received += _receive(ledger, home, seen)  # Bookmarks our own lines, so that their loss shows.
    return FolderSync(ledger.name, folder, sent, received)


def _receive(ledger: Ledger, home: Path, seen: Seen) -> int:
    wanted: list[Item] = []
    faults: dict[str, list[InvalidInput]] = {}
    for line in seen.new_lines(jsonl.listing(home), limit=parcel.MAX_LINE):
        try:
            item = parcel.unpack(line.data)
        except InvalidInput as error:
            if line.ended:  # Otherwise the rest may be on its way.
                faults.setdefault(line.file, []).append(error)
            continue
        # Another program may spell the same line differently.
        seen.add(parcel.pack(item.data, is_record=not isinstance(item.value, Entry)))
        if ledger.catalog.lacks(item):
            wanted.append(item)
    for name, (first, *rest) in faults.items():
        message = f"{home / name}: {count(1 + len(rest), 'bad line')} left out; the first: {first}"
        ledger.reporter.notice(one_line(message), hint=first.hint)
    return len(ledger.add(wanted, "the synced folder")) if wanted else 0


def _send(ledger: Ledger, home: Path, seen: Seen) -> int:
    missing, sent = filter(seen.add, _unoffered(ledger, seen)), 0
    while batch := list(islice(missing, _BATCH)):
        home.mkdir(parents=True, exist_ok=True)
        jsonl.append(home / f"{_writer(ledger)}.jsonl", batch)
        sent += len(batch)
    return sent


def _unoffered(ledger: Ledger, seen: Seen) -> Iterator[bytes]:
    """A line for each blob that has reached the catalog since the last call."""
    db = ledger.catalog.db
    for table, is_record in (("blobs", False), ("records", True)):
        # A revision may have replaced an old entry's blob in place.
        revision, before = None if is_record else db.note("revision"), seen.note(table)
        start = before[1] if before and before[0] == revision else 0
        end = db.one(f"SELECT max(rowid) FROM {table}") or 0
        rows = db.sql(f"SELECT data FROM {table} WHERE rowid > ? ORDER BY rowid", (start,))
        for (data,) in ledger.reporter.track(rows, "Sending to the folder", end - start):
            yield parcel.pack(data, is_record=is_record)
        seen.set_note(table, [revision, end])


def _writer(ledger: Ledger) -> str:
    """A file name of this clone's own. No copy keeps a file's inode and ctime, so a copy gets another."""
    token, machine = ledger.folder / "writer", machine_name()
    if not token.exists():
        files.replace(token, os.urandom(16))
    stat = token.stat()
    digest = hashlib.sha256(token.read_bytes() + ascii((machine, stat.st_ino, stat.st_ctime_ns)).encode())
    return (
        f"{re.sub('[^a-z0-9]+', '-', machine.lower())[:24].strip('-') or 'clone'}-{digest.hexdigest()[:12]}"
    )
