"""Checking and watching stored games, for `sparring replay`."""
