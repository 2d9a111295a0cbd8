"""Replays, ours and the engine's: reading, writing and checking them."""
