"""Commands that check and rebuild."""

from dataclasses import asdict
from pathlib import Path

import click

from git_lifeline.cli.options import line_option, open_lifeline
from git_lifeline.cli.output import json_option, say, say_json
from git_lifeline.cli.terminal import tell
from git_lifeline.errors import LifelineError
from git_lifeline.model import text

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "--mesh/--no-mesh", default=None, help="List the parents in other lines, or count them as damage."
)
@line_option
@json_option
def verify(mesh: bool | None, as_json: bool) -> None:
    """Check ids, parents, home threads, refs and the view.

    Exits 1 on damage, or on a block that was edited by hand.
    """
    report = open_lifeline().verify(mesh=mesh is not False)
    if as_json:
        say_json({"ok": report.ok} | asdict(report))
    else:
        lines = [f"damaged: {fault}" for fault in report.damage] + [f"note: {note}" for note in report.notes]
        anchors = {"unresolved anchor": report.unresolved, "across lines": report.cross_line if mesh else []}
        for label, pairs in anchors.items():
            lines += (f"{label}: {child[:8]} cites {parent[:-56]}" for child, parent in pairs)
        lines += [f"ok: {text.entries(report.entries)}"] if report.ok else []
        say("\n".join(map(text.one_line, lines)))
    if not report.ok:
        hint = "`git lifeline rebuild` mends the view, `git lifeline pull` brings what a remote has"
        raise LifelineError(f"verify found {text.count(len(report.damage), 'problem')}", hint=hint)


@click.command()
@click.option("--out", type=_FILE, help="Write the view to FILE instead.")
@click.option(
    "--force", is_flag=True, help="Drop blocks that were edited by hand, keeping a copy of the file."
)
@line_option
@json_option
def rebuild(out: Path | None, force: bool, as_json: bool) -> None:
    """Write the view again, whatever its mode or size.

    This also repairs conflict markers, keeping both sides; restores lost refs; and prunes the outbox.
    """
    result = open_lifeline().rebuild(out, force=force)
    if as_json:
        say_json(asdict(result))
        return
    for ref in result.restored:
        say(f"restored {ref}")
    if result.view:
        say(f"wrote {result.view}: {text.entries(result.entries + result.view_only)}")
    if result.pruned:
        say(f"pruned {text.count(result.pruned, 'file')} from the outbox")
    if result.view_only:
        hint = f"`git lifeline migrate --from {result.view}` takes them in"
        tell("note", f"{text.entries(result.view_only)} only in the view", hint)


@click.command("merge-driver")
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
@click.argument("path", required=False)
def merge_driver(base: Path, ours: Path, theirs: Path, path: str | None) -> None:
    """Merge three views into OURS. git calls this as `%O %A %B %P`."""
    from git_lifeline.api import Lifeline

    Lifeline.merge_views(base, ours, theirs)
