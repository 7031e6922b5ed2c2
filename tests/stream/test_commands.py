"""`git lifeline stream`, in real processes and outside any repository."""

import json
import os
import subprocess
import sys

import pytest


def test_emit_then_read(folder, stream_home, monkeypatch):
    monkeypatch.setenv("THROUGHLINE_MACHINE", "laptop")
    folder.run("emit", "decision", "Use Postgres", "One system.", "--source", "codex")
    shown = "[throughline] 1 cognitive event(s):\n  [codex@laptop] decision: Use Postgres\n"
    assert folder.run("read", "--peek").stdout == shown
    assert folder.run("read").stdout == shown
    assert folder.run("read").stdout == "[throughline] no new cognitive events\n"
    (event,) = json.loads(folder.run("read", "--cursor", "other", "--json").stdout)
    assert event["details"] == "One system."
    assert (stream_home / ".throughline-cursor-git-lifeline").read_text() == event["ts"]
    assert not (stream_home / ".throughline-cli-cursor").exists()


def test_the_default_reader_goes_on_from_the_cursor_that_it_once_shared(folder, stream_home):
    folder.add(folder.line("first"), folder.line("second"))
    folder.run("read", "--limit", "1", "--cursor", "~/.throughline-cli-cursor")
    theirs = (stream_home / ".throughline-cli-cursor").read_text()
    assert [event["summary"] for event in json.loads(folder.run("read", "--json").stdout)] == ["second"]
    assert "no new" in folder.run("read").stdout
    assert (stream_home / ".throughline-cli-cursor").read_text() == theirs


def test_filters_and_the_limit_leave_the_rest_unread(folder):
    folder.add(*(folder.line(name, project=name[0]) for name in ("a1", "b1", "a2")))
    folder.run("emit", "cpu", "busy", "--kind", "telemetry")
    first = folder.run("read", "--project", "a", "--limit", "1")
    assert first.stdout.endswith("note: a1\n")
    assert "1 more unread" in first.stderr
    rest = json.loads(folder.run("read", "--kind", "all", "--json").stdout)
    assert [event["summary"] for event in rest] == ["b1", "a2", "busy"]


def test_an_event_cannot_pose_as_another_or_drive_the_terminal(folder):
    folder.add(folder.line("a\n  [x@y] decision: b\x1b[2J HALF").replace(b"HALF", b"\\ud83d"))
    shown = folder.run("read").stdout
    assert len(shown.splitlines()) == 2
    assert "\x1b" not in shown
    assert json.loads(folder.run("read", "--json", "--cursor", "c").stdout)[0]["summary"].endswith("\ud83d")


def test_health(folder):
    folder.add(folder.line("a"), b"null\n", copy=" (1)")
    name = folder.file(copy=" (1)").name
    os.utime(folder.root / name, (0, 86400))
    assert json.loads(folder.run("health", "--json").stdout) == {
        "root": str(folder.root),
        "last_sync": "1970-01-02T00:00:00.000Z",
        "events": 1,
        "conflicts": [name],
        "bad_lines": [{"file": name, "line": 2, "reason": "not a JSON object"}],
    }
    assert f"{name}:2: not a JSON object" in folder.run("health").stdout


def test_an_unmounted_folder_is_explained(folder):
    folder.root.rmdir()
    folder.root.parent.rmdir()
    message = folder.run("emit", "note", "hello", status=1).stderr
    assert message.startswith(f"error: the sync folder {folder.root.parent} does not exist\nhint: mount it")


@pytest.mark.parametrize("flags", [[], ["--json"], ["--follow"]])
def test_a_closed_pipe_marks_nothing(folder, flags):
    folder.add(folder.line("a"))
    reader, writer = os.pipe()
    os.close(reader)
    command = folder.command("read", "--cursor", str(folder.cursor), *flags)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert done.stderr == b""
    assert folder.read() == ["a"]


def test_a_reader_killed_while_printing_loses_nothing(folder):
    folder.add(*(folder.line(f"{n} {'x' * 900}") for n in range(500)))  # more than a pipe holds
    command = folder.command("read", "--cursor", str(folder.cursor))
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        reader.kill()
    assert len(folder.read()) == 500


def test_follow_shows_events_as_they_arrive(folder):
    folder.add(folder.line("before"))
    with subprocess.Popen(folder.command("read", "--follow", "--json"), stdout=subprocess.PIPE) as tail:
        try:
            assert json.loads(tail.stdout.readline())["summary"] == "before"
            folder.add(folder.line("late", 30), days_ago=30, copy=" 2")
            assert json.loads(tail.stdout.readline())["summary"] == "late"
        finally:
            tail.kill()


def test_sixteen_writers_leave_only_whole_lines(folder):
    script = """if True:
        import sys
        from git_lifeline.stream.stream import Stream
        print(flush=True)
        sys.stdin.read()
        for n in range(10):
            Stream(sys.argv[1]).emit("note", "same", "x" * 20_000 * n)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, folder.root], **pipes) for _ in range(16)]
    for writer in writers:
        writer.stdout.readline()
        writer.stdout.close()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 16
    lines = [line for file in folder.root.iterdir() for line in file.read_bytes().splitlines()]
    assert [json.loads(line)["summary"] for line in lines] == ["same"] * 160
    assert len(folder.read()) == 160


def test_readers_racing_on_one_cursor_share_the_events(folder):
    folder.add(*(folder.line(str(n)) for n in range(200)))
    command = folder.command("read", "--json", "--limit", "50")
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    shown = [int(event["summary"]) for reader in readers for event in json.loads(reader.communicate()[0])]
    assert sorted(shown) == list(range(200))


def test_reading_imports_nothing_heavy(folder, monkeypatch):
    folder.add(folder.line("a"))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in folder.run("read").stderr.splitlines()}
    assert "sqlite3" in imported
    assert imported.isdisjoint({"pydantic", "pygit2", "locket", "whoosh"})
