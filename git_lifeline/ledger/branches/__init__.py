"""Decisions that wait for their branch: recording branches, landing, and what is in force in a checkout."""
