import os
import sys
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from git_lifeline.git import process
from git_lifeline.model.actor import MARKERS
from tests.world import World

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

_CLIENT_VARIABLES = (
    "GIT_",
    "LIFELINE_",
    "THROUGHLINE_",
    "CLAUDE",
    "CURSOR_",
    "CODEX_",
    "COPILOT_",
    "OPENCODE",
    "GEMINI_",
    "XDG_",
    "PRE_COMMIT",
)


def isolate(monkeypatch, home):
    """Keep the developer's HOME, git config and agent out, and put our program on PATH."""
    (home / ".gitconfig").write_text(
        "[init]\ndefaultBranch = main\n[pull]\nrebase = false\n[maintenance]\nauto = false\n"
    )
    for name in [name for name in os.environ if name.startswith(_CLIENT_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in ("AGENT", "AI_AGENT", *chain(*MARKERS.values())):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    isolate(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def git_calls(monkeypatch):
    """The arguments of each git that this process starts."""
    calls, spawn = [], process.spawn
    monkeypatch.setattr(process, "spawn", lambda args, *a, **k: calls.append(args) or spawn(args, *a, **k))
    return calls


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture(scope="session")
def template_world(tmp_path_factory):
    """Gives a world in which to build repositories once, for `World.copy`. Each takes dozens of git calls."""

    @contextmanager
    def building():
        with pytest.MonkeyPatch.context() as monkeypatch:
            isolate(monkeypatch, tmp_path_factory.mktemp("home"))
            yield World(tmp_path_factory.mktemp("templates"))

    return building


@pytest.fixture(scope="session")
def templates(template_world):
    with template_world() as world:
        world.repo("solo").commit("Start", {"README.md": "A project.\n"})
        origin, founder = world.bare("origin.git"), world.repo("founder")
        founder.sdk.init()
        founder.commit("Start", {"README.md": "A project.\n"})
        founder.git("push", "-q", "--no-verify", origin.path, "main")
        for name in ("laptop", "desktop"):
            world.clone(origin, name)
    return world.path


@pytest.fixture
def solo(world, templates):
    """A repository with one commit and no remote, where `init` never ran."""
    return world.copy(templates / "solo")


@pytest.fixture
def origin(world, templates):
    """A bare remote whose one commit holds a README and what `init` writes. It has no entries."""
    return world.copy(templates / "origin.git")


@pytest.fixture
def laptop(world, templates, origin):
    """A clone of `origin` as it was at first, where `init` has run."""
    return world.copy(templates / "laptop")


@pytest.fixture
def desktop(world, templates, origin):
    return world.copy(templates / "desktop")


@pytest.fixture
def without_us():
    """An environment whose PATH lacks our program."""
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "git-lifeline").exists()]
    return {"PATH": os.pathsep.join(folders)}
