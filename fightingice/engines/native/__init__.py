"""Our simulator as an engine, in lockstep and in real time."""
