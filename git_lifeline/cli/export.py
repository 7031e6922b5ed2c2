"""The command that publishes a line."""

import sys
from pathlib import Path

import click

from git_lifeline.cli.options import line_option, open_lifeline
from git_lifeline.cli.output import say
from git_lifeline.model import text


@click.command()
@click.option("--format", "form", type=click.Choice(["json", "html"], case_sensitive=False), required=True)
@click.option("--out", type=click.Path(path_type=Path), help="The site's folder, or a file for the JSON.")
@line_option
def export(form: str, out: Path | None) -> None:
    """Write a line as JSON, or as a site for people to browse.

    The JSON has one entry a line, and `migrate` reads it back. The site opens from a folder or any static
    host. Exporting again removes the pages that no longer belong, and touches no other file.
    """
    lifeline = open_lifeline()
    if form == "json" and out:
        from git_lifeline import files

        files.replace(out, map(str.encode, lifeline.export_json()))
    elif form == "json":
        sys.stdout.writelines(lifeline.export_json())
    elif out:
        site = lifeline.export_site(out)
        removed = f", {site.removed:,} removed" if site.removed else ""
        say(f"{text.count(site.files, 'file')}, {site.written:,} written{removed}; open {site.index}")
    else:
        raise click.UsageError("a site needs a folder: give --out DIR")
