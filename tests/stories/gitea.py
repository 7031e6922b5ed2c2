"""A Gitea that listens on loopback."""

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
    if not shutil.which("gitea"):
        pytest.skip("gitea is not on PATH")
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
