"""Importing a folder of decision records."""
