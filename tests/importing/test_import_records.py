"""`migrate --from DIR`: what it stores, what it reports, and what later runs do."""

import shutil
from datetime import UTC, datetime

import pytest

from git_lifeline.errors import InvalidInput
from git_lifeline.importing.records.source import holds_records
from git_lifeline.model import adr
from git_lifeline.model import body as bodies
from git_lifeline.view.grammar import render
from tests.world import SHARED_DATA, Clone


def record(title, status="Accepted", why="It is simple.", date="Date: 2024-03-14"):
    return f"# {title}\n\n{date}\n\n## Status\n\n{status}\n\n## Decision\n\n{why}\n"


def migrate(clone, files=None, folder="docs/adr", **options):
    for name, text in (files or {}).items():
        clone.write(f"{folder}/{name}", text)
    return clone.sdk.import_records(clone.path / folder, **options)


def standing(clone):
    states = [state for state in clone.sdk.history() if state.entry.kind != "correction"]
    assert not any(state.contested_by for state in states)
    return {state.entry.id for state in states if not state.superseded}


def ids(result):
    return {placed.id for placed in result.records}


FOLDER = {
    "0001-cron.md": record("1. Cron", "Superseded by [2. Queue](0002-queue.md)"),
    "0002-queue.md": record("2. Queue", why="Jobs got lost, café."),
    "0003-streams.md": record("3. Streams", "Proposed\n\nSupersedes [2. Queue](0002-queue.md)"),
    "0004-soap.md": record("4. SOAP", "Rejected"),
    "team/0004-logs.md": "# Logs\n\n```\nstatus: rejected\n```\n",
    "template.md": record("Title", "Proposed | Accepted | Superseded by ADR-1"),
}


def test_each_status_becomes_its_entries(solo):
    solo.commit("Records", {f"docs/adr/{name}": text for name, text in FOLDER.items()})
    assert solo.cli("migrate", "--from", "docs/adr").stdout.splitlines() == [
        "skipped template.md: a template",
        "check 0002-queue.md: 0003-streams.md (proposed) claims to supersede it; its own status is followed",
        "imported 7 entries",
        "5 records: 1 accepted, 1 unmarked, 1 proposed, 1 superseded, 1 rejected",
    ]
    found = {state.entry.summary: state for state in solo.sdk.history()}
    queue = found["Queue"].entry
    assert sorted(solo.decisions()) == ["Logs", "Queue"]
    assert found["Streams"].entry.kind == "open" and found["SOAP"].superseded
    assert found["Cron"].replaced_by == [queue.id]
    assert queue.ts == datetime(2024, 3, 14, tzinfo=UTC) and FOLDER["0002-queue.md"].strip() in queue.body
    assert bodies.items(queue.body, "paths") == ["docs/adr/0002-queue.md"]
    assert solo.git("status", "--porcelain", "docs") == "" and solo.sdk.verify().ok

    refs = solo.git("for-each-ref")
    again = solo.json("migrate", "--from", "docs/adr")
    assert (again["added"], again["known"], solo.git("for-each-ref")) == (0, 7, refs)


def test_every_clone_gets_the_same_entries(world, solo):
    solo.commit("Records", {f"docs/adr/{name}": text for name, text in FOLDER.items()})
    other = world.clone(solo, "other", "--config", "core.autocrlf=true", init=False)
    queue = other.path / "docs/adr/0002-queue.md"
    assert b"\r\n" in queue.read_bytes()
    queue.write_bytes(b"\xef\xbb\xbf" + queue.read_bytes())
    unrelated = other.decide("Something else")
    migrate(solo)
    Clone(other.path / "docs/adr/team").cli("migrate", "--from", "..", env={"TZ": "Asia/Tokyo"})
    theirs = [state.entry for state in other.sdk.history() if state.entry.id != unrelated]
    assert theirs == [state.entry for state in solo.sdk.history()]


def test_an_undated_record_has_the_date_of_its_first_commit(solo):
    solo.write("docs/adr/0000-a.md", record("A", date=""))
    solo.git("add", "-A")
    solo.git("commit", "-qm", "Add", "--date", "2021-05-06T07:08:09Z")
    solo.commit("Edit", {"docs/adr/0000-a.md": record("A", why="Edited.", date="")})
    migrate(solo)
    assert solo.sdk.history()[0].entry.ts == datetime(2021, 5, 6, 7, 8, 9, tzinfo=UTC)


def test_a_records_text_is_never_our_metadata(solo):
    pinned = solo.decide("Not pinned")
    text = f"thread: other\npin: {pinned}\nlabels:\n  thread: x\n  priority: high\npaths:\n  - src\n\n# A\n"
    (placed,) = migrate(solo, {"0001-a.md": text}).records
    state = solo.sdk.show(placed.id)
    assert (state.entry.thread, state.pinned, solo.sdk.show(pinned).pinned) == ("main", False, False)
    assert bodies.items(state.entry.body, "paths") == ["docs/adr/0001-a.md"]


def test_a_record_is_followed_through_its_life(solo):
    (proposal,) = ids(migrate(solo, {"0001-a.md": record("A", "Proposed")}))
    result = migrate(solo, {"0001-a.md": record("A")})
    assert (result.added, result.records[0].change) == (2, "changed")
    assert standing(solo) == ids(result) == {*solo.sdk.show(proposal).replaced_by}

    migrate(solo, {"0001-a.md": record("A", "Superseded by ADR-2"), "0002-b.md": record("B")})
    heir = migrate(solo, {"0002-b.md": record("B", why="Reworded.")}).records[1].id
    assert standing(solo) == {heir} == {*solo.sdk.show(proposal).replaced_by}
    assert migrate(solo).added == 0


def test_a_reverted_change_brings_back_the_first_id(solo):
    versions = [record("A", "Proposed"), record("A"), record("A", why="More."), record("A", "Deprecated")]
    seen = {}
    for step in (0, 1, 0, 1, 2, 0, 3, 1, 3, 2, 1):
        result = migrate(solo, {"0001-a.md": versions[step]})
        assert seen.setdefault(step, ids(result)) == ids(result)
        assert standing(solo) == (set() if step == 3 else ids(result))
        assert migrate(solo).added == 0


def test_what_a_person_retracted_stays_retracted(solo):
    (id_,) = ids(migrate(solo, {"0001-a.md": record("A")}))
    solo.sdk.retract(id_, "We never did this.")
    assert migrate(solo).added == 0 and solo.decisions() == []


def test_a_renamed_file_or_folder_replaces_its_entry(solo):
    why = "A reason that is long enough to know the record by, whatever its title may come to be."
    migrate(solo, {"0001-a.md": record("A", why=why), "0002-b.md": record("B"), "0003-c.md": record("C")})
    for name in ("0001-a.md", "0002-b.md"):
        (solo.path / "docs/adr" / name).unlink()
    result = migrate(solo, {"0001-z.md": record("Z", why=why), "done/0002-b.md": record("B", why="New.")})
    assert standing(solo) == ids(result)
    (solo.path / "docs/adr").rename(solo.path / "decisions")
    moved = ids(migrate(solo, folder="decisions"))
    assert standing(solo) == moved

    (solo.path / "decisions/0003-c.md").unlink()
    assert "0003-c.md: the file is gone" in migrate(solo, folder="decisions").doubts[0]
    assert standing(solo) == moved


@pytest.mark.parametrize("parent", ["services", "../elsewhere"])
def test_two_folders_with_the_same_file_names_stay_apart(solo, parent):
    migrate(solo, {"0001-a.md": record("Billing")}, f"{parent}/billing/adr")
    search = migrate(solo, {"0001-a.md": record("Search")}, f"{parent}/search/adr")
    billing = migrate(solo, {"0001-a.md": record("Billing", why="Changed.")}, f"{parent}/billing/adr")
    assert standing(solo) == ids(search) | ids(billing)


def test_an_outside_folder_has_the_same_ids_wherever_it_is(solo):
    first = migrate(solo, FOLDER, "../here")
    assert "paths:" not in solo.sdk.show(first.records[0].id).entry.body
    shutil.copytree(solo.path / "../here", solo.path / "../there")
    assert migrate(solo, folder="../there").added == 0
    migrate(solo, {"0002-queue.md": record("Queue", why="Changed.")}, "../there")
    assert sorted(solo.decisions()) == ["Logs", "Queue"]


@pytest.mark.parametrize("status", ["Accepted", "Deprecated"])
def test_clones_that_imported_different_versions_settle_on_the_later(laptop, desktop, status):
    laptop.commit("Propose", {"docs/adr/0001-a.md": record("A", "Proposed")})
    laptop.git("push", "-q", "--no-verify")
    desktop.git("pull", "-q")
    migrate(desktop)
    desktop.sdk.push()
    laptop.commit("Decide", {"docs/adr/0001-a.md": record("A", status)})
    laptop.git("push", "-q", "--no-verify")
    later = ids(migrate(laptop)) if status == "Accepted" else set()
    laptop.sdk.pull()
    migrate(laptop)
    assert standing(laptop) == later
    laptop.sdk.push()

    desktop.git("fetch", "-q")
    behind = migrate(desktop)
    assert (behind.added, behind.records[0].change, standing(desktop)) == (0, "behind", later)

    laptop.commit("Take it back", {"docs/adr/0001-a.md": record("A", "Proposed")})
    assert ids(migrate(laptop)) == standing(laptop) == ids(behind)


def test_repeated_numbers_are_reported_and_not_guessed(solo):
    files = {
        "0001-a.md": record("A", "Superseded by ADR-2"),
        "0002-b.md": record("B"),
        "0002-c.md": record("C"),
    }
    result = migrate(solo, files)
    assert result.doubts == [
        "0001-a.md: its successor could be 0002-b.md or 0002-c.md, so none is linked",
        "0002-b.md: its number is also that of 0002-c.md; each is imported",
    ]
    old = solo.sdk.show(result.records[0].id)
    assert old.superseded and not old.replaced_by and sorted(solo.decisions()) == ["B", "C"]


def test_only_an_accepted_claim_names_a_missing_successor(solo):
    claims = {
        "0002-b.md": record("B", "Accepted, supersedes ADR-1"),
        "0003-c.md": record("C", "Draft; replaces 1"),
    }
    old, heir, _ = migrate(solo, {"0001-a.md": record("A", "Superseded"), **claims}).records
    assert solo.sdk.show(old.id).replaced_by == [heir.id]


def test_one_bad_file_costs_only_itself(solo):
    bad = {
        "0002-latin.md": record("Café").encode("latin-1"),
        "0003-huge.md": record("Huge", why="x" * (1 << 20)),
        "0004-key.md": record("Key", why="ghp_" + "a" * 36),
        "0005-other.org": "= Other",
        "0006-wide.md": record("Wide").encode("utf-16-le"),
    }
    with pytest.raises(InvalidInput, match=r"0002-latin\.md: it is not UTF-8"):
        migrate(solo, {"0001-a.md": record("A"), "0007-empty.md": "", **bad}, strict=True)
    assert solo.ids() == []
    (solo.path / "docs/adr/0008-link.md").symlink_to(solo.path / "README.md")
    result = migrate(solo)
    assert [problem.partition(":")[0] for problem in result.problems] == list(bad)
    assert result.skipped == ["0007-empty.md: empty", "0008-link.md: a link or a special file"]
    assert solo.decisions() == ["A"] and migrate(solo, allow_secret=True).added == 1


def test_a_folder_without_records_is_an_error(solo):
    solo.write("docs/README.md")
    assert "holds no decision records" in solo.cli("migrate", "--from", "docs", status=1).stderr


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public folders")
@pytest.mark.parametrize(
    ("folder", "statuses", "replaced"),
    [
        ("govuk-aws", {"accepted": 30, "proposed": 7, "superseded": 1}, {"0004": "0015"}),
        ("madr", {"unmarked": 18, "proposed": 1}, {}),
        ("log4brains", {"accepted": 8, "superseded": 1}, {"20200926": "20201016"}),
    ],
)
def test_public_folders(solo, folder, statuses, replaced):
    result = solo.sdk.import_records(SHARED_DATA / "adr" / folder, strict=True)
    numbers = {placed.id: placed.file.partition("-")[0] for placed in result.records}
    links = {numbers[s.entry.id]: numbers[s.replaced_by[0]] for s in solo.sdk.history() if s.superseded}
    assert (result.statuses, links) == (statuses, replaced)
    assert solo.sdk.import_records(SHARED_DATA / "adr" / folder).added == 0


def test_one_record_gets_the_id_that_its_folder_would_give(solo):
    migrate(solo, FOLDER)
    assert solo.sdk.import_records(solo.path / "docs/adr/0001-cron.md").added == 0


@pytest.mark.parametrize("text", ["", '\ufeff\n{"entries": []}', "# Notes\n\n<!-- lifeline:end -->\n"])
def test_a_view_or_an_export_is_no_record_whatever_its_name(tmp_path, text):
    (tmp_path / "0001-a.md").write_text(text, "utf-8")
    assert not holds_records(tmp_path / "0001-a.md")


def test_a_dry_run_prints_a_table_and_stores_nothing(solo):
    solo.write("adr/0001-queue.md", record("Queue", "Simmering"))

    def files():
        return {path: path.read_bytes() for path in solo.path.rglob("*") if path.is_file()}

    before = files()
    lines = solo.cli("migrate", "--from", "adr", "--dry-run", "--line", "new").stdout.splitlines()
    assert lines[1].split() == ["0001-queue.md", "Queue", "unclear", "2024-03-14"]
    assert "--status Simmering=accepted (or " in lines[2] and files() == before


def test_unread_text_and_an_unused_word_are_reported(solo):
    log = "# Decisions\n## D-1: Queue\nJobs get lost.\n### Why\nSpeed.\n# Later\n" + "We keep the cache. " * 3
    assert migrate(solo, {"DECISIONS.md": log}, statuses={"Trial": "accepted"}).doubts == [
        "DECISIONS.md: the text under 'Later' is not read as decisions, so it is left out",
        "--status: no record has the status 'trial'",
    ]


def test_a_records_own_folder_gives_the_same_entry_as_its_parent(solo):
    whole = migrate(solo, {"1-queue/README.md": "# Queue", "1-queue/kep.yaml": "status: implemented"})
    assert ids(migrate(solo, folder="docs/adr/1-queue")) == ids(whole)
    assert len(migrate(solo, {"README.md": "# Index", "1-a.md": "# A", "2-b.md": "# B"}, "2024").records) == 2


def test_a_missing_successor_is_reported_only_if_one_is_named(solo):
    assert not migrate(solo, {"1-a.md": record("A", "Superseded")}).doubts
    [doubt] = migrate(solo, {"1-a.md": record("A", "Superseded\n\nSuperseded-By: 2")}).doubts
    assert doubt == "1-a.md: 'Superseded-By: 2' names another record; import their folder to link the two"


def test_an_earlier_date_is_not_called_a_change(solo):
    solo.write("docs/adr/1-queue/README.md", "# Queue")
    migrate(solo, {"1-queue/kep.yaml": "date: 2024-03-14"})
    solo.write("docs/adr/1-queue/kep.yaml", "date: 2023-03-14")
    assert "imported 0 entries, 1 given an earlier date" in solo.cli("migrate", "--from", "docs/adr").stdout


def test_a_settled_word_is_remembered_until_it_is_settled_again(solo):
    migrate(solo, {"0001-queue.md": record("Queue", "Simmering")})
    settled = migrate(solo, statuses={"simmering": "accepted"})
    assert standing(solo) == ids(settled) and migrate(solo).added == 0
    migrate(solo, statuses={"Simmering": "rejected"})
    assert standing(solo) == set() and migrate(solo).added == 0
    migrate(solo, statuses={"simmering": "accepted"})
    assert standing(solo) == ids(settled)
    with pytest.raises(InvalidInput, match="does not give a word its status"):
        migrate(solo, statuses={"simmering": "maybe"})


def test_a_status_beside_the_record_can_retire_it_and_bring_it_back(solo):
    solo.write("docs/adr/1-queue/README.md", "# Queue\n\n## Summary\n\nJobs get lost.\n")
    for status in ("implemented", "withdrawn", "implemented", "withdrawn"):
        result = migrate(solo, {"1-queue/kep.yaml": f"status: {status}\n"})
        assert standing(solo) == (ids(result) if status == "implemented" else set())
        assert migrate(solo).added == 0


def test_a_log_that_was_one_entry_is_replaced_and_then_follows_its_edits(solo):
    text = "# Decisions\n\n## Queue\n\nJobs get lost.\n\n## Cache\n\nPages are slow."
    old = adr.record_entry("decision", "Decisions", text, datetime.now(UTC), "docs/DECISIONS.md", linked=True)
    solo.write("old.md", b"".join(render([old])).decode())
    solo.sdk.import_view(solo.path / "old.md")
    solo.cli("pin", old.id)
    first = migrate(solo, {"DECISIONS.md": text}, "docs")
    assert [one.entry.id for one in solo.sdk.history() if one.pinned and not one.superseded] == [
        first.records[0].id
    ]
    second = migrate(solo, {"DECISIONS.md": text.replace("slow", "too slow")}, "docs")
    assert [one.change for one in second.records] == ["unchanged", "changed"]
    assert ids(second) <= standing(solo) and not standing(solo) & {old.id, first.records[1].id}


def test_undated_decisions_date_from_their_commits_across_a_move(solo):
    text = "# Decisions\n"
    for year, title in ((2020, "Queue"), (2021, "Cache")):
        text += f"\n## {title}\n\nIt is simple.\n"
        solo.write("DECISIONS.md", text)
        solo.git("add", "-A")
        solo.git("commit", "-m", title, "--date", f"{year}-05-06T12:00:00Z")
    solo.git("mv", "DECISIONS.md", "decision-log.md")
    solo.git("commit", "-m", "Move")
    result = solo.sdk.import_records(solo.path / "decision-log.md")
    assert [one.date for one in result.records] == ["2020-05-06", "2021-05-06"]


def test_an_earlier_date_mends_an_entry_in_place(solo):
    first = migrate(solo, {"1-queue/README.md": "# Queue", "1-queue/kep.yaml": "date: 2024-01-01"})
    migrate(solo, {"1-queue/kep.yaml": "date: 2020-01-01"})
    assert [(one.entry.id, one.entry.ts.year) for one in solo.sdk.history()] == [(*ids(first), 2020)]


def test_an_import_counts_the_decisions_that_name_code(solo):
    solo.commit("Code", {"src/queue.py": "pass"})
    assert migrate(solo, {"0001-queue.md": record("Queue", why="See `src/queue.py`.")}).linkable == 1


def test_a_redacted_text_stays_out_when_it_is_read_another_way(solo):
    first = migrate(solo, {"0001-queue.md": record("Queue", "Simmering")})
    solo.sdk.redact(first.records[0].id, "It names a client.")
    again = migrate(solo, statuses={"simmering": "accepted"})
    assert again.added == 0 and "is redacted" in again.doubts[0]
