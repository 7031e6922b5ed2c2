"""CPU time of whole processes, beside lifeline-context and at scale. Prints Markdown tables.

python tests/benchmarks/speed.py --peer VENV [--sizes 100 10000] [--only peer scale marks hook clone pack]
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from git_lifeline import Entry, Lifeline
from git_lifeline.view.grammar import render

US = [str(Path(sys.executable).with_name("git-lifeline"))]
TARGETS = {
    "context": (0.4, 0.1, 0.02),
    "resume": (0.4, 0.1, 0.02),
    "log": (0.5, 0.5, 0.5),
    "guard --git": (0.75, 0.75, 0.75),
    "checkpoint": (0.5, 0.2, 0.02),
    "recall": (0.65, 0.35, 0.05),
    "migrate": (1.25, 0.8, 0.8),
    "verify": (1.0, 1.2, 1.2),
}
FIRST_PAGE = ("index.html", "site.css", "site.js")
SIZES = (100, 10_000, 50_000)
SECONDS_PER_MEASUREMENT = 4
serial = itertools.count()

_rng = random.Random(0)
WORDS = ["".join(_rng.choices("etaoinshrdlucmfwyp", k=_rng.randint(3, 9))) for _ in range(20_000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(rng, count):
    return " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=count))


def synthetic(size, threads=10, files=()):
    """Summaries of about 70 characters and bodies of about 600: 10% checkpoints, 2% corrections, 3% open.

    Decisions are linked to `files` in turn.
    """
    paths = itertools.cycle(files)
    rng, start = random.Random(size), datetime(2025, 1, 1, tzinfo=UTC)
    last, decisions, heads = [], [], {}
    for number in range(size):
        roll, body, parents = rng.random(), words(rng, 86), last
        kind = rng.choice(["decision", "note", "feature", "fix"]) if number else "bootstrap"
        if number and roll < 0.10:
            kind, thread = "checkpoint", f"t{rng.randrange(threads)}"
            lists = "".join(f"\n{name}:\n  - {words(rng, 28)}" for name in ("goal", "done", "next"))
            body, parents = f"thread: {thread}{lists}", heads.get(thread, last)
        elif decisions and roll < 0.12:
            kind, parents = "correction", [decisions.pop(rng.randrange(len(decisions)))]
        elif number and roll < 0.15:
            kind = "open"
        if files and kind == "decision":
            body += f"\n\npaths:\n  - {next(paths)}"
        ts = start + timedelta(minutes=number)
        entry = Entry(kind=kind, author="bench", summary=words(rng, 10), body=body, parents=parents, ts=ts)
        last = [entry.id]
        if kind == "checkpoint":
            heads[thread] = last
        decisions += last * (kind == "decision")
        yield entry


def write_view(path, size, threads=10, files=()):
    with path.open("wb") as file:
        file.writelines(render(synthetic(size, threads, files)))
    return path


def git(repo, *args):
    return subprocess.run(
        ["git", *map(str, args)], cwd=repo, check=True, capture_output=True, text=True
    ).stdout


def new_repo(path):
    """A project with one pushed commit."""
    git(path.parent, "init", "-q", "--bare", f"{path}.git")
    git(path.parent, "clone", "-q", f"{path}.git", path)
    git(path, "commit", "-q", "--allow-empty", "-m", "Start")
    git(path, "push", "-q", "origin", "main")
    return path


def cost(repo, args, stdin=""):
    """CPU seconds and peak MiB of a process with its children."""
    with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as output:
        feed.write(stdin.encode())
        feed.seek(0)
        process = subprocess.Popen(list(map(str, args)), cwd=repo, stdin=feed, stdout=output, stderr=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        output.seek(0)
        assert process.returncode == 0, (args, output.read()[-2000:])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def in_turn(*runs):
    """The median cost of each run. They alternate, so that a noisy machine slows them alike."""
    samples = [[] for _ in runs]
    for _ in range(9):
        for run, taken in zip(runs, samples, strict=True):
            if sum(seconds for seconds, _ in taken) < SECONDS_PER_MEASUREMENT:
                taken.append(run())
    return [tuple(map(statistics.median, zip(*taken, strict=True))) for taken in samples]


def arguments(name):
    unique = f"step {next(serial)}"
    return {
        "log": ["log", "--kind", "decision", "--summary", unique, "--body", words(_rng, 86)],
        "checkpoint": ["checkpoint", "--thread", "t1", "--next", unique],
        "recall": ["recall", " ".join(WORDS[n] for n in (30, 200, 900))],
    }.get(name, name.split())


def against_peer(work, peer, size):
    view, programs, repos = write_view(work / f"{size}.md", size), (US, peer), {}

    def migrate(program):
        repo = repos[program[0]] = new_repo(work / f"repo{next(serial)}")
        cost(repo, [*program, "init"])
        return cost(repo, [*program, "migrate", "--from", view])

    results = {"migrate": in_turn(*(lambda program=program: migrate(program) for program in programs))}
    ours, theirs = (repos[program[0]] for program in programs)
    cost(
        theirs, [*peer, "rebuild"]
    )  # Its import leaves the view behind, and its next write would pay for that.
    hook = {}

    def run(program, name):
        if program is US and name == "guard --git":
            return cost(ours, [*US, "guard", "--git", "origin", "url"], hook["input"])
        return cost(repos[program[0]], program + arguments(name))

    for name in [name for name in TARGETS if name != "migrate"]:
        if name == "guard --git":  # One explained commit to judge, and no entry left to send.
            for program, repo in zip(programs, (ours, theirs), strict=True):
                (repo / "code.py").write_text("code")
                git(repo, "add", "code.py")
                git(repo, "commit", "-qm", "Work")
                run(program, "log")
            cost(ours, [*US, "push"])
            tip, base = git(ours, "rev-parse", "main", "origin/main").split()
            hook["input"] = f"refs/heads/main {tip} refs/heads/main {base}\n"
        for program in programs if name == "recall" else ():
            run(program, name)
        results[name] = in_turn(
            *(lambda program=program, name=name: run(program, name) for program in programs)
        )
    return results


def peer_table(work, peer, sizes):
    columns = {size: against_peer(work, peer, size) for size in sizes}
    print("| | " + " | ".join(f"{size:,}" for size in sizes) + " |\n|---" + "|---" * len(sizes) + "|")
    for name, targets in TARGETS.items():
        cells = []
        for size, results in columns.items():
            (ours, _), (theirs, _) = results[name]
            target = dict(zip(SIZES, targets, strict=True)).get(size)
            verdict = f" ({'≤' if ours / theirs <= target else '**misses**'} {target})" if target else ""
            cells.append(f"{ours:.2f} / {theirs:.2f} s = {ours / theirs:.2g}{verdict}")
        print(f"| `{name}` | {' | '.join(cells)} |")
    memory = (" / ".join(f"{mib:.0f}" for _, mib in results["migrate"]) for results in columns.values())
    print(f"| `migrate`, peak MiB | {' | '.join(memory)} |\n", flush=True)
    return columns


def filled(work, size, threads, files=()):
    repo = new_repo(work / f"repo{next(serial)}")
    cost(repo, [*US, "init"])
    cost(repo, [*US, "migrate", "--from", write_view(work / "view.md", size, threads, files)])
    return repo


def take_in_ten(repo):
    """The first read after `git fetch` has brought ten new entries."""
    git(repo, "config", "lifeline.view", "manual")
    cost(repo, [*US, "push"])
    remote = Lifeline.open(f"{repo}.git", author="other")
    cost(f"{repo}.git", [*US, "context"])

    def run():
        for number in range(10):
            remote.log("note", words(_rng, 10), words(_rng, 86), thread=f"t{number % 3}")
        git(repo, "fetch", "-q")
        return cost(repo, [*US, "context"])

    return run


def scale_table(work):
    repos = filled(work, 100, 10), filled(work, 100_000, 1000)
    first = {repo: Lifeline.open(repo).history(limit=1)[0].entry.id for repo in repos}
    runs = {
        "`context`": lambda repo: lambda: cost(repo, [*US, "context"]),
        "`show`": lambda repo: lambda: cost(repo, [*US, "show", first[repo][:12]]),
        "`log`": lambda repo: lambda: cost(repo, US + arguments("log")),
        "`context` that takes in 10 entries": take_in_ten,
    }
    runs["`history -n 20`"] = lambda repo: lambda: cost(repo, [*US, "history", "-n", "20"])
    print("| | 100 entries | 100,000 entries, 1,000 threads | Ratio | Peak MiB |\n|---|---|---|---|---|")
    for name, prepare in runs.items():
        (small, _), (large, mib) = in_turn(*map(prepare, repos))
        print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.2f} | {mib:.0f} |", flush=True)
    tenth = filled(work, 10_000, 1000)
    (small, _), (large, _) = in_turn(
        *(lambda repo=repo: cost(repo, [*US, "history"]) for repo in (tenth, repos[1]))
    )
    print(
        f"\n`history`: {small:.2f} s at 10,000 and {large:.2f} s at 100,000, or {large / small:.1f} times\n"
    )


def with_code(work, size, threads):
    """A project with about four decisions on each linked file, and those files."""
    files = [f"src/{n // 50}/{n}.py" for n in range(size // 25)]
    repo = filled(work, size, threads, files)
    for name in (*files, "src/free.py"):
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(name)
    git(repo, "add", "src")
    git(repo, "commit", "-qm", "Add the code")
    return repo, files


RUN = "from git_lifeline.__main__ import main; main()"
NO_MARKS = """from git_lifeline.ledger import marks
marks.Marker.undone = marks.Undone({}, {}, [])
"""


def marks_costs(work, size, threads):
    """Over a `context` that looks for no marks, after 2,000 commits, 20 reverts and some deletions."""
    repo, files = with_code(work, size, threads)
    lifeline, path = Lifeline.open(repo), repo / files[0]
    git(repo, "config", "lifeline.view", "manual")

    def commit():
        path.write_text(f"{path.read_text()}\nstep {next(serial)}")
        git(repo, "commit", "-qam", "Work")

    def decide():
        lifeline.log("decision", f"step {next(serial)}", words(_rng, 86), paths=files[:1])

    for _ in range(20):
        for _ in range(99):
            commit()
        decide()
        git(repo, "revert", "--no-edit", "HEAD")
    time.sleep(1)  # Otherwise a new entry could be about a commit from before the last revert.
    git(repo, "rm", "-q", *files[-1 - len(files) // 10 :])
    commit()

    def context(before=lambda: None, prelude=""):
        before()
        return cost(repo, [sys.executable, "-c", prelude + RUN, "context"])

    def forget():
        shutil.rmtree(repo / ".git/lifeline/lines/ledger/undone-2", ignore_errors=True)

    assert "(code reverted)" in lifeline.context().volatile
    steps = {"Nothing": lambda: None, "One entry": decide, "One commit": commit, "The cache is lost": forget}
    ratios = {}
    for name, step in steps.items():
        pairs = [(context(step), context(prelude=NO_MARKS)) for _ in range(5 if step is forget else 21)]
        ratios[name] = statistics.median(ours[0] / bare[0] for ours, bare in pairs)
    return ratios


def marks_table(work):
    small, large = marks_costs(work, 100, 10), marks_costs(work, 100_000, 1000)
    print("| New since the last `context` | 100 entries | 100,000 entries, 1,000 threads |\n|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:.2f} | {large[name]:.2f} |")
    print(flush=True)


def hook_costs(work, size, threads):
    """Over `python -c pass`."""
    repo, files = with_code(work, size, threads)

    def hook(tool, session, **arguments):
        call = {"session_id": session, "cwd": str(repo), "tool_name": tool, "tool_input": arguments}
        return cost(repo, [*US, "hook", "tool", "--agent", "claude-code"], json.dumps(call))

    runs = {
        "A file with no decision": lambda: hook("Read", "old", file_path="src/free.py"),
        "A file whose decisions were given": lambda: hook("Edit", "old", file_path=files[0]),
        "A shell command": lambda: hook("Bash", "old", command="cd src && grep -n x free.py | head"),
        "An edit that is held": lambda: hook("Edit", f"new {next(serial)}", file_path=files[0]),
    }
    git(repo, "remote", "remove", "origin")
    start = [*US, "hook", "start", "--agent", "claude-code"]
    runs["`hook start`, with no remote to fetch"] = lambda: cost(
        repo, start, json.dumps({"session_id": f"s{next(serial)}"})
    )
    hook("Read", "old", file_path=files[0])
    (python, _), *costs = in_turn(lambda: cost(repo, [sys.executable, "-c", "pass"]), *runs.values())
    return {name: seconds / python for name, (seconds, _) in zip(runs, costs, strict=True)}


def hook_table(work):
    small, large = hook_costs(work, 100, 10), hook_costs(work, 100_000, 1000)
    print("| A hook, over `python -c pass` | 100 entries | 100,000 entries, 1,000 threads |\n|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:.1f} | {large[name]:.1f} |")
    print(flush=True)


def redaction_table(work):
    """Each redaction takes a decision from the middle of the one large thread, and pushes."""
    repo = filled(work, 50_000, 10)
    cost(repo, [*US, "push"])
    ids = (state.entry.id for state in Lifeline.open(repo).history(kind="decision", limit=5000)[::-1])

    def redact():
        return cost(repo, [*US, "redact", next(ids), "--why", "A test.", "--yes"])

    (verify, _), (redacting, _) = in_turn(lambda: cost(repo, [*US, "verify"]), redact)
    purge, _ = cost(repo, [*US, "redact", "--purge", "--yes"])
    print("| At 50,000 entries | CPU time | Over `verify` |\n|---|---|---|")
    for name, seconds in {"`verify`": verify, "`redact`": redacting, "`redact --purge`": purge}.items():
        print(f"| {name} | {seconds:.2f} s | {seconds / verify:.2f} |")
    print(flush=True)


def export_table(work):
    repo = filled(work, 10_000, 10, [f"src/{n // 10}/{n}.py" for n in range(400)])
    sites = (work / f"site{number}" for number in serial)
    runs = {
        "`verify`": lambda: cost(repo, [*US, "verify"]),
        "`export --format html`": lambda: cost(repo, [*US, "export", "--format=html", "--out", next(sites)]),
        "`export --format json`": lambda: cost(repo, [*US, "export", "--format=json"]),
    }
    costs = in_turn(*runs.values())
    print("| At 10,000 entries | CPU time | Over `verify` |\n|---|---|---|")
    for name, (seconds, _) in zip(runs, costs, strict=True):
        print(f"| {name} | {seconds:.2f} s | {seconds / costs[0][0]:.1f} |")
    site = next(work.glob("site*"))
    first, index = (
        sum((site / name).stat().st_size for name in names) for names in (FIRST_PAGE, ["search-index.js"])
    )
    print(f"\nThe first page loads {first / 1000:.0f} KB, and a search {index / 1e6:.1f} MB.\n", flush=True)


def first_read(work):
    repo = filled(work, 10_000, 10)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Add the view\n\nLifeline: none needed")
    git(repo, "push", "-q")

    def read(*then):
        clone = work / f"clone{next(serial)}"
        git(work, "clone", "-q", f"{repo}.git", clone)
        for command in then:
            git(clone, *command)
        return cost(clone, [*US, "context"])

    fetch = ["fetch", "-q", "origin", "+refs/lifeline/*:refs/lifeline-remotes/origin/*"]
    (view, _), (both, _) = in_turn(read, lambda: read(fetch))
    print(
        f"First read in a new clone of 10,000: {view:.2f} s from the view, {both:.2f} s from refs and view\n"
    )


def packed_size(work, appends=10_000):
    repo = new_repo(work / f"repo{next(serial)}")
    git(repo, "config", "lifeline.view", "manual")
    git(repo, "config", "lifeline.outbox", "never")
    lifeline = Lifeline.open(repo)
    for _ in range(appends):
        lifeline.log("note", words(_rng, 10), words(_rng, 86))
    git(repo, "gc", "-q", "--prune=now")
    size = sum(path.stat().st_size for path in (repo / ".git/objects/pack").iterdir())
    print(f"{appends:,} single appends pack to {size / appends / 1000:.2f} KB each, index included\n")


def new_home():
    work = Path(tempfile.mkdtemp(prefix="lifeline-bench-"))
    (work / ".gitconfig").write_text(
        "[user]\nname = bench\nemail = bench@example.org\n[init]\ndefaultBranch = main\n"
    )
    os.environ.update(HOME=str(work), GIT_CONFIG_NOSYSTEM="1")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    return work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="a venv that holds lifeline-context 0.6.1")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument(
        "--only", nargs="+", choices=["peer", "scale", "marks", "hook", "redact", "export", "clone", "pack"]
    )
    options = parser.parse_args()
    work = new_home()
    parts = {
        "peer": lambda: peer_table(work, [str(options.peer.absolute() / "bin/lifeline")], options.sizes),
        "scale": lambda: scale_table(work),
        "marks": lambda: marks_table(work),
        "hook": lambda: hook_table(work),
        "redact": lambda: redaction_table(work),
        "export": lambda: export_table(work),
        "clone": lambda: first_read(work),
        "pack": lambda: packed_size(work),
    }
    try:
        for name in options.only or parts:
            parts[name]()
    finally:
        shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    main()
