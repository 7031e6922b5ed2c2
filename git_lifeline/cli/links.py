"""Commands that tie decisions to paths."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from git_lifeline.cli.options import (
    body_options,
    open_lifeline,
    out_option,
    read_body,
    typed_paths,
    writer_options,
)
from git_lifeline.cli.output import json_option, page, say_json
from git_lifeline.cli.terminal import tell
from git_lifeline.cli.write import emit
from git_lifeline.model.text import count

if TYPE_CHECKING:
    from git_lifeline.code.links.suggest import Suggestion


@click.command()
@click.argument("id", required=False)
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--suggest", is_flag=True, help="List paths for the decisions that have none, with evidence.")
@click.option("--apply", is_flag=True, help="With --suggest, link them all.")
@body_options
@writer_options
@out_option
@json_option
def link(
    id: str | None,
    paths: tuple[str, ...],
    suggest: bool,
    apply: bool,
    body: str | None,
    body_file: BinaryIO | None,
    allow_secret: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Tie a decision to the files or folders that it governs.

    An agent is then given the decision when it reads or edits them. The link follows renames, and passes to
    whatever replaces the decision.
    """
    if (id or body or body_file) if suggest else (apply or not paths):
        raise click.UsageError(
            "give a decision's id and its paths, or else --suggest with or without --apply"
        )
    lifeline = open_lifeline()
    if id:
        why = read_body(body, body_file)
        emit(lifeline.link(id, typed_paths(lifeline, paths), why, allow_secret=allow_secret), as_json, out)
        return
    _report(lifeline.suggest_links(apply=apply), as_json)
    if out:
        lifeline.rebuild(out)


def _report(suggestions: Sequence["Suggestion"], as_json: bool) -> None:
    from git_lifeline.code.links.suggest import suggestion_lines

    if as_json:
        say_json(list(map(asdict, suggestions)))
        return
    page(line for suggestion in suggestions for line in suggestion_lines(suggestion))
    decisions = count(len(suggestions), "decision")
    if not suggestions:
        tell("note", "there is nothing to suggest", "`git lifeline link ID PATH` links a decision by hand")
    elif not suggestions[0].status:
        tell("note", f"{decisions} could be linked", "add --apply to link them all, or use `link ID PATH`")
    else:
        is_waiting = suggestions[0].status == "proposed"
        tell("note", f"links {'proposed' if is_waiting else 'recorded'} for {decisions}")


@click.command()
@click.argument("id")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@body_options
@writer_options
@out_option
@json_option
def unlink(
    id: str,
    paths: tuple[str, ...],
    body: str | None,
    body_file: BinaryIO | None,
    allow_secret: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Undo a decision's link to a path, whether it was named or inferred."""
    lifeline, why = open_lifeline(), read_body(body, body_file)
    emit(lifeline.unlink(id, typed_paths(lifeline, paths), why, allow_secret=allow_secret), as_json, out)
