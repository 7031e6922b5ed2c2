"""How git is spoken. Nothing here knows what an entry is."""
