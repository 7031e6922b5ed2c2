"""`git lifeline hook`: what agent clients run as a session goes on."""

from typing import get_args

import click

from git_lifeline.agents.clients.client import Verb
from git_lifeline.cli.options import line_option
from git_lifeline.cli.session import answer_hook


@click.command()
@click.argument("event", type=click.Choice(get_args(Verb), case_sensitive=False))
@click.option(
    "--agent",
    metavar="NAME",
    default="claude-code",
    help="claude-code (default), codex, gemini, cursor, copilot or opencode.",
)
@line_option
def hook(event: Verb, agent: str) -> None:
    """Answer an agent client's hook.

    `start`, `prompt` and `subagent` reply with the brief, unless the agent has it. `tool` gives a file's
    decisions, and `compact` lets them be given again. `stop` sends the agent back, once, if its changes have
    no entry. Each reads the client's JSON from standard input, and none ever exits with status 2.
    """
    answer_hook(event, agent, click.get_current_context().meta.get("lifeline.line"))
