"""`export`: a line as JSON for programs, or as a static site for people."""
