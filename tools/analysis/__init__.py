"""`sparring analyse`: where its games come from, who judges their moments, and its output."""
