import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from git_lifeline.report import Reporter
from git_lifeline.stream.folders import ADAPTERS
from git_lifeline.stream.stream import Stream


class Folder(Reporter):
    """A stream's directory, written to as other machines and their sync services would."""

    def __init__(self, home):
        self.root = home / "Sync" / ".throughline"
        self.root.mkdir(parents=True)
        self.cursor = home / "cursor"
        self.notices = []
        self.stream = Stream(self.root, reporter=self)

    def notice(self, message, *, hint=None):
        self.notices.append(message)

    def ts(self, days_ago=0):
        return (datetime.now(UTC) - timedelta(days_ago)).strftime("%Y-%m-%dT%H:%M:%S.%f")[:-3] + "Z"

    def line(self, summary, days_ago=0, **fields):
        envelope = {
            "ts": self.ts(days_ago),
            "schema": "throughline/v1",
            "kind": "cognitive",
            "source": "codex",
        }
        event = {**envelope, "machine": "desk", "type": "note", "summary": summary, **fields}
        present = {name: value for name, value in event.items() if value is not None}
        return json.dumps(present, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    def file(self, days_ago=0, copy=""):
        return self.root / f"stream-{self.ts(days_ago)[:10]}{copy}.jsonl"

    def add(self, *lines, days_ago=0, copy=""):
        with self.file(days_ago, copy).open("ab") as file:
            file.writelines(lines)

    def read(self, **options):
        return [event.summary for event in self.stream.read(self.cursor, **options)]

    def command(self, *args):
        return [sys.executable, "-m", "git_lifeline", "stream", *args, "--root", str(self.root)]

    def run(self, *args, status=0):
        done = subprocess.run(self.command(*args), capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stderr
        return done


@pytest.fixture
def stream_home(tmp_path, monkeypatch):
    """An empty home directory, outside any repository, with none of the protocol's variables set."""
    home = tmp_path / "stream-home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE", "TMPDIR"):
        monkeypatch.setenv(name, str(home))
    variables = [name for adapter in ADAPTERS.values() for name in adapter.variables]
    for name in ("THROUGHLINE_ROOT", "THROUGHLINE_MACHINE", *variables):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def folder(stream_home):
    return Folder(stream_home)
