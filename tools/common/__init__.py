"""What several commands share: flags, printing, and checks on the files that they write."""
