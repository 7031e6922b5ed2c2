"""Git LFS, which uploads its files from a pre-push hook and so competes with ours."""

import os
import re
import shutil
import subprocess
import sys

from git_lifeline.git.repo import Repo


def _is_used(repo: Repo) -> bool:
    has_run = repo.config.get("lfs.repositoryformatversion") or (repo.common_dir / "lfs/objects").is_dir()
    return bool(has_run and (shutil.which("git-lfs") or repo.config.get("filter.lfs.clean")))


def is_done() -> bool:
    """Whether hooks/pre-push runs us. It uploads by itself, and has the same test of use."""
    return "LIFELINE_LFS_DONE" in os.environ


def upload(repo: Repo, remote: str, url: str, updates: str) -> bool:
    """Do the work of LFS's hook, whose input or whose place we may have taken. False if it failed."""
    if not updates.strip() or not _is_used(repo):
        return True
    # Run as git would run it, free to prompt and to show progress.
    command = ["git", "lfs", "pre-push", remote, url]
    return not subprocess.run(command, input=os.fsencode(updates), stdout=sys.stderr).returncode


def install_hooks(repo: Repo) -> bool:
    """False if LFS is used, and could not install them."""
    return not (_is_used(repo) and repo.run("lfs", "update").status)


def takes_input(script: str) -> bool:
    """Whether a hook's `script` lets LFS read all of its standard input."""
    return re.search(r"(?m)^[^#|<'\n]*\bgit[ -]lfs pre-push\b[^<\n]*$", script) is not None
