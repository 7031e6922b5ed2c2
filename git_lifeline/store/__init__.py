"""Where the ledger lives: refs, blobs and the catalog derived from them."""
