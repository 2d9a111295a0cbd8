"""What the fighting benchmarks share."""

from sparring.core import Bot
from sparring.fightingice import Action, Key, Simulation, Terms, View, find_tables
from sparring.fightingice.characters.roster import DEFAULT_CHARACTER, character_folders

CLOSE_RANGE = 110
ROLLOUT_FRAMES = 60
PYTHON_FIGHTER = f"{__file__}:PythonFighter"


def bench_character() -> str:
    """ZEN, as the peers play it, once an engine is installed."""
    return "ZEN" if "ZEN" in character_folders() else DEFAULT_CHARACTER


def close_range() -> Simulation:
    """Two fighters who have walked up to each other."""
    tables = find_tables(bench_character())
    simulation = Simulation.new_round(Terms((tables, tables)).rules())
    while simulation.distance > CLOSE_RANGE:
        simulation.step(Key.RIGHT, Key.LEFT)
    return simulation


class PythonFighter(Bot):
    """A plain Python bot that reads the view on every frame."""

    def act(self, view: View) -> Action:
        """Walk up, then attack."""
        behind = view.me.hp < view.opponent.hp
        if view.distance > CLOSE_RANGE:
            return Action.FORWARD_WALK
        return Action.STAND_B if behind or self.rng.random() < 0.3 else Action.CROUCH_A
