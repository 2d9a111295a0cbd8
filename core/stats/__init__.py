"""Ratings, sequential tests and think times."""
