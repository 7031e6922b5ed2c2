"""The branches that may write to the ledger: the default branch, and those that it names as its equals.

Whatever is checked out may be a stranger's, so nothing here goes by HEAD or by what a local branch tracks.
"""

from contextlib import closing, suppress
from functools import cached_property

from git_lifeline.git import refs, worktree
from git_lifeline.git import remote as remotes
from git_lifeline.git.history import is_ancestor
from git_lifeline.git.objects import BadObject, Objects
from git_lifeline.git.process import GitError
from git_lifeline.git.repo import TEAM_CONFIG, Config, Repo
from git_lifeline.model.branch import DETACHED
from git_lifeline.store.binding import Binding


class Trunks:
    def __init__(self, repo: Repo, objects: Objects, binding: Binding) -> None:
        self._repo, self._objects = repo, objects
        self.remote = binding.remote if binding.public else remotes.code_remote(repo)

    @cached_property
    def default_name(self) -> str | None:
        return remotes.default_branch(self._repo, self.remote, self._objects.find)

    @cached_property
    def _remotes(self) -> list[str]:
        """Hosts do not copy our refs into a fork, so the project's own branch counts there too."""
        return list(dict.fromkeys(filter(None, (self.remote, remotes.upstream(self._repo)))))

    @cached_property
    def default_tips(self) -> list[str]:
        """The project's own is last. Only with no remote is it the local branch."""
        if remotes.remotes(self._repo):
            found = [default_tip(self._repo, self._objects, remote) for remote in self._remotes]
        else:
            name = remotes.local_default_branch(self._repo, self._objects.find)
            found = [name and self._objects.find(f"refs/heads/{name}")]
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def newest_tips(self) -> list[str | None]:
        """The project's default branch, and HEAD if that is on it, as it may have commits to push."""
        return [*self.default_tips[-1:], None if self.side_branch else self._objects.find("HEAD")]

    @cached_property
    def config(self) -> Config:
        """The team's settings as the default branch has them."""
        text = b""
        with suppress(GitError, BadObject):  # A partial clone may be unable to fetch it.
            blobs = (self._objects.find(f"{tip}:{TEAM_CONFIG}") for tip in reversed(self.default_tips))
            text = next(map(self._objects.read, filter(None, blobs)), b"")
        return Config(self._repo, lambda: text)

    @cached_property
    def tips(self) -> list[str]:
        homes = [f"refs/remotes/{remote}/" for remote in self._remotes]
        if not remotes.remotes(self._repo):
            homes = ["refs/heads/"]
        named = [home + name for home in homes for name in self.config.get_all("lifeline.trunks")]
        # Listed, and not looked up, since git would read `develop~1` as a commit.
        found = refs.tips(self._repo, *named) if named else {}
        return list(dict.fromkeys([*self.default_tips, *filter(None, map(found.get, named))]))

    def has(self, branch: str) -> bool:
        return branch == self.default_name or branch in self.config.get_all("lifeline.trunks")

    @cached_property
    def side_branch(self) -> str | None:
        """The branch that is checked out, or DETACHED, unless it is one of these."""
        repo = self._repo
        branch = worktree.branch(repo) or DETACHED
        if not repo.work_tree or self.has(branch):
            return None
        if self.default_name:
            return branch
        # With no default branch in sight, nothing could land. But a clone that was made for one branch or
        # commit would know the default branch if it were that.
        specs = repo.config.get_all(f"remote.{self.remote}.fetch")
        is_narrow = not any("refs/heads/*" in spec for spec in specs)
        return branch if self.remote and (branch == DETACHED or is_narrow) else None

    def is_pushed(self, branch: str) -> bool:
        return bool(self.remote and self._objects.find(f"refs/remotes/{self.remote}/{branch}"))


def copy_ref(remote: str) -> str:
    """Where our own fetches keep the remote's default branch, so that the user's copy does not move."""
    return f"refs/lifeline-default/{remote}"


def drop_needless_copy(repo: Repo, remote: str) -> None:
    with closing(Objects(repo)) as objects:
        copy = objects.find(copy_ref(remote))
        if copy and copy == _tracked(repo, objects, remote):
            refs.assign(repo, {copy_ref(remote): None})


def _tracked(repo: Repo, objects: Objects, remote: str) -> str | None:
    return next(filter(None, map(objects.find, remotes.default_branches(repo, remote))), None)


def default_tip(repo: Repo, objects: Objects, remote: str) -> str | None:
    tracked, copy = _tracked(repo, objects, remote), objects.find(copy_ref(remote))
    # The copy counts only while it is ahead. After a forced push it holds what was taken out.
    is_ahead = copy and copy != tracked and (not tracked or is_ancestor(repo, tracked, copy))
    return copy if is_ahead else tracked
