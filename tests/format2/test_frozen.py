"""A ledger with redactions opens with the same answers. ledger.bundle and answers.json are never edited."""

import json
from pathlib import Path

from tests.format1.test_frozen import within

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "answers.json").read_text("utf-8"))


def test_format_2_gives_the_same_answers_and_is_not_restarted_again(world):
    remote = world.bare("origin.git")
    remote.git("fetch", "-q", HERE / "ledger.bundle", "refs/*:refs/*")
    frozen = world.clone(remote, "frozen")
    for command, expected in ANSWERS["answers"].items():
        assert within(expected, frozen.json(*command.split())) == expected, command
    frozen.sdk.rebuild()
    assert frozen.view.read_bytes().partition(b"## Entries")[2].decode() == ANSWERS["view"]
    assert frozen.git("rev-parse", "--glob=refs/lifeline/*") == remote.git(
        "rev-parse", "--glob=refs/lifeline/*"
    )
    assert frozen.sdk.log("note", "Again", dedup_key="queue-1").status == "duplicate"
    new = frozen.decide("New", thread="queue")
    assert frozen.sdk.sync()[0].sent == 1 and new in remote.ids()
