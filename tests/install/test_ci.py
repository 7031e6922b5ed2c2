"""The files that `init --ci` writes. tests/stories/test_ci.py runs them."""

import json
import shutil
from importlib import metadata

import pytest
import yaml

from git_lifeline import InvalidInput
from git_lifeline.git.repo import Repo
from git_lifeline.install import ci
from tests.world import run

GITHUB, GITLAB, ROOT = ".github/workflows/lifeline.yml", ".gitlab/ci/lifeline.yml", ".gitlab-ci.yml"


def each(clone, host, action):
    return [getattr(one, action)() for one in ci.components(Repo.discover(clone.path), host)]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@needs("actionlint")
def test_actionlint_accepts_it(solo):
    solo.git("branch", "-m", "c++/trunk")
    each(solo, "github", "install")
    run(["actionlint"], solo.path)


def test_no_template_reaches_a_shell(solo):
    each(solo, "github", "install")
    flow = yaml.safe_load((solo.path / GITHUB).read_text())
    assert flow["permissions"] == {} and "pull_request_target" not in flow[True]  # YAML reads `on` so.
    assert not any("${{" in step.get("run", "") for job in flow["jobs"].values() for step in job["steps"])


def test_gitlabs_schema_accepts_it(solo):
    pytest.importorskip("check_jsonschema")
    each(solo, "gitlab", "install")
    run(["check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", GITLAB, ROOT], solo.path)


@needs("shellcheck")
def test_shellcheck_accepts_gitlabs_scripts(solo):
    each(solo, "gitlab", "install")
    shared, *jobs = yaml.safe_load((solo.path / GITLAB).read_text()).values()
    for job in jobs:
        run(
            ["shellcheck", "-s", "sh", "-"], solo.path, stdin="".join(shared["before_script"] + job["script"])
        )


@pytest.mark.parametrize("host", ci.HOSTS)
def test_it_is_written_once_and_removed_whole(solo, host):
    assert all(step.changed for step in each(solo, host, "install"))
    assert all(
        step.ok and not step.changed for step in each(solo, host, "install") + each(solo, host, "check")
    )
    assert all(step.changed for step in each(solo, host, "remove"))
    assert not solo.git("status", "--porcelain")
    with pytest.raises(InvalidInput):
        each(solo, "jenkins", "install")


def test_the_users_text_is_never_touched(solo):
    each(solo, "github", "install")
    for text in ((solo.path / GITHUB).read_text().replace("ubuntu-latest", "ours"), "name: theirs\n"):
        path = solo.write(GITHUB, text)
        each(solo, "github", "install"), each(solo, "github", "remove")
        assert path.read_text() == text
    root = solo.write(ROOT, "test: {script: make}\n")
    assert f"local: {GITLAB}" in each(solo, "gitlab", "install")[1].mend
    assert root.read_text() == "test: {script: make}\n"
    solo.write(ROOT, f"include: {GITLAB}\n")
    assert all(step.ok for step in each(solo, "gitlab", "check"))
    assert not any(step.ok for step in each(solo, "gitlab", "remove")) and (solo.path / GITLAB).exists()


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://me:secret@git.example.org/a/b.git", "git+https://git.example.org/a/b.git@abc"),
        ("https://git.example.org/b.git?token=secret", ""),
        ("https://localhost:3000/b.git", ""),
        ("ssh://git@git.example.org/b.git", ""),
        ("file:///home/me/b", ""),
    ],
)
def test_the_source_is_one_that_a_runner_can_use(solo, monkeypatch, tmp_path, url, source):
    (tmp_path / "direct_url.json").write_text(json.dumps({"url": url, "vcs_info": {"commit_id": "abc"}}))
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(tmp_path))
    [step] = each(solo, "github", "install")
    assert yaml.safe_load((solo.path / GITHUB).read_text())["env"]["LIFELINE_SOURCE"] == source
    assert ("set LIFELINE_SOURCE" in step.detail) == (not source)
