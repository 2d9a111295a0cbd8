"""What a bot sees and answers, the simulator that it searches with, and the round loop."""
