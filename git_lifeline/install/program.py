"""Our executable and its merge driver in git's config. An editor may run git without it on PATH."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from git_lifeline import __version__
from git_lifeline.errors import LifelineError
from git_lifeline.git.repo import Repo
from git_lifeline.git.setup import merge_attribute
from git_lifeline.install.component import Component, Step

NAME = "git-lifeline"
KEY = "lifeline.program"
REINSTALL = "run `git lifeline init`"

_DRIVER = "merge.lifeline.driver"
# After a driver fails git keeps our side only, with no markers, so a text merge takes over.
# Its status for an error is 255, on which newer git abandons the whole merge.
_MERGE = (
    f'program=$(git config {KEY}); test -x "$program" || program={NAME}; '
    '"$program" merge-driver %O %A %B %P || '
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)


class Program(Component):
    name = "program"

    def install(self) -> Step:
        path = _running()
        return self._ok(path, changed=_set(self.repo, KEY, path)) if path else self.check()

    def check(self) -> Step:
        path = find_program(self.repo)
        # A launcher outlives the Python it was made for, so being there is not enough.
        with suppress(OSError, subprocess.SubprocessError):
            said = subprocess.run([path, "--version"], input=b"", capture_output=True, timeout=30, check=True)
            if __version__.encode() not in said.stdout.split():
                raise LifelineError(f"the hook runs {path}, which is another version", hint=REINSTALL)
            return self._ok(path)
        raise LifelineError(f"{path} does not start", hint=f"install {NAME} again, then {REINSTALL}")

    def remove(self) -> Step:
        if self.repo.config.get(KEY) is None:
            return self._ok("not installed")
        self.repo.config.unset(KEY)
        return self._ok(f"unset {KEY}", changed=True)


class MergeDriver(Component):
    name = "merge driver"

    def install(self) -> Step:
        if (command := self.repo.config.get(_DRIVER)) and not self._is_ours():
            hint = f"run `git config --unset {_DRIVER}`, then {REINSTALL}"
            raise LifelineError(f"{_DRIVER} is already set to '{command}'", hint=hint)
        return self._ok(f"set in {_DRIVER}", changed=_set(self.repo, _DRIVER, _MERGE))

    def check(self) -> Step:
        if not self._is_ours():
            raise LifelineError(f"{_DRIVER} does not run {NAME}", hint=REINSTALL)
        if self.repo.work_tree and (merge := merge_attribute(self.repo, "LIFELINE.md")) != "lifeline":
            hint = f"{REINSTALL}, and delete any line in .gitattributes or info/attributes that overrides it"
            raise LifelineError(f"unused: the merge attribute of LIFELINE.md is {merge}", hint=hint)
        find_program(self.repo)
        return self._ok("active")

    def remove(self) -> Step:
        if not self._is_ours():
            return self._ok("not installed")
        self.repo.config.unset(_DRIVER)
        return self._ok(f"unset {_DRIVER}", changed=True)

    def _is_ours(self) -> bool:
        command = self.repo.config.get(_DRIVER) or ""
        return "lifeline" in command and " merge-driver " in command


def _set(repo: Repo, key: str, value: str) -> bool:
    if is_new := repo.config.get(key) != value:
        repo.config.set(key, value)
    return is_new


def find_program(repo: Repo) -> str:
    """The program that the hook and the merge driver will run."""
    path = shutil.which(repo.config.get(KEY) or NAME) or shutil.which(NAME)
    if path is None:
        raise LifelineError(f"{NAME} is neither where {KEY} says nor on PATH", hint=REINSTALL)
    return path


def shipped_hook(name: str) -> str:
    """A script from hooks/, which the wheel carries inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    folder = package / "hooks" if (package / "hooks").is_dir() else package.parent / "hooks"
    return (folder / name).read_text("utf-8")


def _running() -> str | None:
    """The launcher that started this process, else the one installed with this Python."""
    started = shutil.which(sys.argv[0]) if Path(sys.argv[0]).stem == NAME else None
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    path = started or shutil.which(NAME, path=os.pathsep.join(folders))
    # Links are kept: an installer's link stays good when an upgrade moves its target.
    return Path(path).absolute().as_posix() if path else None
