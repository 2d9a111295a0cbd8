"""The champion's training: PPO against a league of opponents. Only this package needs torch."""
