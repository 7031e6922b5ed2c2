"""The command that imports a view or a folder of decision records."""

from dataclasses import asdict
from pathlib import Path

import click

from git_lifeline.cli.options import line_option, open_lifeline
from git_lifeline.cli.output import json_option, say, say_json, tell
from git_lifeline.views import text


@click.command()
@click.option("--from", "source", required=True, type=click.Path(path_type=Path), metavar="FILE|DIR")
@click.option("--strict", is_flag=True, help="Import nothing if anything cannot be imported.")
@line_option
@json_option
def migrate(source: Path, strict: bool, as_json: bool) -> None:
    """Import a LIFELINE.md, keeping its ids. A second run adds nothing."""
    result = open_lifeline().import_view(source, strict=strict)
    for problem in result.problems:
        tell("warning", f"{problem}; it is left out")
    if as_json:
        say_json(asdict(result))
        return
    counts = {
        "already here": result.known,
        "given new ids": result.rehashed,
        "left out": len(result.problems),
    }
    say(
        ", ".join(
            [f"imported {text.entries(result.added)}", *(f"{n} {what}" for what, n in counts.items() if n)]
        )
    )
