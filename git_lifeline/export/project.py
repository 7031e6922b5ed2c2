"""What the site takes from the default branch: which paths are folders, images, and when records changed."""

import posixpath
import re
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import groupby

from git_lifeline.export.folder import image_name
from git_lifeline.git import history
from git_lifeline.git.objects import BadObject
from git_lifeline.git.process import GitError
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import globs, when

_MAX_IMAGE = 10 << 20
_RASTERS = {"png": rb"\x89PNG", "jpg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"(?s)RIFF....WEBP"}
_VERSIONS = 100


class Project:
    def __init__(self, ledger: Ledger) -> None:
        self._repo, self._objects = ledger.repo, ledger.objects
        self._tip = next(reversed(ledger.trunks.default_tips), None)
        self.images: dict[str, str] = {}
        """The blob of each image that a page shows, by its name in the site."""

    @cached_property
    def _paths(self) -> set[str]:
        with suppress(GitError):
            return history.listing(self._repo, self._tip) if self._tip else set()
        return set()

    @cached_property
    def _folders(self) -> set[str]:
        return set(map(posixpath.dirname, self._paths))

    def folder_of(self, path: str) -> str:
        """Where the default branch does not have the path, a name with a dot is taken for a file's."""
        path = path.strip("/") or "."
        if path not in self._paths and globs.is_glob(path):
            path = globs.folders([path])[0]
        elif path not in self._folders and (path in self._paths or "." in posixpath.basename(path)):
            path = posixpath.dirname(path)
        return "/".join(path.split("/")[:12]) or "."

    def image(self, path: str) -> str | None:
        """Its name in the site. Not SVG, which can hold a script."""
        with suppress(BadObject, GitError):
            if path in self._paths and (blob := self._objects.find(f"{self._tip}:{path}")):
                data = self._objects.read(blob, limit=_MAX_IMAGE)
                for ending in (ending for ending, start in _RASTERS.items() if re.match(start, data)):
                    self.images[name := image_name(data, ending)] = blob
                    return name
        return None

    def read(self, blob: str) -> bytes:
        return self._objects.read(blob)

    def first_had(self, file: str, text: str) -> datetime | None:
        """When a record's file last came to have this text or, failing that, last changed."""
        with suppress(GitError):
            commits = history.log(self._repo, [self._tip], f"-{_VERSIONS}", paths=[file]) if self._tip else []
            runs = groupby(
                commits, lambda one: self._objects.text(f"{one.id}:{file}").split() == text.split()
            )
            same = next((list(run) for is_same, run in runs if is_same), [])
            for commit in same[-1:] or commits[:1]:
                return when.of_commit(commit.time)
        return None
