"""`Lifeline`: agent sessions and the synced folder."""

from git_lifeline.lifeline.handle import Handle


class Sessions(Handle):
    pass
