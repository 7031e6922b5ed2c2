"""A new clone of a very large ledger: its first read, and then its warm commands. Prints Markdown."""

import argparse
import itertools
import shutil
import subprocess
import sys
import time
from pathlib import Path

from speed import US, arguments, cost, git, in_turn, new_home, new_repo, synthetic

from git_lifeline import Lifeline


def fill(repo, size, threads):
    """About four decisions govern each linked file."""
    files = [f"src/{n // 50}/{n}.py" for n in range(size // 25)]
    entries, lifeline = synthetic(size, threads, files), Lifeline.open(repo)
    while batch := list(itertools.islice(entries, 100_000)):
        lifeline.append_many(batch, allow_secret=True)
    for name in files:
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(name)


def new_source(work, size, threads):
    source = new_repo(work / f"source{size}")
    cost(source, [*US, "init", "--view", "manual"])
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run(
        [sys.executable, __file__, "--fill", source, "--entries", str(size), "--threads", str(threads)],
        check=True,
    )
    git(source, "add", "src", ".lifeline")
    git(source, "commit", "-qm", "Add the code")
    shutil.rmtree(source / ".git/lifeline")
    return source


def new_clone(source):
    """It has fetched the refs, and has read nothing."""
    work, clone = source.parent, source.with_name(f"clone-of-{source.name}")
    git(
        work,
        "clone",
        "-q",
        "-c",
        "remote.origin.fetch=+refs/lifeline/*:refs/lifeline-remotes/origin/*",
        source,
        clone,
    )
    git(clone, "config", "lifeline.outbox", "never")
    # A write runs `git status` and reads HEAD's changes, whose time follows the code and not the ledger.
    git(clone, "sparse-checkout", "set", "--sparse-index", "src/0")
    git(clone, "commit", "-q", "--allow-empty", "-m", "Work")
    return clone


def measure(sources, size, threads):
    clones = list(map(new_clone, sources))
    cost(clones[0], [*US, "context"])
    began = time.monotonic()
    seconds, mib = cost(clones[1], [*US, "context"])
    cache = sum(path.stat().st_size for path in (clones[1] / ".git/lifeline").rglob("*"))
    print(
        f"First read of {size:,}: {seconds:.0f} s of CPU, {time.monotonic() - began:.0f} s in all,", end=" "
    )
    print(f"{mib:.0f} MiB at most, and a cache of {cache / 1e9:.1f} GB\n", flush=True)
    newest = {clone: Lifeline.open(clone).history(limit=1)[0].entry.id for clone in clones}
    commands = {
        "context": lambda _: ["context"],
        "context --path": lambda _: ["context", "--path", "src/0/1.py"],
        "show": lambda clone: ["show", newest[clone][:12]],
        "history -n 20": lambda _: ["history", "-n", "20"],
        "log": lambda _: arguments("log"),
    }
    for refs in ("loose, as fetched", "packed, as after `git gc`"):
        print(f"| Refs {refs} | 100 entries | {size:,} entries, {threads:,} threads | Ratio | Peak MiB |")
        print("|---" * 5 + "|")
        for name, words in commands.items():
            runs = [lambda clone=clone, words=words: cost(clone, US + words(clone)) for clone in clones]
            for run in runs:
                run()
            (small, _), (large, mib) = in_turn(*runs)
            print(
                f"| `{name}` | {small:.2f} s | {large:.2f} s | {large / small:.2f} | {mib:.0f} |", flush=True
            )
        print()
        for clone in clones:
            git(clone, "pack-refs", "--all")
    print("`verify`: {:.0f} s, {:.0f} MiB".format(*cost(clones[1], [*US, "verify"])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--threads", type=int, default=1000)
    parser.add_argument("--fill", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--keep", action="store_true", help="leave the repositories, for profiling")
    options = parser.parse_args()
    if options.fill:
        fill(options.fill, options.entries, options.threads)
        return
    work = new_home()
    try:
        sources = new_source(work, 100, 10), new_source(work, options.entries, options.threads)
        measure(sources, options.entries, options.threads)
    finally:
        print(f"Kept in {work}") if options.keep else shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    main()
