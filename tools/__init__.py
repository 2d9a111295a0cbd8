"""The command line. Each module in `commands` is a command, and the other folders do their work."""
