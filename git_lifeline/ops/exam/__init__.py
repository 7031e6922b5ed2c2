"""Judging how well a ledger is kept."""
