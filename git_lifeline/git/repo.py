"""A repository: where it is, and its configuration."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from git_lifeline import caches
from git_lifeline.errors import InvalidInput, LifelineError
from git_lifeline.git import process

TEAM_CONFIG = ".lifeline/config"


class NotARepository(LifelineError):
    code = "not-a-repository"

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is not in a git repository", hint="change to your project's folder, or run `git init`"
        )


class Repo:
    """One work tree, or a bare repository. Its config is read once; `fresh` starts over."""

    def __init__(self, git_dir: Path, common_dir: Path, work_tree: Path | None, object_format: str) -> None:
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.work_tree = work_tree
        self.object_format = object_format
        self.author: str | None = None
        """Who writes, if they have named themselves in place of git's identity."""

    @classmethod
    def discover(cls, path: str | os.PathLike[str] | None = None) -> "Repo":
        """Find the repository around `path`. With none, find it as git would, `GIT_DIR` included."""
        start = Path(path or ".").absolute()
        if not start.is_dir():
            raise NotARepository(start)
        # --show-toplevel fails in a bare repository, but only after the rest was printed.
        questions = "--path-format=absolute --git-dir --git-common-dir --show-object-format --show-toplevel"
        env = process.environment(keep_repository=path is None)
        found = process.run(["rev-parse", *questions.split()], start, env)
        if path and not found.data and (start / "HEAD").is_file() and (start / "objects").is_dir():
            # Under safe.bareRepository, git opens a bare repository only if it is named.
            found = process.run([f"--git-dir={start}", "--bare", "rev-parse", *questions.split()], start, env)
        if "not a git repository" in found.errors:
            raise NotARepository(start)
        if not found.data:
            found.checked()
        git_dir, common_dir, object_format, *top = found.text.split("\n")
        return cls(Path(git_dir), Path(common_dir), Path(top[0]) if top else None, object_format)

    def fresh(self) -> "Repo":
        other = Repo(self.git_dir, self.common_dir, self.work_tree, self.object_format)
        other.author = self.author
        return other

    @property
    def root(self) -> Path:
        return self.work_tree or self.git_dir

    @cached_property
    def cache_dir(self) -> Path:
        return Path(caches.folder(str(self.common_dir)))

    @property
    def is_root_visiting(self) -> bool:
        """Whether files that git makes for us now would be closed to the repository's owner."""
        return hasattr(os, "geteuid") and os.geteuid() == 0 != self.common_dir.stat().st_uid

    @cached_property
    def is_partial(self) -> bool:
        """Whether reading an object may make git fetch it."""
        return bool(
            self.config.get("extensions.partialClone") or self.config.subsections("remote", "promisor")
        )

    @property
    def shallow_file(self) -> Path:
        return self.common_dir / "shallow"

    @property
    def is_shallow(self) -> bool:
        return self.shallow_file.exists()

    def shallow_edge(self) -> list[str]:
        """The commits whose parents a shallow clone lacks. Each seems to add every file."""
        return self.shallow_file.read_text().split() if self.is_shallow else []

    @cached_property
    def env(self) -> dict[str, str]:
        env = process.environment() | {"GIT_DIR": str(self.git_dir)}
        return env | {"GIT_WORK_TREE": str(self.work_tree)} if self.work_tree else env

    @cached_property
    def config(self) -> "Config":
        return Config(self)

    @cached_property
    def team_config(self) -> "Config":
        """The settings that the team commits, as they are in the work tree."""
        file = self.root / TEAM_CONFIG
        return Config(self, lambda: file.read_bytes() if file.is_file() else b"")

    def team_config_at(self, commit: str) -> "Config":
        return Config(self, lambda: self.run("cat-file", "blob", f"{commit}:{TEAM_CONFIG}").data)

    def run(
        self, *args: str, stdin: bytes = b"", timeout: float | None = None, detached: bool = False
    ) -> process.Result:
        return process.run(args, self.root, self.env, stdin=stdin, timeout=timeout, detached=detached)

    def git(self, *args: str, stdin: bytes = b"") -> str:
        """Return a command's output without its last newline, or raise GitError."""
        return self.run(*args, stdin=stdin).checked().text

    def try_git(self, *args: str) -> str | None:
        result = self.run(*args)
        return None if result.status else result.text


_Parsed = tuple[dict[str, list[str]], str | None]
_PARSED: dict[bytes, _Parsed] = {b"": ({}, None)}
"""The team's file is read from several commits, and is nearly always the same."""


class Config:
    """Reads all of git's configuration, or the text that `source` gives. Writes only the clone's own."""

    def __init__(self, repo: Repo, source: Callable[[], bytes] | None = None) -> None:
        self._repo, self._source = repo, source

    @property
    def fault(self) -> str | None:
        """Why the file cannot be parsed. It then has no values."""
        return self._parsed[1]

    @property
    def _values(self) -> dict[str, list[str]]:
        return self._parsed[0]

    @cached_property
    def _parsed(self) -> _Parsed:
        if not self._source:
            return self._parse(self._repo.run("config", "-z", "--list").checked())
        if (text := self._source()) not in _PARSED:
            _PARSED[text] = self._parse(self._repo.run("config", "--file", "-", "-z", "--list", stdin=text))
        return _PARSED[text]

    @staticmethod
    def _parse(listing: process.Result) -> _Parsed:
        values: dict[str, list[str]] = {}
        if listing.status:
            return values, listing.errors.strip().removeprefix("fatal: ").partition(" in standard input")[0]
        for item in listing.text.split("\0")[:-1]:
            key, has_value, value = item.partition("\n")
            values.setdefault(key, []).append(value if has_value else "true")
        return values, None

    def keys(self) -> set[str]:
        return set(self._values)

    def get_all(self, key: str) -> list[str]:
        section, *middle, name = key.split(".")
        return self._values.get(".".join([section.lower(), *middle, name.lower()]), [])

    def get(self, key: str) -> str | None:
        values = self.get_all(key)
        return values[-1] if values else None

    def flag(self, key: str, *, default: bool = False) -> bool:
        value = self.get(key)
        if value is None:
            return default
        if value.lower() in ("true", "yes", "on", "false", "no", "off", "") or value.isdecimal():
            return value.lower() not in ("false", "no", "off", "", "0")
        raise InvalidInput(
            f"the setting {key} is '{value}'", hint="set it to true or false with `git config`"
        )

    def choice(self, key: str, choices: tuple[str, ...]) -> str:
        """The setting's value, which must be one of `choices`; the first is the default."""
        value = (self.get(key) or choices[0]).lower()
        if value not in choices:
            raise InvalidInput(
                f"the setting {key} is '{value}', which is none of {', '.join(choices)}",
                hint=f"correct it in {TEAM_CONFIG}"
                if self._source
                else f"run `git config {key} {choices[0]}`",
            )
        return value

    def subsections(self, section: str, name: str) -> list[str]:
        """Each X for which `<section>.X.<name>` is set."""
        start, end = f"{section}.", f".{name}"
        found = (
            key[len(start) : -len(end)] for key in self._values if key.startswith(start) and key.endswith(end)
        )
        return [subsection for subsection in found if subsection]

    def set(self, key: str, value: str) -> None:
        self._change("--replace-all", "--", key, value)

    def add(self, key: str, value: str) -> None:
        self._change("--add", "--", key, value)

    def unset(self, key: str, value: str | None = None) -> None:
        if value is None:
            self._change("--unset-all", "--", key)
        else:
            self._change("--fixed-value", "--unset-all", "--", key, value)

    def reload(self) -> None:
        self.__dict__.pop("_parsed", None)

    def _change(self, *args: str) -> None:
        result = self._repo.run("config", "--local", *args)
        self.reload()
        if result.status != 5:  # Nothing to unset.
            result.checked()
