"""Run a paper's whole experiment, and print our figures beside its own.

example:
  sparring reproduce entertainer
"""
