"""`sparring tune`: a search of a bot's options, and the confirmation of its winner."""
