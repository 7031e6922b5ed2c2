"""`Lifeline`: entries across lines, typed relations and decision records."""

from git_lifeline.lifeline.writing import Writing


class Mesh(Writing):
    pass
