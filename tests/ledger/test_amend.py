"""`amend`."""

import pytest

from git_lifeline import InvalidInput
from tests.world import sync

RECORD = "# Use a queue\n\nStatus: Accepted\n\n## Decision\n\n{}\n"


@pytest.fixture
def shop(solo):
    solo.commit("Start", {"a.py": "", "b.py": "", "c.py": ""})
    return solo


def tickets(clone):
    return sorted(path.name.rpartition("-")[0] for path in clone.path.glob(".lifeline/outbox/*/*"))


def test_it_keeps_pins_links_and_place_and_is_no_change_of_mind(shop):
    old = shop.decide("Queue in Redis")
    typo = shop.decide("Queue in Postgers", "A job commits with its invoice.", replaces=old, paths=["a.py"])
    shop.sdk.link(typo, "b.py")
    shop.sdk.pin(typo)
    shop.decide("Round once")
    new = shop.json("amend", typo[:8], "--summary", "Queue in Postgres")["id"]
    assert shop.decisions() == ["Queue in Postgres", "Round once"]
    brief = shop.sdk.context().text
    assert "(pinned) Queue in Postgres" in brief and "replaces: Queue in Redis" in brief
    for command in (
        ["context"],
        ["history"],
        ["why", "b.py"],
        ["recall", "queue"],
        ["context", "--path", "b.py"],
    ):
        said = shop.cli(*command).stdout
        assert new[:8] in said and "Postgers" not in said, command
    assert "amended, now" in shop.cli("history", "--all").stdout and shop.sdk.verify().ok


def test_only_what_is_given_changes_and_an_earlier_id_still_works(shop):
    first = shop.decide("Use cents", "Floats lose money.", paths=["a.py", "b.py"], thread="prices")
    shop.sdk.amend(first, gist="Sums never drift.")
    last = shop.sdk.show(shop.sdk.amend(first, paths=["c.py"]).id)
    assert (last.entry.summary, last.entry.thread, last.gist) == ("Use cents", "prices", "Sums never drift.")
    assert [name for name in ("a.py", "b.py", "c.py") if shop.sdk.context(paths=name).text] == ["c.py"]
    assert shop.sdk.amend(first, paths=["c.py"]).status == "duplicate"
    assert (
        shop.sdk.show(shop.sdk.amend(first, body="Whole numbers add up.").id).gist == "Whole numbers add up."
    )
    shop.sdk.retract(first, "We sell for free now.")
    assert shop.decisions() == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "nothing to change"), ({"body": " "}, "needs its why"), ({"gist": "x" * 400}, "400 characters")],
)
def test_bad_input_stores_nothing(shop, options, cause):
    id_ = shop.decide("Use cents")
    with pytest.raises(InvalidInput, match=cause):
        shop.sdk.amend(id_, **options)
    assert shop.ids() == [id_]


def test_what_is_superseded_or_only_bookkeeping_is_refused(shop):
    old = shop.decide("Old")
    new = shop.decide("New", replaces=old)
    assert f"{new[:8]} has replaced it" in shop.cli("amend", old, "--summary", "x", status=1).stderr
    assert "bookkeeping" in shop.cli("amend", shop.sdk.pin(new).id, "--summary", "x", status=1).stderr


def test_the_policy_goes_by_the_kind_that_is_amended(shop):
    shop.sdk.create_policy("bot")
    bot, note, decision = (
        shop.sdk.acting_as("bot"),
        shop.sdk.log("note", "Tpyo", "Why.").id,
        shop.decide("Cnets"),
    )
    assert bot.amend(note, summary="Typo").status == "recorded"
    proposed = bot.amend(decision, summary="Cents")
    assert proposed.status == "proposed" and shop.decisions() == ["Cnets"]
    shop.sdk.approve(proposed.id)
    assert shop.decisions() == ["Cents"]


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_reviewer_edits_a_proposal(shop, branch):
    old = shop.decide("Queue in Redis")
    shop.git("switch", "-qC", branch)
    proposal = shop.sdk.acting_as("bot").log("decision", "Queue in Postgers", "One system.", replaces=old).id
    with pytest.raises(InvalidInput, match="only a person"):
        shop.sdk.acting_as("other").amend(proposal, summary="Mine")
    edited = shop.sdk.amend(proposal, summary="Queue in Postgres")
    assert [one.entry.id for one in shop.sdk.review()] == [edited.id]
    assert tickets(shop) == ([] if branch == "main" else ["record-queue-in-postgres"])
    shop.sdk.approve("all")
    assert shop.decisions() == ["Queue in Postgres"]
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", branch)
    assert shop.decisions() == ["Queue in Postgres"] and shop.sdk.verify().ok


def test_on_its_own_branch_it_takes_the_tickets_place(laptop, desktop, origin):
    laptop.git("switch", "-qc", "topic")
    typo = laptop.decide("Queue in Postgers")
    new = laptop.sdk.amend(typo, summary="Queue in Postgres").id
    assert tickets(laptop) == ["entry-queue-in-postgres"]
    laptop.commit()
    laptop.git("push", "-q", "origin", "topic:main")
    desktop.git("pull", "-q")
    assert desktop.decisions() == ["Queue in Postgres"] and desktop.sdk.verify().ok
    assert desktop.sdk.show(typo[:8]).entry.id == new


def test_an_amendment_of_a_landed_decision_waits_for_its_branch(shop):
    id_ = shop.decide("Cnets", paths=["a.py"])
    shop.sdk.pin(id_)
    shop.git("switch", "-qc", "topic")
    shop.sdk.amend(id_, summary="Cents", paths=["b.py"])
    shop.commit()
    shop.git("switch", "-q", "main")
    assert "(pinned) Cnets" in shop.sdk.context(paths="a.py").text and not shop.sdk.context(paths="b.py").text
    shop.git("merge", "-q", "topic")
    assert "(pinned) Cents" in shop.sdk.context(paths="b.py").text and not shop.sdk.context(paths="a.py").text


def test_a_records_gist_and_paths_follow_its_versions_and_not_its_replacement(shop):
    shop.commit("Record", {"adr/0001-queue.md": RECORD.format("We queue jobs, because they got lost.")})
    [record] = shop.sdk.import_records(shop.path / "adr").records
    assert "adr/0001-queue.md" in shop.cli("amend", record.id, "--summary", "x", status=1).stderr
    shop.sdk.amend(record.id, gist="No job may be lost.", paths=["a.py"])
    shop.commit("Reword", {"adr/0001-queue.md": RECORD.format("We queue every job, since some vanished.")})
    brief = shop.sdk.context(paths="a.py")
    [[latest]] = brief.shown.values()
    assert "No job may be lost." in brief.text and latest != record.id
    shop.decide("Call directly", "It is simpler.", replaces=latest)
    assert "It is simpler." in shop.sdk.context(paths="a.py").text


@pytest.mark.parametrize("on_branch", [False, True])
def test_an_amendment_does_not_undo_a_retraction_that_its_writer_had_not_seen(laptop, desktop, on_branch):
    old = laptop.decide("No Redis")
    sync(laptop, desktop)
    if on_branch:
        desktop.git("switch", "-qc", "topic")
    desktop.sdk.amend(desktop.sdk.amend(old, gist="It loses.").id, gist="It loses jobs.")
    retraction = laptop.sdk.retract(old, "Redis is fine now.").id
    if on_branch:
        desktop.commit()
        desktop.git("push", "-q", "--no-verify", "origin", "topic:main")
        laptop.git("fetch", "-q")
    sync(laptop, desktop)
    assert laptop.decisions() == desktop.decisions() == [] and {*laptop.ids()} <= {*desktop.ids()}
    laptop.sdk.retract(retraction, "It was not fine.")
    assert laptop.decisions() == ["No Redis"]


def test_an_earlier_id_promotes_the_latest_version(solo):
    draft = solo.sdk.on("draft")
    old = draft.log("decision", "Leave the supplier", "Their founder is being sued.").id
    draft.amend(old, body="Their prices rose.")
    [copy] = draft.promote("ledger", ids=[old])
    assert "Their prices rose." in solo.sdk.show(copy.id).entry.body
