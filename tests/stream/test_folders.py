import pytest

from git_lifeline.errors import InvalidInput
from git_lifeline.stream.folders import NotMounted, find_root
from git_lifeline.stream.stream import Stream


@pytest.mark.parametrize(
    ("adapter", "place"),
    [
        (None, "Dropbox"),
        ("google-drive", "Google Drive"),
        ("google-drive", "Library/CloudStorage/GoogleDrive-a@example.com/My Drive"),
        ("icloud", "Library/Mobile Documents/com~apple~CloudDocs"),
        ("onedrive", "OneDrive"),
        ("onedrive", "Library/CloudStorage/OneDrive-Personal"),
        ("local", "."),
    ],
)
def test_adapters_find_their_folder(stream_home, adapter, place):
    (stream_home / place).mkdir(parents=True, exist_ok=True)
    Stream(adapter=adapter).emit("note", "hello")
    assert [event.summary for event in Stream(stream_home / place / ".throughline").read()] == ["hello"]


def test_the_most_direct_choice_wins(stream_home, monkeypatch):
    monkeypatch.setenv("DROPBOX_DIR", "~/box")
    assert find_root() == stream_home / "box/.throughline"
    monkeypatch.setenv("THROUGHLINE_ROOT", "~/variable")
    assert find_root() == stream_home / "variable"
    assert find_root(adapter="dropbox") == stream_home / "box/.throughline"
    assert find_root("~/flag", "dropbox") == stream_home / "flag"


@pytest.mark.parametrize("where", [{}, {"adapter": "google-drive"}, {"root": "~/mnt/.throughline"}])
def test_an_unmounted_folder_is_an_error_and_is_not_created(stream_home, where):
    stream = Stream(**where)
    for action in (lambda: stream.emit("note", "lost"), lambda: stream.read("~/cursor"), stream.health):
        with pytest.raises(NotMounted):
            action()
    assert not any(stream_home.iterdir())


def test_reading_a_stream_nobody_wrote_to_creates_nothing(stream_home):
    stream = Stream(adapter="local")
    assert (stream.read(), stream.health().last_sync) == ([], None)
    assert not any(stream_home.iterdir())


def test_an_unknown_adapter_is_refused():
    with pytest.raises(InvalidInput, match="no adapter 'floppy'"):
        Stream(adapter="floppy")
