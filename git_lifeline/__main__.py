"""The program's entry point."""

import gc
import os


def main() -> None:
    # Most runs last a tenth of a second, of which collections during imports would take a tenth.
    gc.set_threshold(200_000)
    from git_lifeline.cli.main import run

    status = run()
    # Everything is closed and flushed by now, and tearing the interpreter down would only take time.
    os._exit(status)


if __name__ == "__main__":
    main()
