"""Keeps the compiler out of games."""

from sparring.fightingice.bot_api.simulation import Simulation
from sparring.fightingice.bot_api.view import View


def warm_up_view(view: View) -> None:
    """Use all that a view offers, so that a bot with no `warm_up` of its own compiles nothing."""
    present = view.present()
    present.step(view.legal_actions[0])
    present.play(frames=1)
    present.rollout(frames=1)
    _ = present.distance, present.over, Simulation.new_round(view.rules)
