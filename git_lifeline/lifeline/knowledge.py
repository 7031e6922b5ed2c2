"""`Lifeline`: why a file is as it is, and how well the ledger is kept."""

from git_lifeline.lifeline.writing import Writing


class Knowledge(Writing):
    pass
