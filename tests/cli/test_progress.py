"""A slow command is one that waits for the line's lock, which the test holds."""

import os
import pty
import select
import subprocess
import termios
from contextlib import contextmanager

import pytest

from git_lifeline import files

WAITING, ERASE = b"Waiting for another git lifeline command (", b"\x1b[K"


@pytest.fixture
def terminal():
    ours, theirs = pty.openpty()
    yield ours, theirs
    os.close(ours)
    os.close(theirs)


@contextmanager
def held_up(clone, output, term="xterm"):
    clone.decide("First")
    [lock] = clone.path.glob(".git/lifeline/lines/*/lock")
    command = ["git-lifeline", "log", "--kind", "note", "--summary", "Second", "--body", "Why not."]
    with files.locked(lock):
        process = subprocess.Popen(
            command, cwd=clone.path, stdout=output, stderr=output, env=os.environ | {"TERM": term}
        )
        yield process
    assert process.wait() == 0


def read_until(end, text, seconds=60):
    seen = b""
    while text not in seen and select.select([end], [], [], seconds)[0]:
        seen += os.read(end, 4096)
    return seen


def test_a_wait_is_shown_and_erased_before_the_result(solo, terminal):
    ours, theirs = terminal
    with held_up(solo, theirs):
        assert WAITING in read_until(ours, WAITING)
    assert read_until(ours, b"Second").rpartition(ERASE)[2].startswith(b"recorded note")


@pytest.mark.parametrize("where", ["a pipe", "a dumb terminal", "a password prompt"])
def test_nothing_is_drawn_on(solo, terminal, where):
    ours, theirs = os.pipe() if where == "a pipe" else terminal
    if where == "a password prompt":
        settings = termios.tcgetattr(theirs)
        settings[3] &= ~termios.ECHO
        termios.tcsetattr(theirs, termios.TCSANOW, settings)
    with held_up(solo, theirs, "dumb" if where == "a dumb terminal" else "xterm"):
        assert read_until(ours, WAITING, seconds=2.5) == b""
    assert read_until(ours, b"Second").startswith(b"recorded note")
