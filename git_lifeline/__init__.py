"""Keeps the reasoning behind a project as an append-only ledger inside git."""

__version__ = "0.1.0"
