"""Teaching a language model to fight, by DAgger: it plays, and a teacher labels its states."""
