"""What one can do with the ledger. Nothing here prints."""
