"""Records follow their folder."""

import random

import pytest

from git_lifeline.importing.records import following
from git_lifeline.model import adr, when
from tests.world import sync

FILE = "adr/0001-queue.md"


def record(title, text="It is the simplest thing that works."):
    return f"# {title}\n\nStatus: Accepted\n\n## Decision\n\n{text}\n"


def share(clone, files=None):
    clone.commit("Share\n\nLifeline: routine", files)
    clone.git("push", "-q")


@pytest.fixture
def team(laptop, desktop):
    laptop.commit("Record\n\nLifeline: routine", {FILE: record("Redis")})
    assert "added adr to lifeline.records" in laptop.cli("migrate", "--from", "adr").stderr
    share(laptop)
    desktop.git("clean", "-fdq")
    desktop.git("pull", "-q")


def test_edits_additions_and_reverts_count_in_a_clone_that_only_fetches(laptop, desktop, team):
    for files, expected in [
        ({FILE: record("Postgres")}, ["Postgres"]),
        ({"adr/0002-cents.md": record("Cents")}, ["Cents", "Postgres"]),
        ({FILE: record("Redis")}, ["Cents", "Redis"]),
    ]:
        share(laptop, files)
        desktop.git("fetch", "-q")
        assert sorted(desktop.decisions()) == sorted(laptop.decisions()) == expected
    assert desktop.git("status", "--porcelain") == ""


def test_a_clone_that_is_behind_flips_nothing(laptop, desktop, team):
    share(laptop, {FILE: record("Postgres")})
    assert laptop.decisions() == ["Postgres"]
    laptop.sdk.push()
    desktop.git("fetch", "-q", "--refmap=", "origin", "+refs/lifeline/*:refs/lifeline-remotes/origin/*")
    assert desktop.decisions() == ["Postgres"]
    assert [one.change for one in desktop.sdk.import_records(desktop.path / "adr").records] == ["behind"]
    assert desktop.decisions() == ["Postgres"]


@pytest.mark.parametrize("last", ["Kafka", "Redis"])
def test_of_two_clones_that_imported_apart_the_later_commit_wins(laptop, desktop, team, last):
    share(laptop, {FILE: record("Postgres")})
    desktop.git("pull", "-q")
    assert desktop.decisions() == ["Postgres"]
    laptop.git("config", "lifeline.autoPush", "false")
    laptop.commit("Again", {FILE: record(last)})
    laptop.git("push", "-q", "--no-verify")
    for clone in (laptop, desktop, laptop, desktop):
        clone.decisions()
        clone.sdk.sync()
    assert laptop.decisions() == desktop.decisions() == [last]


def test_a_branch_imports_the_default_branchs_version(laptop, team):
    laptop.git("switch", "-qc", "topic")
    laptop.commit("Change", {FILE: record("Postgres")})
    assert "as the default branch has it" in laptop.cli("migrate", "--from", "adr").stderr
    assert laptop.decisions() == ["Redis"]
    [change] = laptop.sdk.why_range("main...topic").changes
    assert (change.state.entry.summary, change.supersedes[0].entry.summary) == ("Postgres", "Redis")


def test_a_branch_cannot_choose_what_is_followed(laptop):
    share(laptop, {FILE: record("Redis")})
    laptop.git("switch", "-qc", "topic")
    laptop.commit("Follow", {".lifeline/config": "[lifeline]\nrecords = adr\n"})
    assert laptop.decisions() == []
    assert [one.state.entry.summary for one in laptop.sdk.why_range("main...topic").changes] == ["Redis"]


def test_an_older_reader_leaves_a_newer_ones_reading_alone(laptop, desktop, team, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(following, "READER", following.READER + 1)
        newer.setattr("git_lifeline.importing.records.importer.adr.record_entry", retitled())
        laptop.sdk.import_records(laptop.path / "adr")
        share(laptop)
    share(laptop, {"adr/0002-cents.md": record("Cents")})
    desktop.git("pull", "-q")
    assert sorted(desktop.decisions()) == ["Cents", "REDIS"]


def retitled():
    from git_lifeline.model.adr import record_entry

    return lambda kind, title, *rest, **more: record_entry(kind, title.upper(), *rest, **more)


def test_what_was_overruled_redacted_or_has_a_credential_stays_out(laptop, team):
    share(laptop, {"adr/0002-cents.md": record("Cents"), "adr/0003-tax.md": record("Tax")})
    ids = {state.entry.summary: state.entry.id for state in laptop.sdk.history()}
    laptop.sdk.retract(ids["Redis"], "We have no jobs.")
    laptop.sdk.redact(ids["Cents"], "It names a customer.")
    leak = record("Tax", "Connect to postgres://shop:Zr4kq9Xw2p@db/shop first.")
    share(laptop, {FILE: record("Redis 2"), "adr/0002-cents.md": record("Cents 2"), "adr/0003-tax.md": leak})
    assert laptop.decisions() == ["Tax"] and "0003-tax.md" in laptop.notices
    assert "Zr4kq9Xw2p" not in str(laptop.sdk.history())


def test_one_file_is_followed_and_a_local_ledger_touches_no_tracked_file(world, origin, laptop):
    laptop.commit("Log", {"DECISIONS.md": "# Decisions\n\n## D-1: Use cents\n\nFloats lose money.\n"})
    laptop.git("rm", "-qf", "--ignore-unmatch", "LIFELINE.md")
    laptop.commit()
    laptop.git("push", "-q", "--no-verify")
    mine = world.clone(origin, "mine", init=False)
    mine.sdk.init(local=True)
    mine.cli("migrate", "--from", "DECISIONS.md")
    text = (laptop.path / "DECISIONS.md").read_text() + "\n## D-2: Round once\n\nSums drift.\n"
    laptop.commit("More", {"DECISIONS.md": text})
    laptop.git("push", "-q", "--no-verify")
    mine.git("pull", "-q")
    assert sorted(mine.decisions()) == ["Round once", "Use cents"] and mine.git("status", "--porcelain") == ""


def test_an_untracked_source_waits_for_its_branch(solo, tmp_path):
    (tmp_path / "0001-queue.md").write_text(record("Redis"))
    solo.git("switch", "-qc", "topic")
    solo.cli("migrate", "--from", tmp_path / "0001-queue.md")
    assert solo.decisions() == ["Redis"]
    solo.commit()
    solo.git("switch", "-q", "main")
    assert solo.decisions() == []
    solo.git("merge", "-q", "topic")
    assert solo.decisions() == ["Redis"] and solo.git("for-each-ref", "refs/lifeline-waiting") == ""


def test_a_file_that_turns_out_to_be_an_index_loses_its_entry(solo):
    solo.commit("Records", {FILE: record("Redis"), "adr/README.md": record("Cents")})
    solo.sdk.append(adr.record_entry("decision", "Cents", "Text.", when.now(), "adr/README.md", linked=True))
    solo.commit("Index", {"adr/README.md": "# Records\n\n- [Redis](0001-queue.md)\n"})
    solo.sdk.import_records(solo.path / "adr")
    assert solo.decisions() == ["Redis"]


def test_reverting_a_rename_with_an_edit_leaves_one_version(laptop, team):
    laptop.git("mv", FILE, "adr/0001-redis.md")
    share(laptop, {"adr/0001-redis.md": record("Redis") + "More.\n"})
    assert laptop.decisions() == ["Redis"]
    laptop.git("revert", "--no-edit", "HEAD")
    laptop.git("push", "-q", "--no-verify")
    assert laptop.decisions() == ["Redis"]


@pytest.mark.parametrize(
    ("files", "is_blocked"),
    [
        ({FILE: record("Redis").replace("Accepted", "Deprecated")}, True),
        ({"adr/0002-cents.md": record("Cents")}, True),
        ({"adr/0002-cents.md": record("Cents").replace("Accepted", "Proposed")}, False),
        ({".lifeline/config": "[lifeline]\n"}, True),
        ({".lifeline/config": "[lifeline]\nrecords = adr\ntrunks = topic\n"}, True),
        ({".lifeline/config": "[lifeline]\nrecords = adr\neditHook = inform\n"}, False),
    ],
)
def test_an_agent_cannot_push_a_record_into_force_or_out_of_it(laptop, team, files, is_blocked):
    agent = {"LIFELINE_AGENT": "codex"}
    laptop.commit("Decide\n\nLifeline: routine", files)
    assert ("it needs approval" in laptop.try_git("push", env=agent).stderr) == is_blocked
    assert bool(laptop.git("rev-list", "origin/main..")) == is_blocked
    laptop.git("push", "-q", "origin", "HEAD:refs/heads/topic", env=agent)
    laptop.git("push", "-q")


def only(clone):
    [state] = [one for one in clone.sdk.history(kind="decision") if not one.superseded]
    return state


@pytest.mark.parametrize("retired", ["Deprecated", "Superseded by [2](0002-cents.md)"])
def test_patterns_outlast_edits_and_a_rename_while_it_is_retired(laptop, team, retired):
    laptop.sdk.amend(id_ := only(laptop).entry.id, forbid="import pika")
    share(laptop, {"adr/0002-cents.md": record("Cents")})
    for text in "One.", "Two.":
        share(laptop, {FILE: record("Redis", text).replace("Accepted", retired)})
        assert laptop.decisions() == ["Cents"]
    laptop.git("mv", FILE, "adr/0001-redis.md")
    share(laptop)
    assert laptop.decisions() == ["Cents"]
    share(laptop, {"adr/0001-redis.md": record("Redis", "Two.")})
    [new] = map(laptop.sdk.show, laptop.sdk.show(id_).replaced_by)
    assert new.entry.summary == "Redis" and new.forbid and not new.contested_by


@pytest.mark.parametrize("is_heard", [False, True])
def test_a_retraction_holds_against_an_edit_until_it_is_undone(laptop, desktop, team, is_heard):
    retraction = desktop.sdk.retract(only(desktop).entry.id, "We changed our minds.").id
    if is_heard:
        sync(desktop, laptop)
    for text in "One.", "Two.":
        laptop.commit("Edit", {FILE: record("Redis", text)})
        laptop.git("push", "-q", "--no-verify")
        assert laptop.decisions() == ([] if is_heard else ["Redis"])
    sync(laptop, desktop)
    assert laptop.decisions() == desktop.decisions() == []
    laptop.sdk.retract(retraction, "We changed them back.")
    assert "Two." in only(laptop).entry.body


def test_a_record_that_was_mended_before_its_redaction_stays_and_is_still_followed(laptop, team):
    laptop.sdk.amend(old := only(laptop).entry.id, forbid="import pika")
    share(laptop, {FILE: record("Redis", "Mended.")})
    laptop.sdk.redact(old, "It names a customer.")
    assert "Mended." in only(laptop).entry.body and only(laptop).forbid
    share(laptop, {FILE: record("Redis").replace("Accepted", "Deprecated")})
    assert laptop.decisions() == []


def test_a_redacted_records_mended_file_is_named_and_takes_the_clean_versions_place(laptop, team):
    laptop.sdk.redact(only(laptop).entry.id, "It names a customer.", summary="Use Redis", body="It is quick.")
    share(laptop, {FILE: record("Redis", "Mended.")})
    assert f"{FILE} has changed, and is not imported" in laptop.cli("context").stderr
    assert "is imported anew" in laptop.cli("migrate", "--from", "adr").stderr
    assert laptop.decisions() == ["Redis"]


def test_a_promoted_record_keeps_its_patterns(laptop, team):
    laptop.sdk.amend(id_ := only(laptop).entry.id, forbid="import pika")
    share(laptop, {FILE: record("Redis", "It is quick.")})
    [copy] = laptop.sdk.promote("shared", ids=[id_])
    assert "It is quick." in laptop.sdk.on("shared").show(copy.id).entry.body
    assert laptop.sdk.on("shared").show(copy.id).forbid == only(laptop).forbid != ()


@pytest.mark.parametrize("seed", [0, 1, 6, 37])
def test_after_any_history_the_ledger_says_what_the_files_do(laptop, desktop, team, seed):
    chance, name, status, text = random.Random(seed), FILE, "Accepted", "It is quick."
    statuses = ["Accepted", "Accepted", "Deprecated", "Proposed", "Superseded by [2](0002-cents.md)"]
    laptop.sdk.amend(only(laptop).entry.id, forbid="import pika")
    share(laptop, {"adr/0002-cents.md": record("Cents")})
    sync(laptop, desktop)
    for _ in range(12):
        status, text = (
            chance.choice([status, *statuses]),
            chance.choice([text, "It is quick.", "It is known."]),
        )
        if chance.random() < 0.3:
            (laptop.path / name).unlink()
            name = f"adr/0001-{chance.choice(['queue', 'redis', 'jobs'])}.md"
        laptop.commit("Edit", {name: record("Redis", text).replace("Accepted", status)})
        laptop.git("push", "-q", "--no-verify")
        desktop.git("fetch", "-q")
        for clone in chance.sample([laptop, desktop], chance.randint(1, 2)):
            standing = [one for one in clone.sdk.history(kind="decision") if not one.superseded]
            found = {(adr.file_of(one.entry), bool(one.forbid), bool(one.contested_by)) for one in standing}
            assert found == {
                ("adr/0002-cents.md", False, False),
                *[(name, True, False)] * (status == "Accepted"),
            }
        if chance.random() < 0.4:
            sync(laptop, desktop)


@pytest.mark.parametrize("more", ["", "More.\n"])
def test_a_rename_does_not_bring_a_redacted_record_back(laptop, team, more):
    laptop.sdk.redact(only(laptop).entry.id, "It names a customer.")
    laptop.sdk.purge()
    laptop.git("mv", FILE, "adr/0001-redis.md")
    share(laptop, {"adr/0001-redis.md": record("Redis") + more})
    share(laptop, {"adr/0002-cents.md": record("Cents", "Floats round.")})
    assert laptop.decisions() == ["Cents"]
    laptop.cli("migrate", "--from", "adr")
    assert ("Redis" in laptop.decisions()) == bool(more)


def test_an_agent_is_not_blocked_for_a_record_that_it_only_pulled(laptop, desktop, team):
    share(desktop, {"adr/0002-cents.md": record("Cents"), FILE: record("Postgres")})
    laptop.git("pull", "-q")
    laptop.commit("Index\n\nLifeline: routine", {"adr/README.md": "# Index\n"})
    laptop.git("push", "-q", env={"LIFELINE_AGENT": "codex"})
