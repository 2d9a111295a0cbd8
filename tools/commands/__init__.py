"""Write a bot once, then train it, test it and enter it.

example:
  sparring tournament --bots rules mcts --games 4
"""
