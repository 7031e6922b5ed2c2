"""CPU time of checks with 500 patterns, sources, `learn` and `why FILE:LINE`. Prints Markdown tables.

python tests/benchmarks/checks.py [--mneme VENV] [--repo PATH]
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from speed import US, cost, git, in_turn, new_home, new_repo, serial

from git_lifeline import Entry, Lifeline

FORMS = r"^\s*(import|from) lib{}\b", r"\bOld{}Client\.\w+\(", r"(?i)select .* from table{}\b", r"new Box{}\("
CODE = Path(argparse.__file__).read_text("utf-8")[:20_000].rpartition("\n\n\n")[0] + "\nEND = 0\n"


def project(work):
    """It has 250 decisions with two patterns each, and 50 files of real Python."""
    repo = new_repo(work / "repo")
    (repo / "src").mkdir()
    for number in range(50):
        (repo / f"src/{number}.py").write_text(CODE)
    cost(repo, [*US, "init"])

    def decision(number):
        forbid = [{"pattern": FORMS[n % 4].format(n), "in": ["src/**"]} for n in (2 * number, 2 * number + 1)]
        body = f"lifeline: {json.dumps({'forbid': forbid})}\n\nIt lost data in failover {number}."
        return Entry(kind="decision", author="bench", summary=f"Do without library {number}", body=body)

    Lifeline.open(repo).append_many(map(decision, range(250)))
    (repo / "adr").mkdir()
    (repo / "adr/0001-use-cents.md").write_text("# Use cents\n\nStatus: Accepted\n\nFloats lose money.\n")
    cost(repo, [*US, "migrate", "--from", "adr"])
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add the code")
    git(repo, "push", "-q", "--no-verify")
    return repo


def mneme_memory(repo):
    """The same decisions. It takes only literals."""
    decisions = [
        {
            "id": f"d{number}",
            "decision": f"Do without library {number}",
            "rationale": f"It lost data in failover {number}.",
            "rules": [{"type": "FORBID_LITERAL", "value": f"import lib{2 * number + n}"} for n in (0, 1)],
        }
        for number in range(250)
    ]
    (repo / ".mneme").mkdir()
    memory = {"meta": {"name": "bench", "description": ""}, "items": [], "decisions": decisions}
    (repo / ".mneme/project_memory.json").write_text(json.dumps(memory))


def hook_table(repo, mneme):
    def edit(program, line):
        given = {
            "file_path": str(repo / "src/0.py"),
            "old_string": "END = 0",
            "new_string": f"END = 0\n{line}",
        }
        call = {"session_id": f"s{next(serial)}", "cwd": str(repo), "hook_event_name": "PreToolUse"}
        return cost(repo, program, json.dumps(call | {"tool_name": "Edit", "tool_input": given}))

    def expecting(status, *command):
        return ["sh", "-c", f'"$@"; [ $? = {status} ]', "-", *command]

    ours = [*US, "hook", "tool", "--agent", "claude-code"]
    edit(ours, "")
    edits = {
        "silent": ("import os", 0),
        "holding": ("import lib400", 2),
        "holding a line with a comment": ("import lib400  # quick", 2),
    }
    print("| With 500 patterns | Over `python -c pass` | Mneme's, over ours |\n|---|---|---|")
    for name, (line, status) in edits.items():
        runs = [lambda: cost(repo, [sys.executable, "-c", "pass"]), lambda line=line: edit(ours, line)]
        if mneme:
            theirs = expecting(status, "unshare", "-rn", "env", "-i", mneme / "bin/mneme-hook")
            runs.append(lambda line=line, theirs=theirs: edit(theirs, line))
        (python, _), (seconds, _), *peer = in_turn(*runs)
        slower = f"{peer[0][0] / seconds:.1f}" if peer else ""
        print(f"| `hook tool`, {name} | {seconds / python:.1f} | {slower} |")
    (repo / "src/0.py").write_text("value = address(1)  # See notes.md\n" * 5000 + "END = 0\n")
    runs = lambda: cost(repo, [sys.executable, "-c", "pass"]), lambda: edit(ours, "import os")
    (python, _), (seconds, _) = in_turn(*runs)
    print(f"| `hook tool`, silent on 5,000 lines | {seconds / python:.1f} | |")
    for name, line, status in ("nothing", "import os", 0), ("one line", "import lib400", 2):
        for number in range(50):
            (repo / f"src/{number}.py").write_text(f"{CODE}{line if not number else 'x = 1'}\n")
        check = expecting(status, *US, "check")
        (python, _), (seconds, _) = in_turn(
            lambda: cost(repo, [sys.executable, "-c", "pass"]), lambda check=check: cost(repo, check)
        )
        print(f"| `check` of 50 files, finding {name} | {seconds / python:.1f} | |", flush=True)


def sources_table(work):
    """Two ledgers of 100 rules. In one each has a source, and ten of those are gone."""
    repos = []
    for name in "plain", "cited":
        repos.append(repo := new_repo(work / name))
        quotes = [f"Never use library {number} in a job." for number in range(100)]
        (repo / "GUIDE.md").write_text("\n".join(quotes))
        cost(repo, [*US, "init"])
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Write a guide")
        for number, quote in enumerate(quotes):
            sources = [f"GUIDE.md: {quote}"] if name == "cited" else []
            rule = {"sources": sources, "forbid": [f"import lib{number}$"]}
            Lifeline.open(repo).log("decision", f"Do without library {number}", "It lost data.", **rule)
        (repo / "GUIDE.md").write_text("\n".join(quotes[10:]))
        git(repo, "commit", "-qam", "Shorten the guide")
        git(repo, "push", "-q", "--no-verify")
    call = {"session_id": "s", "tool_name": "Write", "tool_input": {"path": "a.py", "content": "x = 1"}}
    print("\n| With sources | Over the same without |\n|---|---|")
    for command in ["context"], ["hook", "tool", "--agent", "claude-code"]:
        runs = [partial(cost, repo, [*US, *command], json.dumps(call | {"cwd": str(repo)})) for repo in repos]
        for run in runs * 2:
            run()
        (plain, _), (cited, _) = in_turn(*runs)
        print(f"| `{' '.join(command[:2])}` | {cited / plain:.2f} |", flush=True)


def first_trial(repo, pattern):
    (repo / ".git/lifeline/lines/ledger/trials-1.json").unlink(missing_ok=True)
    return cost(repo, [*US, "check", "--try", pattern])


def trial_table(work, source):
    git(work, "clone", "-q", "--shared", source, repo := work / "real")
    log = ["sh", "-c", "git log -p --no-merges -1000 >/dev/null"]
    print("\n| `check --try` | Fired | Over `git log -p` |\n|---|---|---|")
    for pattern in (
        r"\bimport redis\b",
        r"\b(console\.log|println|Printf|print)\(",
        r"\bTODO\b",
        r"\bimport\b",
    ):
        (theirs, _), (ours, _) = in_turn(partial(cost, repo, log), partial(first_trial, repo, pattern))
        fired = Lifeline.open(repo).try_pattern(pattern).fired
        print(f"| `{pattern}` | {fired} | {ours:.2f} / {theirs:.2f} s = {ours / theirs:.1f} |", flush=True)
    print(f"\n`learn` takes {cost(repo, [*US, 'learn'])[0]:.1f} s.")


def lines_table(repo):
    """The middle line of some files that were changed lately."""
    changed = subprocess.check_output(
        ["git", "diff", "--name-only", "--no-renames", "--diff-filter=M", "HEAD~300"], cwd=repo, text=True
    )
    print("\n| `why FILE:LINE` | Beyond start-up, over `git blame -w -M` |\n|---|---|")
    for path in random.Random(1).sample(changed.splitlines(), 8):
        line = (repo / path).read_bytes().count(b"\n") // 2 + 1
        commands = [*US, "why", f"{path}:{line}"], [*US, "history"], ["git", "blame", "-w", "-M", path]
        (ours, _), (start, _), (blame, _) = in_turn(*(partial(cost, repo, one) for one in commands))
        print(
            f"| {path}:{line} | {ours - start:.2f} / {blame:.2f} s = {(ours - start) / blame:.1f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mneme", type=Path, help="a venv that holds mneme-hq")
    parser.add_argument("--repo", type=Path, nargs="*", default=[], help="real repositories, for --try")
    options, work = parser.parse_args(), new_home()
    try:
        repo = project(work)
        if options.mneme:
            mneme_memory(repo)
            (repo / ".git/info/exclude").write_text(".mneme\n")
        hook_table(repo, options.mneme and options.mneme.absolute())
        sources_table(work)
        for source in options.repo:
            trial_table(work, source.absolute())
            lines_table(work / "real")
            shutil.rmtree(work / "real")
    finally:
        shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    main()
