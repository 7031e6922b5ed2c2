import pytest

from git_lifeline.install.component import attempt
from git_lifeline.install.program import MergeDriver
from git_lifeline.install.setup import git_components


@pytest.fixture
def diverged(project):
    assert all(component.install().ok for component in git_components(project.repo))
    project.write("LIFELINE.md", "base\n")
    project.commit()
    project.git("branch", "side")
    for branch in "side", "main":
        project.git("switch", branch)
        project.write("LIFELINE.md", f"base\n{branch}\n")
        project.commit()
    return project


def test_git_runs_the_driver_from_off_path(diverged):
    diverged.git("merge", "side")
    assert diverged.read("LIFELINE.md") == "merged LIFELINE.md\n"


@pytest.mark.parametrize("fault", ["fails", "is gone"])
def test_a_driver_that_cannot_merge_leaves_real_markers(diverged, monkeypatch, fault):
    monkeypatch.setenv("STATUS", "1")
    if fault == "is gone":
        diverged.program.unlink()
    assert diverged.git("merge", "side", check=False).returncode == 1
    assert diverged.read("LIFELINE.md") == "base\n<<<<<<< ours\nmain\n=======\nside\n>>>>>>> theirs\n"
    assert attempt("", MergeDriver(diverged.repo).check).ok == (fault == "fails")


def test_check_sees_an_overriding_attribute(diverged):
    diverged.write(".git/info/attributes", "*.md merge=union\n")
    assert "union" in attempt("", MergeDriver(diverged.repo).check).detail


def test_check_sees_a_launcher_whose_python_is_gone(diverged):
    diverged.write(diverged.program, "#!/gone/python\n", 0o755)
    assert "does not start" in attempt("", git_components(diverged.repo)[0].check).detail


def test_check_sees_a_program_of_another_version(diverged):
    diverged.write(diverged.program, "#!/bin/sh\necho git-lifeline 0.1.0\n", 0o755)
    assert "another version" in attempt("", git_components(diverged.repo)[0].check).detail


def test_someone_elses_driver_stays(project):
    project.git("config", "merge.lifeline.driver", "mine %A")
    driver = MergeDriver(project.repo)
    assert not attempt("", driver.install).ok
    assert not driver.remove().changed
    assert project.repo.config.get("merge.lifeline.driver") == "mine %A"
