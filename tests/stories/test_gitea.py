"""The team's story over real HTTP, against a Gitea that listens on loopback."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import suppress

import pytest

from tests.world import run

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="gitea is not on PATH")

PASSWORD = "only-for-this-test"
SETTINGS = """\
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


def eventually(attempt):
    """Gitea starts, and works out whether a pull request can be merged, in its own time."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(urllib.error.URLError, ConnectionError):
            return attempt()
        time.sleep(0.1)
    return attempt()


class Gitea:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def api(self, user, method, path, **body):
        login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{self.url}/api/v1/{path}", json.dumps(body).encode(), headers, method=method
        )
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.loads(response.read() or "null")

    def clone(self, world, user, project, name, *, init=True):
        helper = f"credential.helper=!f() {{ echo username={user}; echo password={PASSWORD}; }}; f"
        return world.clone(f"{self.url}/{project}.git", name, "-c", helper, init=init)


@pytest.fixture
def gitea(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    home = tmp_path / "gitea"
    home.mkdir()
    (home / "app.ini").write_text(SETTINGS.format(port=port))
    program = ["gitea", "--work-path", home, "--custom-path", home / "custom", "--config", home / "app.ini"]
    env = {"HOME": str(home)}
    run([*program, "migrate"], home, env=env)
    account = (
        f"--username founder --password {PASSWORD} --email founder@example.org --must-change-password=false"
    )
    run([*program, "admin", "user", "create", "--admin", *account.split()], home, env=env)
    with subprocess.Popen([*program, "web"], cwd=home, env=os.environ | env) as server:
        try:
            host = Gitea(port)
            eventually(lambda: host.api("founder", "GET", "user"))
            yield host
        finally:
            server.kill()


def test_two_clones_and_a_fork(world, gitea):
    gitea.api("founder", "POST", "user/repos", name="shop", private=True, auto_init=True, readme="Default")
    laptop, desktop = (gitea.clone(world, "founder", "founder/shop", name) for name in ("laptop", "desktop"))

    # Plain git carries the ledger, and the hook's side push gets its password from the helper.
    ids = [laptop.decide("Queue in Postgres"), laptop.sdk.checkpoint("queue", next=["Add retries"]).id]
    laptop.commit("Queue")
    assert "warning" not in laptop.try_git("push", "-q", status=0).stderr
    desktop.git("clean", "-fq")  # Its own `init` wrote the files that are about to arrive.
    desktop.git("pull", "-q")
    assert desktop.ids() == ids and desktop.sdk.status().ahead == 0

    ids += [laptop.decide("Retry three times"), desktop.decide("Cache in Redis")]
    for clone in (laptop, desktop, laptop):
        clone.sdk.sync()
    assert laptop.ids() == ids and laptop.view.read_bytes() == desktop.view.read_bytes()

    # A contributor who may only read, and who never ran `init`, sends nothing but a branch.
    account = {"email": "forker@example.org", "password": PASSWORD, "must_change_password": False}
    gitea.api("founder", "POST", "admin/users", username="forker", **account)
    gitea.api("founder", "PUT", "repos/founder/shop/collaborators/forker", permission="read")
    gitea.api("forker", "POST", "repos/founder/shop/forks")
    fork = gitea.clone(world, "forker", "forker/shop", "fork", init=False)
    fork.git("switch", "-qc", "jitter")
    theirs, proposal = fork.decide("Add jitter"), fork.decide("Drop the cache", propose=True)
    fork.commit("Jitter", {"jitter.py": "pass\n"})
    fork.git("push", "-q", "origin", "jitter")
    assert fork.git("ls-remote", "origin", "refs/lifeline/*") == ""
    pulls = "repos/founder/shop/pulls"
    number = gitea.api("forker", "POST", pulls, title="Jitter", head="forker:jitter", base="main")["number"]
    laptop.sdk.sync()
    assert theirs not in laptop.ids()

    eventually(lambda: gitea.api("founder", "POST", f"{pulls}/{number}/merge", Do="squash"))
    laptop.git("restore", "LIFELINE.md")
    laptop.git("pull", "-q")
    assert laptop.ids() == [*ids, theirs] and [each.entry.id for each in laptop.sdk.review()] == [proposal]
    for clone in (laptop, desktop):
        clone.sdk.sync()
    assert laptop.view.read_bytes() == desktop.view.read_bytes() and desktop.sdk.verify().entries == 5

    # A wrong password is an error that counts what is waiting, and loses nothing.
    desktop.decide("Unsent")
    desktop.git("config", "credential.helper", "!f() { echo username=founder; echo password=wrong; }; f")
    assert "1 entry not pushed" in desktop.cli("sync", status=1).stderr
