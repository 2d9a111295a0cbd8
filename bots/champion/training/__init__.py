"""Self-play against a league. Only this needs torch."""
