"""Entries that an older version put in the wrong thread's ref, under Python before 3.11.5."""

import shutil

import pytest

from git_lifeline import Entry, LifelineError
from git_lifeline.model import body as bodies
from git_lifeline.view import grammar
from tests.traces import SECRET, traces
from tests.world import sync

POOL = "refs/lifeline/ledger/threads/pool"
BODY = f"paths:\n  - db.py\n\nthread: pool\n\nIt logs in with {SECRET}."
ENTRY = Entry(kind="decision", author="a", summary="Share connections", body=BODY)


def tips(clone):
    return clone.git("for-each-ref", "refs/lifeline/")


@pytest.fixture(params=["in one ref", "in both refs"])
def kept(request, laptop, desktop, monkeypatch):
    """The laptop has misfiled the entry beside this one, upgraded, and synced with the desktop."""
    id_ = laptop.decide("Ten connections", thread="pool")
    view = laptop.write("../view.md", b"".join(grammar.render([ENTRY])))
    with monkeypatch.context() as older:
        older.setattr(bodies, "thread_of", lambda kind, body: "pool")
        laptop.sdk.import_view(view)
    assert ENTRY.id in laptop.git("ls-tree", "-r", POOL)
    shutil.rmtree(laptop.cache)
    if request.param == "in both refs":
        desktop.sdk.import_view(view)
    sync(laptop, desktop)
    return id_


def test_every_clone_reads_it_and_they_come_to_rest(origin, laptop, desktop, kept):
    before = tips(origin)
    shutil.rmtree(desktop.cache)
    sync(laptop, desktop)
    for clone in (laptop, desktop):
        threads = {state.entry.id: state.entry.thread for state in clone.sdk.history()}
        assert threads == {kept: "pool", ENTRY.id: "main"} and clone.sdk.verify().ok
        assert tips(clone) == before and "left out" not in clone.notices


def test_its_loss_is_noticed_and_mended(laptop, kept):
    laptop.git("update-ref", POOL, laptop.git("rev-list", "--first-parent", POOL).split()[-1])
    with pytest.raises(LifelineError, match="threads/pool is deleted, damaged or rewound"):
        laptop.ids()
    laptop.cli("rebuild")
    assert set(laptop.ids()) == {kept, ENTRY.id} and laptop.sdk.verify().ok


def test_a_redaction_leaves_no_copy(world, origin, laptop, desktop, kept):
    assert POOL in laptop.cli("redact", ENTRY.id, "--why", "It has a password.", "--yes").stdout
    later = desktop.decide("Twenty connections", thread="pool")
    sync(laptop, desktop)
    for clone in (laptop, desktop):
        assert "remains" not in clone.cli("redact", "--purge", "--yes").stdout
    origin.git("gc", "-q", "--prune=now")
    assert traces(origin) == []
    for clone in (laptop, desktop, world.clone(origin, "new")):
        assert traces(clone) == [] and {kept, later} <= set(clone.ids())
        assert clone.sdk.verify().ok and tips(clone) == tips(origin)
