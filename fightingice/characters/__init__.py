"""Characters' tables: the ones that we ship, and how others are found, read and varied."""
