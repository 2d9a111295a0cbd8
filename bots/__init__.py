"""The built-in bots and their training, a folder for each method."""
