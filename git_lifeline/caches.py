"""Where our caches are, and whether one is whole. The tool hook loads this, so it imports only `os`."""

import os

CATALOG = "catalog-12.sqlite"
"""Numbered by its schema and how it is filled, so that two versions can share a repository."""
GISTS = "gists-1.sqlite"
"""Numbered by the rules in model/gist.py and model/prose/."""

# Any write moves a file's mtime off this value, so one stat call shows that a cache was tampered with
# or that its writer died. An even number of seconds, which every file system can store.
_SEAL = 1_000_000_000


def folder(common_dir: str) -> str:
    """Only its owner can seal a cache, so each further Unix user has a folder of their own."""
    usual = os.path.join(common_dir, "lifeline")
    if not hasattr(os, "geteuid"):
        return usual
    owner = os.stat(usual if os.path.exists(usual) else common_dir).st_uid
    return usual if owner == os.geteuid() else f"{usual}-{os.geteuid()}"


def seal(path: str | os.PathLike[str]) -> None:
    """Mark a cache file as complete."""
    os.utime(path, (_SEAL, _SEAL))


def is_sealed(path: str | os.PathLike[str]) -> bool:
    """Whether a cache file exists and nothing wrote to it since `seal`."""
    return os.path.exists(path) and os.path.getmtime(path) == _SEAL
