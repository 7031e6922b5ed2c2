"""CPU time of everyday work in a copy of a real repository. Prints a Markdown table.

python tests/benchmarks/project.py REPO [--records FOLDER]

The copy shares the repository's objects, and changes nothing in it. Its ledger has the project's own records.
"""

import argparse
import json
import resource
import shutil
import subprocess
import time
from collections import Counter
from functools import partial
from pathlib import Path

import psutil
from speed import US, cost, git, in_turn, new_home, serial

from git_lifeline import Lifeline

RANGE = 20
HOOK = "--agent", "claude-code"


def copy_of(source, work):
    git(work, "clone", "-q", "--bare", "--shared", "--single-branch", "--no-tags", source, "origin.git")
    git(work, "clone", "-q", "--shared", "origin.git", "project")
    time.sleep(1)
    git(
        repo := work / "project", "status"
    )  # Otherwise git hashes every file that is as new as the index, each time.
    return repo


def busiest_file(repo):
    changes = git(repo, "log", "-300", "--format=", "--name-only", "--no-renames").splitlines()
    files = (name for name, _ in Counter(filter(None, changes)).most_common())
    return next(name for name in files if Path(name).suffix not in (".md", ".json", ".lock", ".sum", ".mod"))


def last_commits(repo):
    """The shortest range that ends at HEAD and has RANGE commits."""
    tip, *bases = git(repo, "rev-list", "--first-parent", f"-{RANGE + 1}", "HEAD").split()
    ranges = (f"{base}...{tip}" for base in bases)
    return next(one for one in ranges if int(git(repo, "rev-list", "--count", one)) >= RANGE)


def import_costs(repo, records):
    """Each run fills a line of its own."""

    def by_sdk():
        Lifeline.open(repo, f"sdk{next(serial)}").import_records(repo / records)

    def by_command():
        return cost(repo, [*US, "migrate", "--from", records, "--line", f"cli{next(serial)}"])

    costs = in_turn(by_command, partial(in_process, by_sdk))
    for ref in git(repo, "for-each-ref", "--format=%(refname)", "refs/lifeline").split():
        git(repo, "update-ref", "-d", ref)
    shutil.rmtree(repo / ".git/lifeline/lines")
    git(repo, "clean", "-qf", "LIFELINE.*.md")
    return costs[0], None, costs[1]


def start_work(repo, records, file):
    """Fill the ledger and push it. Then a branch has one explained commit, and an edit."""
    lifeline = Lifeline.open(repo)
    if records:
        lifeline.import_records(repo / records)
        lifeline.suggest_links(apply=True)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Keep a ledger\n\nLifeline: none needed")
    rule = {"paths": [file], "forbid": [{"pattern": r"\bimport redis\b", "in": [f"*{Path(file).suffix}"]}]}
    decision = lifeline.log("decision", "Do without Redis", "It lost jobs in a failover.", **rule)
    git(repo, "commit", "-qam", "Record a decision")
    git(repo, "push", "-q")
    git(repo, "switch", "-qc", "topic")
    text = (repo / file).read_bytes()
    (repo / file).write_bytes(text + b"committed\n")
    lifeline.log("fix", "Retry the job", "The first attempt can time out.")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Work")
    (repo / file).write_bytes(text + b"committed\nedited\n")
    return decision.id[:12]


def in_process(call):
    def used():
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    before = used()
    call()
    return used() - before, 0


class Server:
    """`git lifeline mcp`, which stays up as it does for an agent."""

    def __init__(self, repo):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([*US, "mcp"], cwd=repo, **pipes)
        client = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.send(id=next(serial), method=method, params=params)
        answer = json.loads(self.process.stdout.readline())
        assert not answer["result"].get("isError"), answer

    def cost(self, tool, arguments, calls=5):
        """Of one call. Another process's time is counted in hundredths of a second, so it makes several."""
        times = psutil.Process(self.process.pid).cpu_times
        before = sum(times()[:4])
        for _ in range(calls):
            self.ask("tools/call", name=f"lifeline_{tool}", arguments=arguments())
        return (sum(times()[:4]) - before) / calls, 0


def unique():
    return f"Step {next(serial)}"


def commands(file, id_, revisions, query):
    """Each task's command, its MCP tool with the arguments, and its call of the SDK."""
    why = "The first attempt can time out."
    line = f"{file}:1"
    return {
        "`context`": (["context"], "context", {}, lambda sdk: sdk.context()),
        "`context --path`": (
            ["context", "--path", file],
            "context",
            {"paths": [file]},
            lambda sdk: sdk.context(paths=[file]),
        ),
        "`resume`": (["resume"], "resume", {}, lambda sdk: sdk.resume()),
        "`recall`": (["recall", query], "recall", {"query": query}, lambda sdk: sdk.recall(query)),
        "`show`": (["show", id_], "show", {"id": id_}, lambda sdk: sdk.show(id_)),
        "`history -n 20`": (["history", "-n", "20"], None, {}, lambda sdk: sdk.history(limit=20)),
        "`status`": (["status"], None, {}, lambda sdk: sdk.status()),
        "`why FILE`": (["why", file], "why", {"target": file}, lambda sdk: sdk.why(file)),
        "`why FILE:LINE`": (["why", line], "why", {"target": line}, lambda sdk: sdk.why(line)),
        "`why COMMIT`": (["why", "HEAD"], "why", {"target": "HEAD"}, lambda sdk: sdk.why("HEAD")),
        "`why --range`": (["why", "--range", revisions], None, {}, lambda sdk: sdk.why_range(revisions)),
        "`check`": (["check"], "check", {}, lambda sdk: sdk.check()),
        "`log`": (
            ["log", "--kind", "fix", "--summary", unique, "--body", why],
            "append",
            {"kind": "fix", "summary": unique, "body": why},
            lambda sdk: sdk.log("fix", unique(), why),
        ),
        "`checkpoint`": (
            ["checkpoint", "--next", unique],
            "checkpoint",
            {"next": unique},
            lambda sdk: sdk.checkpoint(next=[unique()]),
        ),
        "`amend`": (
            ["amend", id_, "--gist", unique],
            "amend",
            {"id": id_, "gist": unique},
            lambda sdk: sdk.amend(id_, gist=unique()),
        ),
        "`review`": (["review"], None, {}, lambda sdk: sdk.review()),
    }


def given(value):
    return value() if callable(value) else value


def command_costs(repo, server, words, tool, arguments, call):
    runs = (
        lambda: cost(repo, [*US, *map(given, words)]),
        tool and (lambda: server.cost(tool, lambda: {name: given(one) for name, one in arguments.items()})),
        partial(in_process, partial(call, Lifeline.open(repo))),
    )
    runs[0](), runs[2]()
    costs = iter(in_turn(*filter(None, runs)))
    return [run and next(costs) for run in runs]


def hooks(repo, file):
    def hook(event, session=None, **call):
        call |= {"session_id": session or unique(), "cwd": str(repo)}
        return cost(repo, [*US, "hook", event, *HOOK], json.dumps(call))

    def edit(session, text):
        given = {"file_path": str(repo / file), "old_string": "edited\n", "new_string": text}
        return hook("tool", session, tool_name="Edit", tool_input=given)

    hook("start", "old"), edit("old", "x\n")
    new_file = {"file_path": str(repo / f"jobs{Path(file).suffix}"), "content": "import redis\n"}
    tip = git(repo, "rev-parse", "HEAD").strip()
    update = f"refs/heads/topic {tip} refs/heads/topic {'0' * len(tip)}\n"
    return {
        "`hook start`, with its fetch": partial(hook, "start"),
        "`hook tool`, silent": partial(edit, "old", "x\n"),
        "`hook tool`, the first edit of a linked file": partial(edit, None, "x\n"),
        "`hook tool`, a forbidden line": partial(hook, "tool", tool_name="Write", tool_input=new_file),
        "`hook stop`": partial(hook, "stop", "old"),
        "`guard --git`": partial(cost, repo, [*US, "guard", "--git", "origin", "url"], update),
    }


def table(repo, records):
    (start, _), (status, _) = in_turn(
        partial(cost, repo, [*US, "--version"]), partial(cost, repo, ["git", "status"])
    )

    def row(name, command, *others):
        cells = [f"{one[0] * 1000:.0f}" if one else "" for one in (command, *(others or (None, None)))]
        print(f"| {name} | {cells[0]} | {command[0] / start:.1f} | {cells[1]} | {cells[2]} |", flush=True)

    file, revisions = busiest_file(repo), last_commits(repo)
    query = git(repo, "log", "-1", "--no-merges", "--format=%s").strip()
    commits, files = git(repo, "rev-list", "--count", "HEAD").strip(), git(repo, "ls-files").count("\n")
    print(f"{int(commits):,} commits and {files:,} files. The file is {file}.")
    print(f"Start-up (`--version`) takes {start * 1000:.0f} ms, and `git status` {status * 1000:.0f}.\n")
    print("| Milliseconds | Command | Over start-up | MCP | SDK |\n|---|---|---|---|---|")
    cost(repo, [*US, "init", *HOOK, "--hooks"])
    if records:
        row(f"`migrate` of {len(list((repo / records).glob('*.*')))} files", *import_costs(repo, records))
    id_ = start_work(repo, records, file)
    for name, run in hooks(repo, file).items():
        run()
        row(name, *in_turn(run))
    server = Server(repo)
    with server.process:
        for name, ways in commands(file, id_, revisions, query).items():
            row(name, *command_costs(repo, server, *ways))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("--records", help="the folder of its decision records, from its top")
    parser.add_argument("--keep", action="store_true", help="leave the copy in place, for profiling")
    options, work = parser.parse_args(), new_home()
    try:
        table(copy_of(options.repo.absolute(), work), options.records)
    finally:
        if options.keep:
            print(f"\nThe copy is in {work}.")
        else:
            shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    main()
