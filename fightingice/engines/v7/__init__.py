"""Engines 7.0 and 7.1, through their socket protocol."""
