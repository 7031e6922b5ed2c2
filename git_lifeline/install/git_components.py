"""What `init` installs in every repository."""

from git_lifeline.git.repo import Repo
from git_lifeline.install.component import Component
from git_lifeline.install.edited_file import EditedFile
from git_lifeline.install.local import is_local
from git_lifeline.install.marked_block import MarkedBlock
from git_lifeline.install.merge_driver import MergeDriver
from git_lifeline.install.pre_push import PrePushHook
from git_lifeline.install.program import Program

_ATTRIBUTES = MarkedBlock("LIFELINE*.md merge=lifeline -text\n.lifeline/outbox/** -text")


def git_components(repo: Repo) -> list[Component]:
    if is_local(repo):
        return guard_components(repo)
    attributes = (
        [EditedFile(repo, "attributes", ".gitattributes", _ATTRIBUTES, "init")] if repo.work_tree else []
    )
    return [Program(repo), *attributes, MergeDriver(repo), PrePushHook(repo)]


def guard_components(repo: Repo) -> list[Component]:
    """The pre-push hook and what it needs."""
    return [Program(repo), PrePushHook(repo)]
