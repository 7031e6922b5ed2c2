"""Text in a project's commits that no person wrote for them: bots' messages, and templates."""

import re

from git_lifeline.git.history import Commit
from git_lifeline.git.repo import Repo

_BOT = re.compile(
    r"(?i)\[bot\]|[-_ ](?:ro)?bot$|^(?:bot|dependabot|renovate|github[- ]actions|(?:hosted )?weblate)$"
)
# These commit under a bot's account too, but they make choices and say why.
_CODING_AGENT = re.compile(r"(?i)agent|claude|codex|copilot|cursor|devin|gemini|jules|openhands")
_FOLDERS = ("./", "docs/", ".github/", ".gitlab/", ".gitea/", ".forgejo/", ".azuredevops/")
_TEMPLATE = re.compile(r"(?i)(?:pull|merge)_request_template|\.gitmessage")


def is_by_bot(commit: Commit) -> bool:
    is_bot = _BOT.search(commit.name) or "[bot]@" in commit.email
    return bool(is_bot) and not _CODING_AGENT.search(commit.name)


def template_lines(repo: Repo, commit: str = "HEAD") -> set[str]:
    """The lines of the templates for pull requests and commits."""

    def listed(*arguments: str) -> list[list[str]]:
        rows = repo.git("ls-tree", "-z", "--full-tree", *arguments).split("\0")[:-1]
        return [row.split(maxsplit=3) for row in rows]

    paths = [path for *_, path in listed(commit, "--", *_FOLDERS) if _TEMPLATE.search(path)]
    blobs = [id_ for _, kind, id_, _ in listed("-r", commit, "--", *paths) if kind == "blob"] if paths else []
    texts = (repo.run("cat-file", "blob", id_).data.decode("utf-8-sig", errors="replace") for id_ in blobs)
    return {line.strip() for text in texts for line in text.splitlines() if re.search(r"\w{2}", line)}
