"""Which embedding model the user chose, and where its files are."""

import os
from importlib.util import find_spec
from pathlib import Path

from git_lifeline.errors import LifelineError
from git_lifeline.git.repo import Repo
from git_lifeline.report import Reporter

_NAMED = {
    "dense": "Xenova/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_WORDS_ALONE = ("", "lexical", "tf", "off", "none", "false")
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_TOKENIZER, _WEIGHTS = "tokenizer.json", ("onnx/model.onnx", "model.onnx")
_HINT = (
    "set lifeline.embedder, or LIFELINE_EMBEDDER, to `dense`, `multilingual`, `off`,"
    " or a Hugging Face model or a folder with tokenizer.json and model.onnx"
)


class UnusableModel(LifelineError):
    def __init__(self, model: str, cause: object, hint: str = _HINT) -> None:
        first_line = str(cause).strip().partition("\n")[0]
        super().__init__(f"cannot load the embedding model '{model}': {first_line}", hint=hint)


def chosen(repo: Repo) -> str | None:
    """Return the model's name or folder, or None to search by words alone.

    The committed .lifeline/config is not read, so that cloning a project never leads to a download.
    """
    if model := os.environ.get("LIFELINE_EMBEDDER", "").strip():
        return _resolve(model, Path())
    return _resolve((repo.config.get("lifeline.embedder") or "").strip(), repo.root)


def _resolve(model: str, base: Path) -> str | None:
    if model.lower() in _WORDS_ALONE:
        return None
    if model.lower() in _NAMED:
        return _NAMED[model.lower()]
    folder = base / os.path.expanduser(model)  # noqa: PTH111  Path.expanduser fails on an unknown user.
    return str(folder.absolute()) if folder.is_dir() or model.startswith((".", "~")) else model


def describe(repo: Repo) -> str:
    """Say how recall will search, or raise what it would raise. Nothing is downloaded or run."""
    if not (model := chosen(repo)):
        return "by words alone"
    require_libraries()
    later = "" if _files_here(model) else ", which the next search downloads"
    return f"by words and with the embedding model {model}{later}"


def require_libraries() -> None:
    for name in _LIBRARIES:
        if not find_spec(name):
            raise LifelineError(
                f"lifeline.embedder or LIFELINE_EMBEDDER asks for embeddings, but {name} is not installed",
                hint="in a clone of git-lifeline, run `pipx install --force '.[embeddings]'`",
            )


def locate(model: str, reporter: Reporter) -> tuple[Path, Path]:
    """Return the tokenizer and the weights, touching the network only if they are not here yet."""
    if found := _files_here(model):
        return found
    from huggingface_hub import errors, hf_hub_download

    reporter.notice(f"downloading the embedding model {model}")
    try:
        tokenizer = hf_hub_download(model, _TOKENIZER)
        try:
            weights = hf_hub_download(model, _WEIGHTS[0])
        except errors.EntryNotFoundError:
            weights = hf_hub_download(model, _WEIGHTS[1])
    except errors.LocalEntryNotFoundError as error:
        cause = "Hugging Face cannot be reached, or does not serve its files"
        raise UnusableModel(model, cause, f"check the name and the connection, or {_HINT}") from error
    except Exception as error:  # The client and its HTTP library share no narrower class.
        raise UnusableModel(model, error) from error
    return Path(tokenizer), Path(weights)


def _files_here(model: str) -> tuple[Path, Path] | None:
    if (folder := Path(model)).is_absolute():
        if not folder.is_dir():
            raise UnusableModel(model, "no such folder")
        for name in _WEIGHTS:
            if (folder / name).is_file() and (folder / _TOKENIZER).is_file():
                return folder / _TOKENIZER, folder / name
        raise UnusableModel(model, f"the folder needs {_TOKENIZER}, and {' or '.join(_WEIGHTS)}")
    if model.count("/") != 1:
        raise UnusableModel(model, "it is neither a folder nor of the form owner/name")
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer, *candidates = (try_to_load_from_cache(model, name) for name in (_TOKENIZER, *_WEIGHTS))
    except ValueError as error:
        raise UnusableModel(model, error) from error
    weights = next((path for path in candidates if isinstance(path, str)), None)
    return (Path(tokenizer), Path(weights)) if isinstance(tokenizer, str) and weights else None
