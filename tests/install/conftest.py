import os
import subprocess
import sys

import pytest

from git_lifeline import __version__
from git_lifeline.git.repo import Repo

# Stands in for the program, so that each test chooses how it ends.
PROGRAM = f"""#!/bin/sh
test "$1" = --version && echo git-lifeline {__version__} && exit 0
test "$1" = merge-driver && test -z "$STATUS" && echo "merged $5" >"$3"
{{ echo "guard: $*"; cat; }} >>"$LOG"
exit "${{STATUS:-0}}"
"""


class Project:
    """A clone with one commit and a remote, and a `git-lifeline` that is not on PATH."""

    def __init__(self, home):
        self.home, self.root = home, home / "my project"
        self.log, self.program = home / "log", home / "tool's bin/git-lifeline"
        self.root.mkdir()
        self.write(self.program, PROGRAM, 0o755)
        self.git("init", "-q", "--bare", str(home / "remote.git"))
        self.git("init", "-qb", "main")
        self.git("remote", "add", "origin", str(home / "remote.git"))
        self.git("commit", "-qm", "Start", "--allow-empty")

    @property
    def repo(self):
        return Repo.discover(self.root)

    def git(self, *args, check=True, cwd=None):
        command = ["git", *args]
        return subprocess.run(
            command, cwd=cwd or self.root, check=check, input="", capture_output=True, text=True
        )

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def push(self, cwd=None):
        return self.git("push", "origin", "HEAD", check=False, cwd=cwd)

    def write(self, name, content, mode=0o644):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        path.chmod(mode)
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def snapshot(self):
        def state(path):
            if path.is_symlink():
                return path.readlink()
            return path.is_file() and (path.read_bytes(), path.stat().st_mode)

        skipped = {"objects", "refs", "logs", "index"}
        paths = (path.relative_to(self.root) for path in self.root.rglob("*"))
        return {str(path): state(self.root / path) for path in paths if skipped.isdisjoint(path.parts)}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    folders = [folder for folder in os.get_exec_path() if not os.access(f"{folder}/git-lifeline", os.X_OK)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LOG", str(tmp_path / "log"))
    (tmp_path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    project = Project(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(project.program)])
    return project
