import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_lifeline import LifelineError, caches
from git_lifeline.ledger import drafts
from git_lifeline.model.draft import Draft
from git_lifeline.store import names

MAIN = "refs/lifeline/ledger/threads/main"


@given(st.text(min_size=1, max_size=20))
def test_names_escape_reversibly_into_one_component(name):
    assert re.fullmatch("[a-z0-9_%-]+", names.escape(name))
    assert names.unescape(names.escape(name)) == name


def test_awkward_thread_names_all_work_and_stay_distinct(solo):
    threads = [
        "20261225",
        "deadbeef",
        "a",
        "a/b",
        "Auth",
        "auth",
        "x.lock",
        "..",
        "con",
        "日本",
        "語" * 64,
        "語" * 63,
    ]
    ids = {thread: solo.decide("Same words", thread=thread) for thread in threads}
    shutil.rmtree(solo.cache)
    assert {t: [state.entry.id for state in solo.sdk.history(thread=t)] for t in threads} == {
        thread: [id_] for thread, id_ in ids.items()
    }
    assert len(set(solo.git("for-each-ref", "--format=%(refname)", "refs/lifeline").lower().split())) == len(
        threads
    )


def test_awkward_line_names_stay_distinct(solo):
    lines = ["a", "a/b", "Auth", "x.lock", "日本", "-n"]
    for line in lines:
        solo.sdk.on(line).log("note", line)
    for line, cause in {"auth": "letter case", "LEDGER": "letter case", "語" * 20: "too long"}.items():
        assert cause in solo.cli("log", "--kind", "note", "--summary", "s", "--line", line, status=1).stderr
    assert solo.sdk.lines() == ["ledger", *sorted(lines)]
    assert [solo.sdk.on(line).history()[0].entry.summary for line in lines] == lines
    assert solo.git("status", "--porcelain") == ""


def test_a_thread_reads_as_its_story_in_git_log(solo):
    first = solo.decide("Sessions in cookies", thread="auth")
    solo.decide("Sessions in Redis", replaces=first)
    story = solo.git("log", "--format=%an <%ae> %s", "refs/lifeline/ledger/threads/auth").splitlines()
    assert story == [
        f"solo <solo@example.org> decision: Sessions in {where}" for where in ("Redis", "cookies")
    ]
    assert f"entries/{first[:2]}/{first}.json" in solo.git(
        "ls-tree", "-r", "refs/lifeline/ledger/threads/auth"
    )


def answers(clone):
    return clone.sdk.context().text, clone.sdk.history(), clone.sdk.recall("postgres"), clone.sdk.review()


@pytest.fixture
def filled(solo):
    solo.decide("Queue in Postgres", replaces=solo.decide("Queue in Redis"))
    solo.sdk.acting_as("bot", author="<odd> \x1b author").checkpoint("auth", next=["Go on"])
    solo.sdk.acting_as("bot").log("note", "Pending", "Why.")
    return solo


def test_the_ledger_survives_gc_and_the_loss_of_its_cache(filled):
    before = answers(filled)
    filled.git("gc", "-q", "--prune=now")
    shutil.rmtree(filled.cache)
    assert answers(filled) == before
    checked = filled.try_git("fsck", "--strict", status=0)
    assert checked.stdout + checked.stderr == ""


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"ostgres", b"ostgrez"),
    ],
)
def test_damage_to_any_cache_file_changes_no_answer(filled, spoil):
    before = answers(filled)
    for path in [path for path in filled.cache.rglob("*") if path.is_file()]:
        if path.exists():
            path.write_bytes(spoil(path.read_bytes()))
        assert answers(filled) == before, path


@pytest.mark.parametrize("with_cache", [True, False])
@pytest.mark.parametrize("lose", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_lost_ref_is_reported_and_restored(filled, lose, with_cache):
    before = answers(filled)
    lose(filled.path / ".git" / MAIN)
    if not with_cache:
        shutil.rmtree(filled.cache)
    for command in (["context"], ["verify"], ["log", "--kind", "note", "--summary", "s"]):
        failure = filled.cli(*command, status=1).stderr
        assert MAIN in failure and "git lifeline rebuild" in failure
    assert f"restored {MAIN}" in filled.cli("rebuild").stdout
    assert answers(filled) == before


@pytest.mark.parametrize("harm", [["update-ref", MAIN, f"{MAIN}~"], ["update-ref", "-d", MAIN]])
def test_the_cache_restores_a_ref_whose_objects_are_gone(filled, harm):
    before = answers(filled)
    filled.git(*harm)
    filled.git("reflog", "expire", "--expire=now", "--all")
    filled.git("gc", "-q", "--prune=now")
    with pytest.raises(LifelineError, match="deleted, damaged or rewound"):
        filled.sdk.context()
    filled.sdk.rebuild()
    assert answers(filled) == before and filled.sdk.verify().ok


def test_a_lock_left_by_a_dead_git_is_cleared(filled):
    (filled.path / ".git" / f"{MAIN}.lock").touch()
    assert filled.decide("Later") in filled.ids()


@pytest.mark.parametrize("cache", ["the same", "another"])
def test_a_write_keeps_what_came_after_its_ledger_was_opened(solo, cache):
    ids = [solo.decide("First")]
    with solo.sdk._writer(allow_secret=False) as writer:
        catalog = writer.ledger.catalog_path
        before = catalog.read_bytes()
        ids.append(solo.decide("Between"))
        if cache == "another":  # As when a push, or another version, moves the ref.
            catalog.write_bytes(before)
            caches.seal(catalog)
        ids.append(drafts.record(writer, Draft("note", "Last")).id)
    assert solo.ids() == ids and solo.sdk.verify().ok


def test_sixteen_writers_lose_nothing(solo):
    script = """if True:
        import sys
        from git_lifeline import Lifeline
        for n in range(3):
            print(Lifeline.open().log("note", f"{sys.argv[1]} {n}", thread=f"t{n % 2}").id)"""
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", script, str(n)], cwd=solo.path, stdout=subprocess.PIPE, text=True
        )
        for n in range(16)
    ]
    acknowledged = {id_ for writer in writers for id_ in writer.communicate()[0].split()}
    assert len(acknowledged) == 48
    written = solo.view.read_bytes()
    shutil.rmtree(solo.cache)
    solo.view.unlink()
    solo.sdk.rebuild()
    assert set(solo.ids()) == acknowledged and solo.view.read_bytes() == written
