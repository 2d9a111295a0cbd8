"""Check or watch stored games, and the engine's .dat files.

example:
  sparring replay verify results/first
"""
