"""`Lifeline`: remotes, the guard and setting up."""

from git_lifeline.lifeline.handle import Handle


class Syncing(Handle):
    pass
