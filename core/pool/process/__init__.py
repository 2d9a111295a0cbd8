"""Child processes: how they start, answer, are watched and end."""
