"""What bots, games, leagues and plugins must offer, and what they are given."""
