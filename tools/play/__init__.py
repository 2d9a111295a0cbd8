"""A person against a bot. Games run in the main thread, and the page's server in others."""
