"""Check, watch, hear, share or convert stored games, the engine's .dat files and Reversi's PGN.

example:
  sparring replay verify results/first
"""
