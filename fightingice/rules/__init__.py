"""The fight, frame by frame. Matches, search and training all run on these functions."""
