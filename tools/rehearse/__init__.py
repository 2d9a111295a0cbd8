"""Runs an entry as the organisers will."""
