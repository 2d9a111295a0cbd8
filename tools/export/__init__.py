"""Competition entries."""
