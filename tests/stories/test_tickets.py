"""The ticket itself: writing it, changing it, guarding it, pruning it, and losing it."""

import json
import re
import shutil

import pytest

from tests.stories.team import (
    OUTBOX,
    REDIS,
    blocked,
    held,
    pulled,
    send,
    tickets,
    visit,
    waiting_refs,
    work,
)
from tests.world import run


def follow_hint(clone, said):
    run(["sh", "-c", re.search(r"(?m)^hint: (git .* && git commit)", said)[1] + " -qm Ticket"], clone.path)


def test_log_writes_a_ticket_says_to_commit_it_and_stages_nothing(ana):
    ana.git("switch", "-qc", "topic")
    done = ana.cli("log", "--kind", "decision", "--summary", "Queue in Postgrès!", "--body", "Why.", "--json")
    [ticket] = tickets(ana)
    assert re.fullmatch(r"entry-queue-in-postgres-[0-9a-f]+\.json", ticket.name)
    assert json.loads(ticket.read_text())["id"] == json.loads(done.stdout)["id"]
    assert ticket.name in done.stderr and ana.git("status", "--porcelain") == f"?? {OUTBOX}/"


def test_the_guards_hint_puts_the_reason_on_the_branch_that_was_pushed(ana):
    ana.git("switch", "-qc", "topic")
    ana.commit("No reason", {"new.py": "1"})
    ana.git("switch", "-q", "main")
    run(["sh", "-c", re.search(r"hint: (git switch .*)", blocked(ana, "topic"))[1]], ana.path)
    assert ana.sdk.history(kind="decision")[0].pending == "topic"
    follow_hint(ana, blocked(ana, "topic"))
    ana.git("push", "-q", "origin", "topic")


def test_doctor_names_a_missing_ticket_and_rebuild_writes_this_branchs_again(ana):
    work(ana, "other", "Elsewhere", push=False)
    ana.git("switch", "-qc", "topic", "main")
    ana.decide("Postgres")
    [ticket] = tickets(ana)
    ana.git("clean", "-fdq")
    assert ana.decisions() == [REDIS, "Postgres"] and ticket.name in ana.cli("doctor", status=1).stdout
    ana.sdk.rebuild()
    assert tickets(ana) == [ticket] and ana.cli("doctor").returncode == 0


@pytest.mark.parametrize("agent", ["human", "codex"])
@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_formatter_changes_nothing(hub, ana, ben, merge, agent, sort_keys):
    work(ana, "topic", "Café", replaces=hub.standing, agent=agent, push=False)
    for path in tickets(ana):
        text = json.dumps(json.loads(path.read_text()), indent="\t", sort_keys=sort_keys)
        path.write_bytes(text.replace("\n", "\r\n").encode())
    send(ana)
    merge("topic")
    assert pulled(ben) == pulled(ana) == ["Café"] and waiting_refs(ana) == []
    trees = "log", "--no-walk", "--format=%T", "--glob=refs/lifeline/*"
    assert sorted(ana.git(*trees).split()) == sorted(ben.git(*trees).split())
    ana.sdk.push()
    assert ana.sdk.rebuild().pruned and tickets(ana) == []


def test_an_edited_ticket_is_blocked_and_would_count_for_nobody(ana, ben, merge):
    work(ana, "topic", "Postgres", push=False)
    [ticket] = tickets(ana)
    ana.commit("Edit", {ticket: ticket.read_text().replace('"Postgres"', '"Kafka"')})
    ana.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/edited")
    merge("edited")
    assert pulled(ben) == [REDIS] and "does not match its content" in ben.notices
    follow_hint(ana, blocked(ana))
    ana.git("push", "-q", "origin", "HEAD")
    assert '"Postgres"' in ana.git("show", f"origin/topic:{ticket.relative_to(ana.path)}")


@pytest.mark.parametrize("text", ["", "[]", '{"id": 1}', '{"id": "\\ud800"}', "\ufeff{", "null"])
def test_a_file_that_is_no_ticket_stops_nothing(ana, ben, merge, text):
    work(ana, "topic", "Postgres")
    ana.commit("Junk", {f"{OUTBOX}/ledger/{kind}-junk.json": text for kind in ("entry", "record")})
    ana.git("push", "-q", "origin", "HEAD")
    merge("topic")
    assert pulled(ben) == [REDIS, "Postgres"] and "is left out" in ben.notices


# A change is a new entry


def change(clone, id_, how, summary):
    return clone.sdk.amend(id_, summary=summary).id if how == "amend" else clone.decide(summary, replaces=id_)


@pytest.mark.parametrize("how", ["amend", "replace"])
def test_a_change_takes_its_tickets_place(hub, ana, ben, merge, how):
    first = work(ana, "topic", "Postgers", replaces=hub.standing, paths=["queue.py"])
    last = change(ana, change(ana, first, how, "Postgre"), how, "Postgres")
    assert len(tickets(ana)) == 2 and ana.decisions() == ["Postgres"]
    assert "is withdrawn" in blocked(ana)
    send(ana)
    merge("topic")
    assert pulled(ben) == pulled(ana) == ["Postgres"] and first not in ben.ids()
    assert ben.sdk.show(hub.standing).replaced_by == [last] and ben.sdk.verify().ok
    assert last[:8] in ben.sdk.context(paths=["queue.py"]).text and "pending on" not in ana.sdk.context().text


def test_a_retraction_withdraws_the_ticket_and_can_be_retracted(hub, ana):
    new = work(ana, "topic", "Postgres", replaces=hub.standing)
    before = tickets(ana)
    retraction = ana.sdk.retract(new, "No.").id
    assert tickets(ana) == [] and ana.decisions() == [REDIS]
    send(ana)
    ana.sdk.retract(retraction, "Yes.")
    assert {*before} <= {*tickets(ana)} and ana.decisions() == ["Postgres"]


@pytest.mark.parametrize("how", ["amend", "replace"])
def test_an_entry_that_another_names_keeps_its_ticket(ana, ben, merge, how):
    first = work(ana, "topic", "Postgers")
    ana.sdk.log("note", "Measured", parents=[first])
    change(ana, first, how, "Postgres")
    send(ana)
    merge("topic")
    assert pulled(ben) == [REDIS, "Postgres"] and ben.sdk.verify().ok


@pytest.mark.parametrize("how", ["amend", "replace"])
@pytest.mark.parametrize("order", [("lower", "upper"), ("upper", "lower")])
def test_a_withdrawn_ticket_that_a_stacked_branch_brings_stays_superseded(hub, ana, ben, merge, how, order):
    first = work(ana, "lower", "Postgers", replaces=hub.standing)
    work(ana, "upper", "Upper")
    ana.git("switch", "-q", "lower")
    change(ana, change(ana, first, how, "Postgre"), how, "Postgres")
    send(ana)
    for branch in order:
        merge(branch)
    if how == "amend":  # It names its earlier versions, so nobody has to wait for its writer.
        assert sorted(pulled(ben)) == ["Postgres", "Upper"]
    assert sorted(pulled(ana)) == ["Postgres", "Upper"]
    ana.sdk.push()
    assert sorted(pulled(ben)) == ["Postgres", "Upper"] and ben.sdk.verify().ok
    assert "contested" not in ben.sdk.context().text


def test_a_change_from_another_branch_waits_for_the_entrys_own(ana, ben, merge):
    first = work(ana, "topic", "Postgers", push=False)
    pulled(ana)
    assert "waits for the branch topic" in ana.cli("amend", first, "--summary", "Postgres").stderr
    assert tickets(ana) == [] and ana.decisions() == [REDIS]
    follow_hint(ana, blocked(ana, "topic"))
    ana.git("push", "-q", "origin", "topic")
    merge("topic")
    assert pulled(ben) == [REDIS, "Postgres"]


# The guard


@pytest.mark.parametrize("obstacle", [None, "ignored", "sparse", "cleaned"])
def test_the_guard_prints_the_command_that_commits_a_forgotten_ticket(hub, ana, ben, merge, obstacle):
    ana.git("switch", "-qc", "topic")
    ana.commit("Work", {"src/a.py": "1\n", ".gitignore": "*.json\n" if obstacle == "ignored" else ""})
    if obstacle == "sparse":
        ana.git("sparse-checkout", "set", "src")
    ana.decide("Postgres", replaces=hub.standing)
    if obstacle == "cleaned":
        ana.git("clean", "-fdq")
    follow_hint(ana, blocked(ana))
    ana.git("push", "-q", "origin", "HEAD")
    assert all(step.ok for step in ana.sdk.doctor() if step.name == "tickets")
    merge("topic")
    assert pulled(ben) == ["Postgres"]


def test_a_ticket_is_asked_for_when_the_push_has_nothing_new(ana):
    ana.git("switch", "-qc", "topic")
    send(ana, {"a.py": "1\n"})
    ana.decide("Written after the push")
    follow_hint(ana, blocked(ana))
    ana.git("push", "-q", "origin", "HEAD")


def test_the_command_that_a_change_prints_works_before_the_first_commit(ana):
    ana.git("switch", "-qc", "topic")
    said = ana.cli("amend", ana.decide("Postgers"), "--summary", "Postgres").stderr
    run(["sh", "-c", said.partition("Commit it: ")[2]], ana.path)
    assert re.fullmatch(r"A  \S+entry-postgres-\S+", ana.git("status", "--porcelain"))


def test_a_ticket_outside_a_sparse_checkout_is_not_missing_and_can_be_withdrawn(ana):
    first = work(ana, "topic", "Postgers")
    ana.git("sparse-checkout", "set", "src")
    assert tickets(ana) == [] and [step.ok for step in ana.sdk.doctor() if step.name == "tickets"] == [True]
    ana.sdk.amend(first, summary="Postgres")
    follow_hint(ana, blocked(ana))
    ana.git("push", "-q", "origin", "HEAD")


def test_the_guards_command_works_from_a_subfolder(ana):
    ana.git("switch", "-qc", "topic")
    ana.commit("Work", {"src/a.py": "1\n"})
    ana.decide("Postgres")
    inside = type(ana)(ana.path / "src")
    follow_hint(inside, blocked(inside))
    ana.git("push", "-q", "origin", "HEAD")


@pytest.mark.parametrize("then", [["switch", "-qc", "topic"], ["status"]])
def test_a_ticket_from_a_detached_head_must_be_committed_too(ana, then):
    ana.git("switch", "-q", "--detach")
    ana.commit("Work\n\nLifeline: routine", {"a.py": "1\n"})
    ana.decide("Postgres")
    ana.git(*then)
    follow_hint(ana, blocked(ana, "HEAD:refs/heads/topic"))
    ana.git("push", "-q", "origin", "HEAD:refs/heads/topic")


@pytest.mark.parametrize("fate", ["kept", "deleted"])
@pytest.mark.parametrize("route", ["as it is", "rebased", "stacked", "stashed", "by its id"])
def test_a_ticket_that_followed_a_switch_is_blocked_whatever_the_mode(hub, ana, fate, route):
    ana.git("config", "lifeline.guard", "off")
    ana.git("switch", "-qc", "embargo")
    ana.decide("Signature")
    if route == "stashed":
        ana.git("stash", "-qu")
        ana.git("stash", "apply", "-q")
    ana.git("switch", "-qc", "topic", "main")
    if fate == "deleted":
        ana.git("branch", "-qD", "embargo")
    tip = ana.commit("Work", {"a.py": "1\n"})
    if route == "rebased":
        ana.git("rebase", "-qf", "--signoff", "main")
    if route in ("stacked", "by its id"):
        ana.git("switch", "-qc", "upper")
        ana.commit("More", {"b.py": "1\n"})
    said = blocked(ana, f"{tip if route == 'by its id' else 'HEAD'}:refs/heads/topic")
    assert "written on embargo" in said and held(hub, "Signature") == []


def test_a_stray_ticket_is_taken_out_of_every_commit_or_adopted(hub, ana, ben, merge):
    ana.git("switch", "-qc", "first")
    ana.decide("Postgres")
    ana.git("switch", "-qc", "topic")
    ana.commit("Work\n\nLifeline: routine", {"a.py": "1\n"})
    ana.git("rm", "-qr", OUTBOX)
    ana.commit("Take it out")
    assert "written on first" in blocked(ana)
    ana.git("reset", "-q", "--hard", "HEAD~")
    run(["sh", "-c", re.search("`(git config .*)`", blocked(ana))[1]], ana.path)
    ana.git("push", "-q", "origin", "HEAD")
    merge("topic")
    assert pulled(ben) == [REDIS, "Postgres"]


@pytest.mark.parametrize("fate", ["kept", "deleted"])
@pytest.mark.parametrize("route", [["merge"], ["merge", "--squash"], ["cherry-pick"]])
def test_a_ticket_that_was_committed_on_its_branch_may_go_anywhere(ana, ben, fate, route):
    work(ana, "topic", "Postgres", push=False)
    ana.git("switch", "-q", "main")
    ana.git(*route, "main..topic" if route == ["cherry-pick"] else "topic")
    ana.commit("Merge")
    if fate == "deleted":
        ana.git("branch", "-qD", "topic")
    ana.git("push", "-q")
    assert pulled(ben) == [REDIS, "Postgres"]
    ana.commit("Unexplained", {"b.py": "1\n"})
    assert "no reason" in blocked(ana)


@pytest.mark.parametrize("reason", ["retraction", "detached"])
def test_other_ways_to_give_a_branch_its_reason_first(hub, ana, ben, merge, reason):
    if reason == "retraction":
        ana.git("switch", "-qc", "topic")
        ana.sdk.retract(hub.standing, "We have no queue any more.")
    else:
        ana.git("switch", "-q", "--detach")
        ana.decide("No queue", replaces=hub.standing)
        ana.git("switch", "-qc", "topic")
    ana.commit("Change", {"queue.py": "none\n"})
    ana.git("push", "-q", "origin", "topic")
    merge("topic")
    assert REDIS not in pulled(ben)


# Pruning


@pytest.mark.parametrize("agent", ["human", "codex"])
def test_a_ticket_is_pruned_only_once_the_remote_has_its_landing(world, hub, ana, ben, merge, agent):
    work(ana, "topic", "Postgres", replaces=hub.standing, agent=agent)
    ana.sdk.push()
    assert ana.sdk.rebuild().pruned == 0
    merge("topic")
    assert pulled(ben) == ["Postgres"] and ben.sdk.rebuild().pruned == 0
    ben.sdk.push()
    assert ben.sdk.rebuild().pruned and tickets(ben) == []
    ben.git("add", "-u")
    ben.git("commit", "-qm", "Prune")
    ben.git("push", "-q")
    ana.git("restore", ".")
    assert pulled(ana) == world.clone(hub, "late").decisions() == ["Postgres"] and waiting_refs(ana) == []


# Losing the waiting ref


@pytest.mark.parametrize("damage", ["deleted", "rewound", "emptied", "its file and the cache"])
def test_rebuild_restores_a_waiting_ref(ana, damage):
    ana.git("switch", "-qc", "topic")
    ana.decide("One")
    ana.decide("Two")
    ana.git("clean", "-fdq")
    [ref] = waiting_refs(ana)
    if damage == "deleted":
        ana.git("update-ref", "-d", ref)
    elif damage == "rewound":
        ana.git("update-ref", ref, f"{ref}~")
    elif damage == "emptied":
        ana.write(f".git/{ref}", "")
    else:
        (ana.path / ".git" / ref).unlink()
        shutil.rmtree(ana.cache)
    assert "rebuild" in ana.cli("context", status=1).stderr
    assert ana.sdk.rebuild().restored == [ref] and len(tickets(ana)) == 2
    assert ana.decisions() == [REDIS, "One", "Two"] and pulled(ana) == [REDIS] and ana.sdk.verify().ok


def test_a_waiting_ref_that_lost_its_objects_is_repaired_and_still_waits(hub, ana):
    work(ana, "topic", "Postgres", push=False)
    [ref] = waiting_refs(ana)
    tip = ana.git("rev-parse", ref)
    (ana.path / ".git/objects" / tip[:2] / tip[2:]).unlink()
    ana.decide("Next")
    ana.sdk.sync()
    assert ana.decisions() == [REDIS, "Postgres", "Next"] and hub.decisions() == [REDIS]
    ana.git("fsck", "--no-dangling")


def test_a_new_cache_gives_the_same_answers(hub, ana, ben, merge):
    change(ana, work(ana, "merged", "Postgers"), "amend", "Postgres")
    send(ana)
    merge("merged")
    pulled(ana)
    work(ben, "theirs", "Theirs")
    visit(ana, "theirs")
    work(ana, "topic", "Kafka", replaces=hub.standing)
    before = ana.sdk.history(), ana.sdk.context().text
    shutil.rmtree(ana.cache)
    assert (ana.sdk.history(), ana.sdk.context().text) == before and ana.notices.messages == []


def test_a_line_whose_every_entry_waits_has_not_lost_its_refs(laptop):
    work(laptop, "topic", "Postgres", push=False)
    assert laptop.cli("verify").stderr == "" and "lost" not in laptop.cli("doctor").stderr


# Redaction

SECRET = "The door code is 4711."


def redact(clone, id_, *more):
    return clone.cli("redact", id_, "--why", "It has a door code", "--yes", *more)


@pytest.mark.parametrize("what", ["decision", "proposal", "checkpoint"])
def test_a_waiting_entry_is_purged_and_its_tombstone_gives_nothing_away(hub, ana, what):
    kept = work(ana, "embargo", "Signature", push=False)
    ana.sdk.checkpoint(goal=["Close the hole"])
    if what == "checkpoint":
        id_ = ana.sdk.checkpoint(next=[SECRET]).id
    else:
        options = {"replaces": hub.standing, "paths": ["Signature.py"], "propose": what == "proposal"}
        id_ = ana.decide("Postgres", SECRET, **options)
    redact(ana, id_)
    ana.cli("redact", "--purge", "--yes")
    assert held(ana, SECRET) == [] and not any(SECRET in path.read_text() for path in tickets(ana))
    assert held(hub, SECRET, "embargo", "Signature", "Close the hole") == []
    assert kept in ana.ids() and ana.sdk.verify().ok and ana.sdk.review() == []
    assert pulled(ana) == [REDIS]

    ana.git("switch", "-q", "embargo")
    ana.sdk.checkpoint(next=["Push"])
    send(ana)
    assert hub.sdk.verify().ok and ana.sdk.sync()[0].unsent == 0


def test_a_redaction_reaches_a_ticket_that_was_pushed(hub, ana, ben, merge):
    ana.git("switch", "-qc", "topic")
    id_ = ana.decide("Postgres", SECRET)
    send(ana)
    visit(ben, "topic")
    assert "Postgres" in ben.decisions()
    assert "In the remote's branches" in redact(ana, id_).stdout
    ben.git("fetch", "-q")
    assert ben.decisions() == [REDIS]
    merge("topic")
    assert pulled(ben) == [REDIS] and SECRET not in ben.cli("show", id_).stdout and ben.sdk.verify().ok


def test_a_commit_with_a_redacted_ticket_is_not_pushed(hub, ana):
    ana.git("switch", "-qc", "topic")
    id_ = ana.decide("Postgres", SECRET)
    ana.commit("Work")
    assert "In your branches" in redact(ana, id_).stdout
    assert "which is redacted" in blocked(ana) and held(hub, SECRET) == []


def test_a_clean_version_waits_in_its_place_and_replaces_what_it_did(hub, ana, ben, merge):
    ana.git("switch", "-qc", "topic")
    id_ = ana.decide("Postgres at 4711", SECRET, replaces=hub.standing)
    ana.sdk.pin(id_)
    redact(ana, id_, "--summary", "Postgres", "--body", "It is simpler.")
    assert ana.decisions() == ["Postgres"] and held(hub, "Postgres") == []
    send(ana)
    assert pulled(ben) == [REDIS]
    merge("topic")
    assert pulled(ben) == pulled(ana) == ["Postgres"] and held(hub, "4711.", "at 4711") == []
    ana.git("push", "-q")
    pulled(ben)
    assert ben.sdk.history(kind="decision")[0].pinned and ben.sdk.verify().ok
