"""Two machines with no remote, and a folder that two real Syncthing instances keep in step on loopback."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from git_lifeline import Stream
from tests.world import run

pytestmark = pytest.mark.skipif(not shutil.which("syncthing"), reason="Syncthing is not installed")

CONFIG = """\
<configuration version="35">
  <folder id="box" path="{folder}" rescanIntervalS="1" fsWatcherEnabled="false">
    <device id="{id}"/><device id="{peer_id}"/><maxConflicts>-1</maxConflicts>
  </folder>
  <device id="{id}"><address>tcp://127.0.0.1:{port}</address></device>
  <device id="{peer_id}"><address>tcp://127.0.0.1:{peer_port}</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://127.0.0.1:{port}</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <announceLANAddresses>false</announceLANAddresses>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <crashReportingEnabled>false</crashReportingEnabled>
    <urAccepted>-1</urAccepted>
    <startBrowser>false</startBrowser>
    <setLowPriority>false</setLowPriority>
    <reconnectionIntervalS>5</reconnectionIntervalS>
  </options>
</configuration>
"""


class Machine:
    def __init__(self, clone):
        self.clone, self.name = clone, clone.path.name
        self.home, self.folder = (clone.path.with_name(f"{self.name}-{part}") for part in ("home", "box"))
        self.folder.mkdir()
        made = run(["syncthing", "generate", f"--home={self.home}", "--skip-port-probing"], self.folder)
        self.id = re.search(r"(\w{7}-){7}\w{7}", made.stdout + made.stderr)[0]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.stream = Stream(self.folder / ".throughline", machine=self.name)
        clone.git("config", "lifeline.stream", self.stream.root)

    def pair(self, peer):
        (self.home / "config.xml").write_text(
            CONFIG.format(**vars(self), peer_id=peer.id, peer_port=peer.port)
        )

    @contextmanager
    def online(self):
        command = [
            "syncthing",
            "serve",
            f"--home={self.home}",
            "--no-browser",
            "--no-restart",
            "--no-upgrade",
        ]
        with (
            (self.home / "log").open("ab") as log,
            subprocess.Popen(command, stdout=log, stderr=log) as process,
        ):
            try:
                yield
            finally:
                process.terminate()

    def contents(self):
        try:
            return {path.relative_to(self.folder): path.read_bytes() for path in self.folder.rglob("*.jsonl")}
        except FileNotFoundError:  # Renamed as we looked.
            return {self.name: b""}

    def read(self):
        return [
            event["summary"] for event in self.clone.json("stream", "read", "--cursor", self.home / "cursor")
        ]


def connect(one, two, until=lambda contents: True):
    with ExitStack() as stack:
        for machine in (one, two):
            stack.enter_context(machine.online())
        deadline = time.monotonic() + 90
        while not ((contents := one.contents()) == two.contents() and until(contents)):
            assert time.monotonic() < deadline, (one.home / "log").read_text()
            time.sleep(0.1)


def test_machines_that_worked_apart_agree_after_reconnecting(world, solo):
    laptop, desktop = machines = [
        Machine(world.clone(solo, name, init=False)) for name in ("laptop", "desktop")
    ]
    for machine, peer in ((laptop, desktop), (desktop, laptop)):
        machine.pair(peer)
        machine.clone.git("remote", "remove", "origin")
        machine.clone.sdk.sync_folder(machine.folder)
    laptop.clone.decide("Together")
    connect(laptop, desktop)
    assert laptop.read() == desktop.read() == ["Together"]

    for machine in machines:
        machine.stream.emit("handoff", f"Said on the {machine.name}")
        machine.clone.decide(f"Decided on the {machine.name}")
    shown = {machine: machine.read() for machine in machines}
    connect(laptop, desktop, until=lambda contents: any("sync-conflict" in str(path) for path in contents))

    for machine in machines:
        assert sorted(shown[machine] + machine.read()) == [
            f"{verb} on the {name}" for verb in ("Decided", "Said") for name in ("desktop", "laptop")
        ]
        assert machine.read() == []
        conflicts = [path for path in machine.contents() if "sync-conflict" in path.name]
        assert [path.name for path in conflicts] == list(machine.stream.health().conflicts)
        assert all(path.parts[0] == ".throughline" for path in conflicts)
        machine.clone.sdk.sync_folder()
        machine.clone.cli("verify")
    assert len(laptop.clone.ids()) == 3
    assert laptop.clone.view.read_bytes() == desktop.clone.view.read_bytes()
