"""`git lifeline stream`: events between machines through a synced folder. Needs no repository."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from git_lifeline.cli.output import json_option, say, say_json
from git_lifeline.cli.terminal import Terminal
from git_lifeline.model.text import count, one_line
from git_lifeline.stream.event import KINDS, Event, format_time
from git_lifeline.stream.folders import ADAPTERS

if TYPE_CHECKING:
    from git_lifeline.stream.stream import Selection, Stream

_LISTED = 20


def _folder_options(command: Callable[..., None]) -> Callable[..., None]:
    root = click.option(
        "--root",
        metavar="DIR",
        help="The .throughline directory itself (default: $THROUGHLINE_ROOT, lifeline.stream, Dropbox's).",
    )
    adapter = click.option(
        "--adapter",
        type=click.Choice(list(ADAPTERS), case_sensitive=False),
        help="Use the stream in this service's folder.",
    )
    return root(adapter(command))


def _open(root: str | None, adapter: str | None) -> Stream:
    from git_lifeline.stream.stream import Stream
    from git_lifeline.sync.announce import nearby_root

    return Stream(root if root or adapter else nearby_root(), adapter=adapter, reporter=Terminal())


@click.group()
def stream() -> None:
    """Share events between machines through a synced folder."""


@stream.command()
@click.argument("type")
@click.argument("summary")
@click.argument("details", required=False)
@click.option(
    "--kind",
    type=click.Choice(KINDS, case_sensitive=False),
    default="cognitive",
    show_default=True,
    help="Only cognitive events reach agents.",
)
@click.option(
    "--source", metavar="NAME", default="cli", show_default=True, help="The tool or agent speaking."
)
@click.option("--project", metavar="NAME", help="The project that it is about (default: this repository).")
@click.option("--session-id", metavar="ID", help="The agent session that it comes from.")
@click.option("--allow-secret", is_flag=True, help="Accept text that looks like a credential.")
@_folder_options
@json_option
def emit(
    type: str,
    summary: str,
    details: str | None,
    kind: str,
    source: str,
    project: str | None,
    session_id: str | None,
    allow_secret: bool,
    root: str | None,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Add an event to the stream.

    TYPE is a word of your choice, such as decision, milestone, handoff or failed_approach.
    """
    from git_lifeline.sync.announce import nearby_project

    project, project_id = nearby_project(project)
    event = _open(root, adapter).emit(
        type,
        summary,
        details,
        kind=kind,
        source=source,
        project=project,
        session_id=session_id,
        extra={"project_id": project_id},
        allow_secret=allow_secret,
    )
    if as_json:
        say_json(event.fields)
    else:
        say(f"[throughline] emitted {_describe(event)}")


@stream.command()
@click.option(
    "--cursor",
    metavar="FILE",
    help="What this reader has seen; one for each (default: ~/.throughline-cursor-git-lifeline).",
)
@click.option(
    "--days",
    metavar="N",
    type=click.IntRange(1),
    default=2,
    show_default=True,
    help="How many days a new cursor starts with.",
)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([*KINDS, "all"], case_sensitive=False),
    multiple=True,
    default=["cognitive"],
    help="Show this kind instead of cognitive. Can be repeated.",
)
@click.option("--project", metavar="NAME", help="Show one project's events; the rest stay unread.")
@click.option(
    "-n", "--limit", metavar="N", type=click.IntRange(1), help="Show the oldest N; the rest stay unread."
)
@click.option("--peek", is_flag=True, help="Leave what is shown unread.")
@click.option(
    "-f", "--follow", is_flag=True, help="Keep showing events as they arrive; with --json, one a line."
)
@_folder_options
@json_option
def read(
    cursor: str | None,
    days: int,
    kinds: tuple[str, ...],
    project: str | None,
    limit: int | None,
    peek: bool,
    follow: bool,
    root: str | None,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Show the events that this reader has not seen, oldest first."""
    from git_lifeline.stream.cursor import default_cursor

    if follow and (limit or peek):
        raise click.UsageError("--follow cannot be used with --limit or --peek")
    if cursor == "":
        raise click.UsageError("--cursor needs a file name")
    source, cursor = _open(root, adapter), cursor or default_cursor()
    kinds = tuple(kind for kind in KINDS if kind in kinds or "all" in kinds)
    selection: Selection = {"kinds": kinds, "project": project, "days": days}
    if follow:
        with closing(source.follow(cursor, **selection)) as events:
            for event in events:
                say(json.dumps(event.fields) if as_json else f"  {_describe(event)}")
        return
    with source.unread(cursor, limit=limit, **selection) as unread:
        # Always after printing, so that a closed pipe leaves the rest unread.
        mark = (lambda events: None) if peek else unread.mark
        label = "/".join(kinds)
        if as_json:
            say_json([event.fields for event in unread.events])
            mark(unread.events)
        elif not unread.events:
            say(f"[throughline] no new {label} events")
        else:
            say(f"[throughline] {len(unread.events)} {label} event(s):")
            for event in unread.events:
                say(f"  {_describe(event)}")
                mark([event])
        if unread.remaining:
            click.echo(f"[throughline] {unread.remaining} more unread", err=True)


@stream.command()
@_folder_options
@json_option
def health(root: str | None, adapter: str | None, as_json: bool) -> None:
    """Show the last sync, conflicted copies and bad lines."""
    found = _open(root, adapter).health()
    last_sync = format_time(found.last_sync) if found.last_sync else None
    if as_json:
        say_json({**asdict(found), "root": str(found.root), "last_sync": last_sync})
        return
    say(f"Stream:     {found.root}")
    say(f"Last sync:  {last_sync or 'never'}")
    say(f"Events:     {found.events:,}")
    copies = count(len(found.conflicts), "conflicted copy", "conflicted copies")
    _list(
        "Conflicts:  " + (f"{copies}, read like any other file" if found.conflicts else "none"),
        found.conflicts,
    )
    bad = tuple(f"{line.file}:{line.line}: {line.reason}" for line in found.bad_lines)
    _list(f"Bad lines:  {len(bad) or 'none'}", bad)


def _list(heading: str, items: tuple[str, ...]) -> None:
    say(heading)
    for item in items[:_LISTED]:
        say(f"  {one_line(item)}")
    if len(items) > _LISTED:
        say(f"  and {len(items) - _LISTED:,} more, which --json lists")


def _describe(event: Event) -> str:
    return one_line(f"[{event.source or '?'}@{event.machine or '?'}] {event.type or '?'}: {event.summary}")
