"""What the ledger means. Pure, and standard library only."""
