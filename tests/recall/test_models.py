import pytest

from git_lifeline.errors import LifelineError


def described(clone):
    return next(step for step in clone.sdk.doctor() if step.name == "recall")


def test_git_config_chooses_and_the_environment_wins(solo, monkeypatch):
    pytest.importorskip("huggingface_hub")
    solo.git("config", "lifeline.embedder", "multilingual")
    assert "paraphrase-multilingual" in described(solo).detail
    for off in ("lexical", "TF", "off"):
        monkeypatch.setenv("LIFELINE_EMBEDDER", off)
        assert described(solo).detail == "by words alone"


def test_a_committed_file_chooses_nothing(solo):
    (solo.path / ".lifeline").mkdir(exist_ok=True)
    solo.git("config", "--file", ".lifeline/config", "lifeline.embedder", "dense")
    assert described(solo).detail == "by words alone"


@pytest.mark.parametrize(
    ("value", "cause"), [("./gone", "no such folder"), ("dnese", "neither a folder"), (".", "tokenizer.json")]
)
def test_a_bad_setting_is_explained(solo, value, cause):
    pytest.importorskip("huggingface_hub")
    solo.git("config", "lifeline.embedder", value)
    with pytest.raises(LifelineError, match=cause) as raised:
        solo.sdk.recall("queue")
    assert "lifeline.embedder" in raised.value.hint
    assert not described(solo).ok
