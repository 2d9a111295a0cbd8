"""The referees of a fight: our simulator, and the official Java engines."""
