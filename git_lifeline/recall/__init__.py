"""Search over documents: analysis, the Whoosh index, ranking and the optional embedder."""
