"""`Lifeline`: importing a folder of decision records."""

from git_lifeline.lifeline.handle import Handle


class Importing(Handle):
    pass
