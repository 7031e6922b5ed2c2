"""How the ledger reads. Pure: values in, text out."""
