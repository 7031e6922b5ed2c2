"""A secret gets into a team's ledger, and out of every clone."""

import os
import random
import shutil
import signal
from contextlib import suppress

import pytest

from git_lifeline import InvalidInput
from tests.traces import SECRET, in_files, in_objects, is_shown, traces
from tests.world import Clone, run, sync

WHY = "It has a password."
MAIN = "refs/lifeline/ledger/threads/main"
NO_FORCE = """#!/bin/sh
case $2 in *[!0]*) git merge-base --is-ancestor $2 $3 || { echo "forced pushes are off"; exit 1; } ;; esac
"""


def agree(*clones):
    first, *rest = (
        [(state.entry.id, state.superseded, state.pinned) for state in c.sdk.history()] for c in clones
    )
    return all(other == first for other in rest) and all(clone.sdk.verify().ok for clone in clones)


@pytest.fixture
def leak(laptop, desktop):
    laptop.decide("Before")
    id_ = laptop.decide(f"Log in with {SECRET}")
    laptop.decide("After")
    sync(laptop, desktop)
    return id_


def three_clones(world, ana, ben, cleo):
    """Ana redacts while Ben writes to the same thread, and Cleo is offline."""
    folder = world.path / "dropbox"
    folder.mkdir()
    for clone in (ana, ben, cleo):
        clone.sdk.sync_folder(folder)
    kept = [ana.decide("Before", thread="db")]
    leak = ana.decide(f"Log in with {SECRET}", thread="db")
    ana.sdk.pin(leak)
    sync(ana, ben, cleo)
    assert all(clone.sdk.recall(SECRET) for clone in (ana, ben, cleo))
    cleo.git("gc", "-q")
    for clone in (ben, cleo):
        clone.git("config", "lifeline.ledger.folder", "")

    kept.append(ben.decide("Pushed just before", thread="db"))
    ben.sdk.push()
    ana.cli("redact", leak[:8], "--why", WHY, "--yes")
    kept.append(ben.decide("Written just after", thread="db"))
    ben.sdk.push()
    kept.append(cleo.decide("Use the vault", replaces=leak))
    proposal = cleo.sdk.acting_as("codex").log("decision", "Proposed", "Why.", replaces=leak).id

    for clone in (ben, cleo):
        clone.git("config", "lifeline.ledger.folder", folder)
    sync(cleo, ben, ana)
    assert len([one for one in ben.notices.messages if "redacted" in one]) == 1
    for clone in (ana, ben, cleo):
        assert not is_shown(clone)
        assert "remains" not in clone.cli("redact", "--purge", "--yes").stdout
    sync(ana, ben, cleo)
    for clone in (ana, ben, cleo):
        assert traces(clone) == [] and {*kept} <= {*clone.ids()}
        assert [one.entry.id for one in clone.sdk.review()] == [proposal]
        clone.git("fsck", "--full")
    assert in_files(folder) == [] and agree(ana, ben, cleo)


def test_three_clones_a_remote_and_a_folder(world, origin):
    clones = [world.clone(origin, name) for name in ("ana", "ben", "cleo")]
    three_clones(world, *clones)
    origin.git("gc", "-q", "--prune=now")
    new = world.clone(origin, "new")
    assert traces(origin) == traces(new) == [] and agree(new, clones[0])
    assert new.git("rev-parse", "--glob=refs/lifeline/*") == origin.git("rev-parse", "--glob=refs/lifeline/*")


def test_the_same_on_gitea(world, gitea):
    gitea.api("founder", "POST", "user/repos", name="shop", auto_init=True, default_branch="main")
    three_clones(
        world, *(gitea.clone(world, "founder", "founder/shop", name) for name in ("ana", "ben", "cleo"))
    )
    Clone(world.path).git("clone", "-q", "--mirror", f"{gitea.url}/founder/shop.git", "mirror")
    mirror = Clone(world.path / "mirror")
    assert traces(mirror) == [] and in_objects(mirror, "Written just after")


def test_plain_git_carries_it_and_nothing_is_destroyed_before_a_purge(origin, laptop, desktop, leak):
    laptop.sdk.redact(leak, WHY, push=False)
    laptop.git("push", "-q", "origin", "main:other")
    assert not is_shown(origin)
    desktop.git("pull", "-q")
    assert f"laptop <laptop@example.org> redacted {leak[:8]}: {WHY}" in desktop.cli("context").stderr
    assert (
        desktop.cli("context").stderr == ""
        and not is_shown(desktop)
        and SECRET not in desktop.view.read_text()
    )
    shutil.rmtree(desktop.cache)
    desktop.git("reflog", "expire", "--expire=all", "--all")
    desktop.git("gc", "-q", "--prune=now")
    desktop.sdk.restore(leak)
    sync(desktop, laptop)
    assert laptop.decisions() == ["Before", f"Log in with {SECRET}", "After"]


def test_a_repository_that_is_pushed_to_keeps_the_text_in_its_quarantine(origin, laptop, leak):
    assert is_shown(origin)
    laptop.sdk.redact(leak, WHY)
    assert not is_shown(origin) and [one.entry.id for one in origin.sdk.quarantine()] == [leak]
    origin.sdk.purge()
    assert traces(origin) == []


@pytest.mark.parametrize("way", ["view", "merge", "outbox", "backup", "migrate"])
def test_the_text_does_not_come_back(world, origin, laptop, desktop, leak, way):
    old_view = shutil.copy(desktop.view, world.path / "old.md")
    blob = desktop.git("show", f"{MAIN}:entries/{leak[:2]}/{leak}.json") + "\n"
    backup = Clone(shutil.copytree(desktop.path, world.path / "backup"))
    host = world.clone(origin, "host", init=False)
    laptop.sdk.redact(leak, WHY)
    laptop.sdk.purge()
    if way == "backup":
        backup.decide("From the backup")
        backup.git("push", "-q", "origin", "main:other")
        assert not is_shown(backup)
    elif way == "migrate":
        assert laptop.sdk.import_view(old_view).added == 0
    elif way == "merge":
        desktop.git("switch", "-qc", "old")
        desktop.commit("The view, as it was")
        desktop.git("push", "-q", "--no-verify", "origin", "old")
        laptop.commit("The view")
        laptop.git("pull", "-q", "--no-edit", "origin", "old")
        assert SECRET not in laptop.view.read_text() and laptop.sdk.verify().ok
    else:
        files = {
            "view": {"LIFELINE.md": old_view.read_text()},
            "outbox": {".lifeline/outbox/ledger/entry-1.json": blob},
        }
        host.commit("Old files", files[way])
        host.git("push", "-q")
    sync(laptop)
    new = world.clone(origin, "new")
    assert not any(map(is_shown, (laptop, origin, new))) and agree(laptop, new)
    assert laptop.sdk.quarantine() == [] and len(laptop.decisions()) == 2 + (way == "backup")


def test_a_clone_on_release_1(world, origin, laptop, leak, released):
    folder = world.path / "dropbox"
    folder.mkdir()
    old = released(origin, "old")
    old.cli("sync", "--folder", folder)
    laptop.sdk.sync_folder(folder)
    laptop.sdk.redact(leak, WHY)
    laptop.sdk.purge()
    old.cli("pin", leak)
    old.cli("log", "--kind", "decision", "--summary", "Meanwhile", "--body", "Why.")
    old.cli("log", "--kind", "decision", "--summary", "Elsewhere", "--body", "Why.", "--thread", "other")
    assert "newer git-lifeline" in old.cli("sync", status=1).stderr
    assert not is_shown(origin) and "Elsewhere" in origin.decisions()
    sync(laptop)
    assert not is_shown(laptop)

    upgraded = Clone(old.path)
    upgraded.decide("Upgraded")
    sync(upgraded, laptop)
    for clone in (upgraded, laptop):
        clone.sdk.purge()
    origin.git("gc", "-q", "--prune=now")
    assert traces(upgraded) == traces(laptop) == traces(origin) == in_files(folder) == []
    assert origin.decisions() == ["Before", "After", "Meanwhile", "Elsewhere", "Upgraded"] and agree(
        upgraded, laptop
    )


def test_an_approval_and_a_copy_that_were_made_offline(origin, laptop, desktop, leak):
    proposal = laptop.sdk.acting_as("codex").log("decision", f"Or {SECRET}", "Why.").id
    sync(laptop, desktop)
    laptop.sdk.redact([leak, proposal], WHY)
    desktop.sdk.approve(proposal)
    [copy] = desktop.sdk.promote("mine", ids=[leak])
    sync(desktop, laptop)
    assert desktop.sdk.show(f"mine:{copy.id}").redacted_by and laptop.sdk.show(proposal).redacted_by
    desktop.sdk.purge()
    assert traces(desktop) == [] and not is_shown(origin) and agree(laptop, desktop)


def test_a_host_that_refuses_the_forced_push(world, origin, laptop, desktop, leak):
    hook = origin.write("hooks/update", NO_FORCE)
    hook.chmod(0o755)
    done = laptop.cli("redact", leak, "--why", WHY, "--yes")
    assert f"In the history of {MAIN} on origin" in done.stdout and "administrator to allow" in done.stdout
    assert "forced pushes are off" in done.stderr
    desktop.decide("Meanwhile")
    assert "forced" not in desktop.try_git("push", "-q", "origin", "main:other", status=0).stderr
    new = world.clone(origin, "new")
    sync(laptop, desktop, new)
    assert agree(laptop, desktop, new) and not any(map(is_shown, (laptop, desktop, new)))
    assert "refused a forced push" in laptop.sdk.purge().remains[0] and in_objects(origin)

    hook.unlink()
    sync(desktop, laptop, new)
    origin.git("gc", "-q", "--prune=now")
    for clone in (laptop, desktop, new):
        assert clone.sdk.purge().remains == traces(clone) == traces(origin) == []
    assert new.decisions() == ["Before", "After", "Meanwhile"]


def test_offline_it_says_what_is_left_to_do(origin, laptop, leak):
    away = origin.path.rename(origin.path.with_name("away"))
    done = laptop.cli("redact", leak, "--why", WHY, "--yes")
    assert "was not sent" in done.stderr and "does not have the redaction yet" in done.stdout
    away.rename(origin.path)
    laptop.sdk.push()
    assert not is_shown(origin)


def test_the_hook_passes_a_restart_and_no_other_rewind(origin, laptop, desktop, leak):
    laptop.sdk.redact(leak, WHY, push=False)
    desktop.decide("Unseen")
    desktop.sdk.push()
    assert "would rewind" in laptop.try_git("push", "-f", "origin", MAIN, status=1).stderr
    laptop.sdk.pull()
    laptop.git("push", "-qf", "origin", MAIN)
    assert "would rewind" in desktop.try_git("push", "-f", "origin", MAIN, status=1).stderr
    assert "would rewind" in laptop.try_git("push", "-f", "origin", f"{MAIN}~:{MAIN}", status=1).stderr
    assert origin.decisions() == ["Before", "After", "Unseen"] and not is_shown(origin)


def test_a_restart_that_drops_other_entries_loses_none(origin, laptop, desktop, leak):
    laptop.sdk.redact(leak, WHY, push=False)
    victim = laptop.ids()[0]
    tree = laptop.git("rev-parse", f"{MAIN}:")
    script = f'commit refs/heads/x\ncommitter a <a> 0 +0000\ndata 0\nM 040000 {tree} ""\n'
    laptop.git("fast-import", "--quiet", stdin=f"{script}D entries/{victim[:2]}/{victim}.json\n")
    laptop.git("push", "-qf", "--no-verify", "origin", f"x:{MAIN}")
    desktop.sdk.sync()
    assert desktop.decisions() == origin.decisions() == ["Before", "After"] and not is_shown(origin)


@pytest.mark.parametrize("command", ["redact", "purge"])
def test_killed_at_any_git_call_it_can_be_run_again(world, origin, laptop, leak, command):
    laptop.sdk.pin(leak)
    laptop.git("gc", "-q")
    arguments = ["redact", leak, "--why", WHY, "--summary", "Clean", "--body", "Why.", "--yes"]
    if command == "purge":
        laptop.cli(*arguments)
        arguments = ["redact", "--purge", "--yes"]
    counter, programs = world.path / "calls", world.path / "bin"
    programs.mkdir()
    (programs / "git").write_text(
        f'#!/bin/sh\n{shutil.which("git")} "$@"; status=$?\n'
        'case "$*" in *update-ref*|*fast-import*|*" push "*|*pack-objects*|*"reflog expire"*)\n'
        f'  echo >> {counter}; [ "$(wc -l < {counter})" = "$LAST" ] && kill -9 $PPID ;; esac\nexit $status\n'
    )
    (programs / "git").chmod(0o755)
    for last in range(1, 20):
        copy = Clone(shutil.copytree(laptop.path, world.path / f"try{last}"))
        counter.write_text("")
        env = {"PATH": f"{programs}:{os.environ['PATH']}", "LAST": str(last)}
        status = run(
            ["git-lifeline", *arguments, *(["--no-push"] if command == "redact" else [])],
            copy.path,
            env=env,
            status=None,
        ).returncode
        copy.cli(*arguments, *(["--no-push"] if command == "redact" else []))
        assert (
            copy.decisions() == ["Before", "Clean", "After"] and not is_shown(copy) and copy.sdk.verify().ok
        )
        assert len(copy.sdk.quarantine()) == (2 if command == "redact" else 0)
        copy.sdk.purge()
        assert traces(copy) == []
        if status != -signal.SIGKILL:
            break
    assert 2 < last < 19


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIFELINE_SEEDS", 4))))
def test_any_mix_of_writes_redactions_and_syncs_converges(world, origin, seed):
    rng, folder = random.Random(seed), world.path / "dropbox"
    folder.mkdir()
    clones = [world.clone(origin, name) for name in ("ana", "ben", "cleo")]
    for clone in clones[: seed % 2 * 2]:
        clone.sdk.sync_folder(folder)
    written, words, redacted = set(), {}, set()
    for step in range(45):
        sdk, word = rng.choice(clones).sdk, f"w{step}word"
        states, thread = sdk.history(), rng.choice(["main", "db"])
        id_ = rng.choice(states).entry.id if states else None
        own = [state.entry.id for state in states if state.entry.id in words]
        action = rng.choice(
            [
                "log",
                "log",
                "replace",
                "retract",
                "pin",
                "checkpoint",
                "propose",
                "approve",
                "redact",
                "redact",
                "sync",
                "sync",
                "sync",
                "purge",
            ]
        )
        with suppress(InvalidInput):
            if action in ("log", "replace", "propose"):
                writer, old = sdk.acting_as("codex") if action == "propose" else sdk, action != "log" and id_
                words[writer.log("decision", word, "Why.", thread=thread, replaces=old or None).id] = word
            elif action == "checkpoint":
                words[sdk.checkpoint(thread=thread, **{rng.choice(["goal", "done"]): [word]}).id] = word
            elif action in ("retract", "pin") and id_:
                getattr(sdk, action)(id_, "Why.")
            elif action == "approve":
                sdk.approve("all")
            elif action == "redact" and (
                own := own + [one.entry.id for one in sdk.review() if one.entry.id in words]
            ):
                clean = rng.choice([{}, {"summary": "Clean", "body": "Why."}])
                sdk.redact(id_ := rng.choice(own), WHY, push=rng.random() < 0.5, **clean)
                redacted.add(id_)
            elif action in ("sync", "purge"):
                getattr(sdk, action)()
        written.update(state.entry.id for state in sdk.history())
    sync(*clones)
    for clone in clones:
        clone.sdk.purge()
    sync(*clones)
    origin.git("gc", "-q", "--prune=now")
    new = world.clone(origin, "new")
    assert agree(*clones, new) and len({clone.sdk.context().text for clone in (*clones, new)}) == 1
    for id_ in written - {*new.ids()}:
        assert id_ in redacted or new.sdk.show(id_).redaction.why.startswith("It repeats ")
    for word in (words[id_] for id_ in redacted):
        assert [trace for clone in (*clones, origin) for trace in traces(clone, word)] + in_files(
            folder, word
        ) == []
