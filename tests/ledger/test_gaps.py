"""Nothing derived may stop a read, a write or a sync."""

import sqlite3

import pytest

from git_lifeline import caches
from tests.world import sync

BODY = "## Context\n\nRedis lost jobs.\n\n## Decision\n\nWe will queue jobs in the ledger database."
DERIVATIONS = {
    "git_lifeline.store.gists.gist": "gist",
    "git_lifeline.model.links.claims": "links to files",
    "git_lifeline.store.ingest.origins": "links to commits",
    "git_lifeline.recall.index._analyse": "words in the search index",
    "git_lifeline.recall.snippet.snippet": "matching passage",
    "git_lifeline.ledger.commits.undone.find_undone": "code marks",
    "git_lifeline.export.markup.Renderer.render": "formatting on the site",
}


def fail(*args, **options):
    raise ValueError("secret words")


def gap_notes(clone):
    report = clone.sdk.verify()
    assert report.ok
    return [note for note in report.notes if "without" in note]


@pytest.mark.parametrize(("function", "what"), DERIVATIONS.items())
def test_an_entry_goes_without_what_cannot_be_derived(laptop, desktop, monkeypatch, tmp_path, function, what):
    monkeypatch.setattr(function, fail)
    id_ = laptop.decide("Queue jobs", BODY, paths=["README.md"])
    sync(laptop, desktop)
    for clone in (laptop, desktop):
        assert "Queue jobs" in clone.sdk.context().text
        clone.sdk.recall("queue jobs")
        clone.sdk.why("README.md")
        clone.sdk.export_site(tmp_path / "site")
        assert "Redis lost jobs" in (tmp_path / "site" / "entries" / f"{id_}.html").read_text()
        (note,) = gap_notes(clone)
        assert f"{what} (ValueError)" in note and "secret" not in note


def test_verify_names_a_gist_that_no_read_has_needed_until_it_can_be_made(solo, monkeypatch):
    id_ = solo.decide("Queue jobs", BODY)
    with monkeypatch.context() as broken:
        broken.setattr("git_lifeline.store.gists.gist", fail)
        assert gap_notes(solo)[0].startswith(f"entry {id_[:12]} goes without its gist")
    assert gap_notes(solo) == [] and "ledger database" in solo.sdk.context().text


def test_an_arrival_that_cannot_be_checked_for_credentials_is_taken_in(laptop, desktop, monkeypatch):
    laptop.decide("Queue jobs")
    laptop.sdk.push()
    monkeypatch.setattr("git_lifeline.model.secrets.find_in", fail)
    desktop.sdk.pull()
    assert desktop.decisions() == ["Queue jobs"] and "check for credentials" in gap_notes(desktop)[0]


def test_a_damaged_source_line_stops_no_read_of_a_promoted_copy(solo):
    drafts = solo.sdk.on("drafts")
    drafts.promote("ledger", ids=[drafts.log("decision", "Queue jobs", "Mail is slow.").id])
    drafts.log("note", "Later", thread="other")
    solo.git("update-ref", "-d", "refs/lifeline/drafts/threads/main")
    assert "Queue jobs" in solo.sdk.context().text and "marks from line drafts" in gap_notes(solo)[0]


def test_a_gist_is_derived_by_the_first_read_and_not_again(solo):
    solo.decide("Queue jobs", BODY)
    assert not list(solo.cache.rglob(caches.GISTS))
    assert "markdown_it" in solo.packages_imported_by("context")
    assert "markdown_it" not in solo.packages_imported_by("context")


def test_a_locked_or_edited_cache_of_gists_changes_no_answer(solo):
    solo.decide("Queue jobs", BODY)
    brief = solo.sdk.context().text
    db = sqlite3.connect(next(solo.cache.rglob(caches.GISTS)))
    db.execute("BEGIN EXCLUSIVE")
    assert solo.sdk.context().text == brief
    db.execute("UPDATE gists SET text = 'Edited'")
    db.commit()
    db.close()
    assert solo.sdk.context().text == brief


def test_a_redaction_takes_the_cached_gist_too(solo):
    id_ = solo.decide("Queue jobs", BODY)
    solo.sdk.context()
    solo.sdk.redact(id_, "It is private.")
    assert solo.sdk.show(id_).gist == ""
    assert not any(b"ledger database" in file.read_bytes() for file in solo.cache.rglob(caches.GISTS))
