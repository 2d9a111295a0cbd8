"""The engines that run a fight: our simulator, and the official Java engines."""
