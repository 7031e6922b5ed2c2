"""Carrying the ledger, and news of it, through a folder that something else syncs."""
