"""The parts that several bots share. No bot imports anything else of another."""
