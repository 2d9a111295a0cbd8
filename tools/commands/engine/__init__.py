"""Make the official Java engines available.

example:
  sparring engine install 4.5
"""
