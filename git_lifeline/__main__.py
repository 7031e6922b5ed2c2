"""The program's entry point."""

import gc
import os
import sys


def main() -> None:
    # Most runs last a tenth of a second, of which collections during imports would take a tenth.
    gc.set_threshold(200_000)
    if sys.argv[1:4] == ["hook", "tool", "--agent"] and len(sys.argv) == 5:
        # It runs at each of an agent's tool calls, so it loads as little as it can.
        from git_lifeline.agents.tool import hook

        hook.run(sys.argv[4])
        os._exit(0)
    from git_lifeline.cli.terminal import exit_status

    # Everything is closed and flushed by then, and tearing the interpreter down would only take time.
    os._exit(exit_status(_run))


def _run() -> int:
    """Importing click would add a sixth to the time of a brief."""
    from git_lifeline.cli import session

    match sys.argv[1:]:
        case ["context"]:
            return session.print_brief()
        case ["hook", "start" | "prompt" | "subagent" | "stop" as event, "--agent", agent]:
            return session.answer_hook(event, agent)
    from git_lifeline.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    main()
