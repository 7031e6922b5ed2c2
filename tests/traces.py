"""Looking for a text everywhere that a repository or a folder could keep it."""

import subprocess

SECRET = "zyxhunterwvu"
"""One lower-case word, so that a search index would hold it as it is."""


def in_files(folder, text=SECRET):
    return sorted(
        str(path) for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
    )


def in_objects(clone, text=SECRET):
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return text.encode() in subprocess.run(dump, cwd=clone.path, capture_output=True, check=True).stdout


def traces(clone, text=SECRET):
    return in_files(clone.path, text) + (["an object"] if in_objects(clone, text) else [])


def is_shown(clone, text=SECRET):
    """Whether any answer has it, or anything that a push of the ledger would send."""
    sdk = clone.sdk
    answers = [
        sdk.history(),
        sdk.context().text,
        sdk.recall(text),
        sdk.review(),
        sdk.audit(),
        sdk.threads(closed=True),
    ]
    return text in repr(answers) + clone.git("log", "-p", "-m", "--glob=refs/lifeline/*")
