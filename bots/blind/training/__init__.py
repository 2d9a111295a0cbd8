"""`train blind`: the noise model for a sound set, and the prior of the opponent's actions."""
