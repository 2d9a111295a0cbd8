"""Bots under a debugger: in a stored game, and in a single new one."""
