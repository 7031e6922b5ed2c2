"""Each reader sees each event once, whatever the sync service does to the files."""

import os
import random
from pathlib import Path

import pytest

from git_lifeline.errors import InvalidInput, LifelineError
from git_lifeline.stream import jsonl


def test_an_event_that_syncs_late_is_shown_once(folder):
    folder.add(folder.line("old", 300), days_ago=300)
    folder.add(folder.line("fresh"))
    assert folder.read() == ["fresh"]
    folder.add(folder.line("late today", 0.5))
    folder.add(folder.line("late, old file", 300), days_ago=300)
    folder.add(folder.line("late, new file", 400), days_ago=400)
    assert folder.read() == ["late, new file", "late, old file", "late today"]
    assert folder.read() == []


def test_a_new_reader_starts_with_recent_days(folder):
    for day in range(5):
        folder.add(folder.line(f"day {day}", day), days_ago=day)
    assert folder.read() == ["day 1", "day 0"]
    assert len(folder.stream.read(days=4)) == 4
    assert len(folder.stream.read(days=10**9)) == 5


def test_after_a_week_away_a_reader_gets_the_week(folder):
    assert folder.read() == []
    for day in range(7):
        folder.add(folder.line(str(day), day), days_ago=day)
    assert folder.read() == list("6543210")


def test_events_past_the_limit_stay_unread(folder):
    folder.add(*(folder.line(str(n)) for n in range(40)))
    assert folder.read(limit=15) == [str(n) for n in range(15)]
    assert folder.read() == [str(n) for n in range(15, 40)]


def test_order_is_by_time_not_by_spelling(folder):
    times = {"c": "2026-01-01T10:00:00.5Z", "b": "2026-01-01T10:00:00Z", "a": "2026-01-01T18:00:00+09:00"}
    folder.add(*(folder.line(name, ts=ts) for name, ts in times.items()))
    assert folder.read() == ["a", "b", "c"]


@pytest.mark.parametrize(
    "copy",
    [
        ".sync-conflict-20260102-030405-ABCDEFG",
        " (desk's conflicted copy 2026-10-21)",
        " (copia en conflicto de desk)",
        " (1)",
        " 2",
        "-LAPTOP",
    ],
)
def test_conflicted_copies_are_merged(folder, copy):
    shared, theirs, ours = (folder.line(name, 0.3 - n / 10) for n, name in enumerate("abc"))
    folder.add(shared)
    assert folder.read() == ["a"]
    folder.add(ours)
    folder.add(shared, theirs, copy=copy)
    assert folder.read() == ["b", "c"]
    assert folder.read() == []
    health = folder.stream.health()
    assert (health.conflicts, health.events) == ((folder.file(copy=copy).name,), 3)


def test_a_rewound_file_repeats_and_loses_nothing(folder):
    a, b, c, d = map(folder.line, "abcd")
    folder.add(a, b, c)
    assert folder.read(limit=2) == ["a", "b"]
    folder.file().write_bytes(a)
    assert folder.read() == ["c"]
    folder.file().write_bytes(a + d + b + c)
    assert folder.read() == ["d"]


@pytest.mark.parametrize("grows", [False, True])
def test_a_large_file_replaced_by_one_that_differs_only_at_its_start(folder, grows):
    rest = folder.line("filler", details="x" * 600_000)
    folder.add(folder.line("a"), rest)
    folder.read()
    before = folder.file().stat()
    arriving = folder.root / ".syncthing.tmp"
    arriving.write_bytes(folder.line("b") + rest + b"\n" * grows)
    os.utime(arriving, ns=(before.st_atime_ns, before.st_mtime_ns))
    arriving.replace(folder.file())
    assert folder.read() == ["b"]


def test_only_new_lines_are_split(folder, monkeypatch):
    folder.add(*(folder.line(str(n)) for n in range(100)))
    folder.read()
    met, split = [], jsonl.split
    monkeypatch.setattr(jsonl, "split", lambda *a, **k: (met.append(x) or x for x in split(*a, **k)))
    folder.add(folder.line("appended"))
    assert folder.read() == ["appended"]
    arriving = folder.root / ".syncthing.tmp"
    arriving.write_bytes(folder.file().read_bytes() + folder.line("delivered"))
    arriving.replace(folder.file())
    assert folder.read() == ["delivered"]
    assert len(met) == 2


@pytest.mark.parametrize("seed", range(8))
def test_any_sequence_of_sync_accidents_gives_each_event_once(folder, seed):
    dice = random.Random(seed)
    lines = {str(n): folder.line(str(n)) for n in range(30)}
    shown, offered = folder.read(), set()
    for _ in range(25):
        file = folder.file(dice.choice([0, 90]), dice.choice(["", " (1)"]))
        old = file.read_bytes() if file.exists() else b""
        more = b"".join(dice.choices(list(lines.values()), k=3))
        new = dice.choice([old + more, more + old, more, old[: dice.randint(0, len(old))]])
        file.write_bytes(new)
        offered |= {name for name, line in lines.items() if line in new}
        shown += folder.read(limit=dice.choice([0, 1, None]))
    shown += folder.read()
    assert len(shown) == len(set(shown))
    assert offered <= set(shown) <= set(lines)


@pytest.mark.parametrize("saved", ["{}", "\ufeff{}\r\n"])
def test_a_bare_timestamp_is_a_starting_point(folder, saved):
    folder.add(folder.line("before", 9), folder.line("after", 7), days_ago=7)
    folder.cursor.write_text(saved.format(folder.ts(8)), encoding="utf-8")
    assert folder.read() == ["after"]
    folder.add(folder.line("late", 20), days_ago=20)
    assert folder.read() == ["late"]


def test_the_cursor_file_suits_readers_that_compare_timestamps(folder):
    times = [folder.ts(days) for days in (0.3, 0.2, 0.1, -400)]
    folder.add(*(folder.line(p, ts=ts, project=p) for ts, p in zip(times, "abaa", strict=True)))
    assert folder.read(project="a") == ["a"] * 3
    assert folder.cursor.read_text() == times[0]  # not past the unread event
    assert folder.read() == ["b"]
    assert times[1] <= folder.cursor.read_text() <= folder.ts()


def test_another_reader_moving_the_timestamp_on_hides_nothing(folder):
    folder.read()
    folder.add(folder.line("unseen", 0.1))
    folder.cursor.write_text(moved := folder.ts())
    assert folder.read() == ["unseen"]
    assert folder.cursor.read_text() == moved


@pytest.mark.parametrize("text", [None, "", "nonsense", "2020-01-01T00:00:00Z"])
def test_removing_or_rewinding_the_cursor_starts_again(folder, text):
    folder.add(folder.line("a"))
    folder.read()
    folder.cursor.unlink() if text is None else folder.cursor.write_text(text)
    assert folder.read() == ["a"]
    assert folder.read() == []


def test_a_damaged_memory_falls_back_to_the_timestamp(folder):
    folder.add(folder.line("a", 0.1))
    folder.read()
    Path(f"{folder.cursor}.seen").write_bytes(b"junk" * 2000)
    folder.add(folder.line("b"))
    assert folder.read() == ["b"]
    assert "damaged" in folder.notices[0]


@pytest.mark.parametrize("notes", ["My notes.\n" * 100, "1\n2\n3\n"])
def test_somebody_elses_file_is_not_taken_for_a_cursor(folder, notes):
    folder.cursor.write_text(notes)
    with pytest.raises(InvalidInput, match="not a cursor file"):
        folder.read()
    assert folder.cursor.read_text() == notes and not Path(f"{folder.cursor}.seen").exists()
    folder.cursor.write_text("\n")
    assert folder.read() == []


def test_only_marked_events_count_as_seen_even_when_the_caller_fails(folder):
    folder.add(*map(folder.line, "abc"))
    with pytest.raises(BrokenPipeError), folder.stream.unread(folder.cursor) as unread:
        unread.mark([unread.events[1]])
        raise BrokenPipeError
    assert folder.read() == ["a", "c"]


def test_an_interrupted_read_loses_nothing(folder, monkeypatch):
    def interrupt(*args):
        raise LifelineError("interrupted")

    folder.read()
    folder.add(*map(folder.line, "ab"))
    with monkeypatch.context() as patch, pytest.raises(LifelineError):
        patch.setattr("git_lifeline.stream.cursor.events_on", interrupt)
        folder.read()
    assert folder.read() == ["a", "b"]


def test_a_project_id_tells_namesakes_apart(folder):
    folder.add(
        folder.line("ours", project="renamed", project_id="1"),
        folder.line("namesake", project="api", project_id="2"),
        folder.line("by name", project="api"),
        folder.line("general"),
    )
    assert folder.read(project="api", project_id="1") == ["ours", "by name"]
    assert folder.read(project="2") == ["namesake"]
    assert folder.read() == ["general"]


def test_follow_marks_what_its_caller_finished(folder):
    folder.add(*map(folder.line, "abc"))
    events = folder.stream.follow(folder.cursor)
    assert [next(events).summary, next(events).summary] == ["a", "b"]
    events.close()
    assert folder.read() == ["b", "c"]


def test_follow_needs_a_cursor(folder):
    with pytest.raises(InvalidInput, match="cursor"):
        next(folder.stream.follow(None))


def test_a_backlog_once_read_leaves_the_memory_small(folder):
    folder.add(*(folder.line(str(n), details="x" * 10_000) for n in range(100)))
    assert len(folder.read()) == 100
    assert Path(f"{folder.cursor}.seen").stat().st_size < folder.file().stat().st_size / 10
