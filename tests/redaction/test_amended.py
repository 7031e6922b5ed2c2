"""`amend` copies an entry's words into its next version, so a redaction has to take both."""

import pytest

from tests.traces import SECRET, is_shown, traces
from tests.world import sync

WHY = f"The customer {SECRET} complained of locks."
CLEAN = {"summary": "Read from the replica", "body": "A customer complained of locks."}


def versions(clone):
    first = clone.decide("Use the replica", WHY)
    second = clone.sdk.amend(first, forbid="primaryDb").id
    return first, second, clone.sdk.amend(second, body=f"{WHY} Twice.").id


@pytest.mark.parametrize("named", range(3))
def test_every_version_goes_whichever_is_named(solo, named):
    solo.sdk.redact(versions(solo)[named], "It names a customer.")
    assert not is_shown(solo) and solo.decisions() == []
    assert solo.sdk.purge().ok and traces(solo) == [] and solo.sdk.verify().ok


@pytest.mark.parametrize("named", range(3))
def test_a_clean_version_takes_the_latest_ones_place_once(solo, named):
    ids = versions(solo)
    solo.sdk.pin(ids[-1])
    clean = solo.sdk.redact(ids[named], "It names a customer.", **CLEAN).clean
    assert not is_shown(solo) and solo.decisions() == [CLEAN["summary"]] and solo.sdk.show(clean.id).pinned
    again = solo.sdk.redact(ids[named], "It names a customer.", **CLEAN).clean
    assert (again.status, again.id) == ("duplicate", clean.id)


def test_sparing_keeps_the_version_that_was_amended_to_be_clean(solo):
    first = solo.decide("Use the replica", WHY)
    copy = solo.sdk.amend(first, paths=["db"]).id
    clean = solo.sdk.amend(copy, body=CLEAN["body"]).id
    solo.sdk.redact(first, "It names a customer.", spare_echoes=True)
    assert not is_shown(solo) and not solo.sdk.show(clean).superseded


def test_a_summary_goes_from_the_correction_that_amended_it(solo):
    first = solo.decide(f"Refund {SECRET}")
    solo.sdk.amend(first, summary="Refund the customer")
    solo.sdk.redact(first, "It names a customer.")
    assert not is_shown(solo)


@pytest.mark.parametrize("agent", ["human", "codex"])
@pytest.mark.parametrize("change", [{"summary": "Read elsewhere"}, {"body": f"{WHY} Twice."}])
def test_an_amendment_that_arrives_later_goes_too(laptop, desktop, agent, change):
    first = laptop.decide("Use the replica", WHY)
    sync(laptop, desktop)
    desktop.sdk.acting_as(agent).amend(first, **change)
    laptop.sdk.redact(first, "It names a customer.")
    sync(desktop, laptop)
    assert not is_shown(laptop) and not is_shown(desktop) and laptop.ids() == desktop.ids()


@pytest.mark.parametrize("named", range(2))
def test_an_amended_proposal(solo, named):
    agent = solo.sdk.acting_as("codex")
    ids = [first := agent.log("decision", "Use the replica", WHY).id, agent.amend(first, forbid="primary").id]
    solo.sdk.redact(ids[named], "It names a customer.", **CLEAN)
    assert not is_shown(solo) and len(solo.sdk.review()) == 1


def test_the_versions_can_be_restored_and_redacted_again(solo):
    ids = versions(solo)
    solo.sdk.redact(ids[0], "A mistake.")
    [restored] = {solo.sdk.restore(id_).id for id_ in ids}
    assert solo.decisions() == ["Use the replica"] and solo.sdk.show(restored).forbid
    solo.sdk.amend(restored, summary="Read elsewhere")
    solo.sdk.redact(restored, "No mistake.")
    assert solo.decisions() == []


def test_a_records_other_versions_are_named(solo):
    ids = []
    for status in "Proposed", "Accepted":
        solo.commit("Record", {"adr/0001-replica.md": f"# Use the replica\n\nStatus: {status}\n\n{WHY}\n"})
        ids += (record.id for record in solo.sdk.import_records(solo.path / "adr").records)
    said = solo.cli("redact", ids[1], "--why", "It names a customer.", "--yes").stderr
    assert f"other versions of it stay: {ids[0][:8]}" in said


def test_a_path_goes_from_the_note_that_dropped_it(solo):
    solo.commit("Code", {"db/a.py": "", "web/a.py": ""})
    first = solo.decide("Use the replica", paths=[f"{SECRET}/**", "db"])
    solo.sdk.amend(first, paths=["web"])
    clean = solo.sdk.redact(first, "It names a customer.", **CLEAN).clean
    assert solo.sdk.purge().ok and traces(solo) == []
    assert [clean.id[:8] in solo.cli("why", f"{path}/a.py").stdout for path in ("db", "web")] == [False, True]


def test_a_late_amendment_that_keeps_only_a_pattern_goes(laptop, desktop):
    first = laptop.decide("Use the replica", forbid=[SECRET])
    sync(laptop, desktop)
    desktop.sdk.amend(first, **CLEAN)
    laptop.sdk.redact(first, "It names a customer.")
    sync(desktop, laptop)
    assert laptop.decisions() == [] and laptop.sdk.purge().ok and traces(laptop) == []


@pytest.mark.parametrize("agent", ["human", "codex"])
@pytest.mark.parametrize("clean", [{}, CLEAN])
def test_an_amendment_that_is_not_shared_leaves_the_teams_decision(solo, agent, clean):
    solo.commit()
    first = solo.decide("Use the replica")
    solo.git("switch", "-qc", "topic")
    new = solo.sdk.acting_as(agent).amend(first, gist=f"{SECRET} asked for it.").id
    options = [part for name, value in clean.items() for part in (f"--{name}", value)]
    said = solo.cli("redact", new, "--why", "It names a customer.", "--yes", *options).stderr
    assert f"other versions of it stay: {first[:8]}" in said and not is_shown(solo)
    assert clean or solo.decisions() == ["Use the replica"]
    solo.git("switch", "-q", "main")
    assert solo.decisions() == ["Use the replica"]


def imported(clone, text):
    clone.commit("Record", {"adr/0001-replica.md": f"# Use the replica\n\nStatus: Accepted\n\n{text}\n"})
    return clone.sdk.import_records(clone.path / "adr").records[0].id


def test_a_record_keeps_its_patterns_when_an_old_version_goes_and_when_it_is_restored(solo):
    old = imported(solo, WHY)
    solo.sdk.amend(old, forbid="primary")
    solo.sdk.amend(old, forbid="primaryDb")
    new = imported(solo, CLEAN["body"])
    solo.sdk.redact(old, "It names a customer.")
    assert not is_shown(solo) and [one["pattern"] for one in solo.sdk.show(new).forbid] == ["primaryDb"]
    solo.sdk.redact(new, "A mistake.")
    restored = solo.sdk.restore(new).id
    assert solo.decisions() == ["Use the replica"]
    assert [one["pattern"] for one in solo.sdk.show(restored).forbid] == ["primaryDb"]


def test_it_is_restored_in_a_clone_that_never_had_the_amendment(laptop, desktop):
    first = laptop.decide("Use the replica", WHY)
    sync(laptop, desktop)
    desktop.sdk.amend(first, forbid="primaryDb")
    laptop.sdk.redact(first, "A mistake.")
    sync(desktop, laptop)
    laptop.sdk.restore(first)
    assert laptop.decisions() == ["Use the replica"]


def test_a_commit_whose_view_adds_a_redacted_entry_is_not_pushed(laptop):
    id_ = laptop.decide("Use the replica", WHY)
    laptop.sdk.rebuild()
    laptop.commit("Share\n\nLifeline: routine")
    laptop.sdk.redact(id_, "It names a customer.")
    laptop.sdk.purge()
    laptop.commit("Purge\n\nLifeline: routine")
    result = laptop.try_git("push")
    assert result.returncode and f"adds {id_[:8]}, which is redacted, to LIFELINE.md" in result.stderr
    laptop.git(*result.stderr.split("`")[1].split()[1:])
    laptop.commit("Share\n\nLifeline: routine")
    laptop.git("push", "-q")


def test_the_push_that_hears_of_a_redaction_is_stopped_too(laptop, desktop):
    id_ = laptop.decide("Use the replica", WHY)
    sync(laptop, desktop)
    desktop.decide("Use cents")
    desktop.commit("Share\n\nLifeline: routine")
    laptop.sdk.redact(id_, "It names a customer.")
    result = desktop.try_git("push")
    assert result.returncode and "which is redacted, to LIFELINE.md" in result.stderr


@pytest.mark.parametrize("spare", [False, True])
def test_a_redacted_amendment_replaces_nothing_though_its_ticket_is_merged(laptop, desktop, spare):
    first = laptop.decide("Use the replica")
    laptop.git("switch", "-qc", "topic")
    new = laptop.sdk.amend(first, body=WHY).id
    laptop.commit()
    laptop.sdk.redact(new, "It names a customer.", spare_echoes=spare)
    assert laptop.decisions() == ["Use the replica"]
    laptop.git("push", "-q", "--no-verify", "origin", "topic:main")
    sync(laptop, desktop)
    assert laptop.decisions() == desktop.decisions() == ["Use the replica"]
