"""`Lifeline`, the one way in. Each part is thin: it opens the line, and calls ops/."""

from git_lifeline.lifeline.batch import Batch
from git_lifeline.lifeline.installing import Installing
from git_lifeline.lifeline.knowledge import Knowledge
from git_lifeline.lifeline.mesh import Mesh
from git_lifeline.lifeline.reading import Reading
from git_lifeline.lifeline.reviewing import Reviewing
from git_lifeline.lifeline.serving import Serving
from git_lifeline.lifeline.syncing import Syncing
from git_lifeline.lifeline.upkeep import Upkeep
from git_lifeline.lifeline.writing import Writing


class Lifeline(Batch, Serving, Reading, Knowledge, Mesh, Writing, Reviewing, Syncing, Upkeep, Installing):
    """One line of one repository. Start with `Lifeline.open`."""
