"""The pre-push guard."""
