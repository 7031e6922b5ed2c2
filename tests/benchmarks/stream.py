"""What reading one new event costs, by the number of old ones. Run: python tests/benchmarks/stream.py"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from git_lifeline.stream.event import compose
from git_lifeline.stream.stream import Stream


def line(project):
    summary = "Moved the retry loop into the queue worker, because the vendor drops requests"
    fields = {"kind": "cognitive", "source": "bench", "machine": "desk", "type": "work_log"}
    return compose(**fields, summary=summary, optional={"project": project}).line + b"\n"


def milliseconds(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def measure(home, events, days, rounds, *, replaced=False, project=None):
    root, cursor = home / ".throughline", home / "cursor"
    root.mkdir()
    files = [root / f"stream-{date.today() - timedelta(day)}.jsonl" for day in range(days)]
    for file in files:
        file.write_bytes(b"".join(line("theirs") for _ in range(events // days)))
    stream = Stream(root)
    first = milliseconds(lambda: stream.read(cursor, project=project))
    command = [sys.executable, "-m", "git_lifeline", "stream", "read", "--root", root, "--cursor", cursor]
    command += ["--project", project] if project else []

    def in_process():
        assert len(stream.read(cursor, project=project)) == 1

    def as_command():
        assert b" 1 cognitive" in subprocess.check_output(command)

    def one_new(read):
        target = shutil.copy(files[0], root / ".arriving") if replaced else files[0]
        with Path(target).open("ab") as file:
            file.write(line("ours"))
        Path(target).replace(files[0])
        return milliseconds(read)

    return first, *(median(one_new(read) for _ in range(rounds)) for read in (in_process, as_command))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    cases = {
        "empty folder": (0, 1, {}),
        "one file, appended to": (args.events, 1, {}),
        "one file, replaced by sync": (args.events, 1, {"replaced": True}),
        "365 files, replaced by sync": (args.events, 365, {"replaced": True}),
        "unread, of another project": (args.events, 1, {"project": "ours"}),
    }
    print(f"{f'{args.events:,} old events (ms)':30}{'first read':>12}{'SDK':>10}{'command':>10}")
    for name, (events, days, options) in cases.items():
        with tempfile.TemporaryDirectory() as home:
            first, sdk, command = measure(Path(home), events, days, args.rounds, **options)
        print(f"{name:30}{first:12.0f}{sdk:10.1f}{command:10.0f}", flush=True)


if __name__ == "__main__":
    main()
