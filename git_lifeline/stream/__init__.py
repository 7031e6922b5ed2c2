"""The throughline/v1 protocol: events that travel between machines in a synced folder."""
