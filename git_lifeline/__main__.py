"""The program's entry point."""

import gc


def main() -> None:
    # Most runs last a tenth of a second, of which collections during imports and at exit would take a fifth.
    gc.set_threshold(200_000)
    from git_lifeline.cli.main import run

    status = run()
    gc.freeze()
    raise SystemExit(status)


if __name__ == "__main__":
    main()
