"""The built-in plugins, which use the same hooks as anyone else's."""
