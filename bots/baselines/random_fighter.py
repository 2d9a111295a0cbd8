"""A random fighter, compiled so that training against it is quick."""

from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled
from sparring.core.rng import Rng
from sparring.fightingice import (
    NOTHING,
    CompiledBot,
    Fight,
    Rules,
    View,
    estimate_present,
    random_action,
)


@compiled
def _decide(rules: Rules, view: View, rng: Rng) -> int:
    if not (view.control and view.ready):
        return NOTHING
    present = uninitialised(Fight)
    estimate_present(rules, view, present)
    return random_action(rules.characters[view.seat], present.fighters[view.seat], rng)


class RandomFighter(CompiledBot):
    """Picks any legal action whenever it has control."""

    decide = staticmethod(_decide)
    only_when_free = True

    def __init__(self) -> None:
        self.memory = Rng(self.rng.getrandbits(64))
