"""The improved method's fitness: what a chromosome gains as a combo, over a pool of openings."""

from functools import cached_property
from random import Random

from sparring.bots.action_sequence.combos import Link, combo_value, is_opening
from sparring.core.event import derive_seed
from sparring.core.jit import entry_point
from sparring.core.pool import ChildHost
from sparring.fightingice import MAX_ENERGY, Action, Fight, Plan, Rules, Simulation, plan_of
from sparring.plugins.fightingice.game import Fighting

SAMPLE_FRAMES = 15
"""Random play is checked for an opening this often."""
FARTHEST, FEWEST_FRAMES = 200, 10
"""Few attacks hit in an opening that is farther away, or shorter, than these."""


class ComboFitnessHost(ChildHost):
    """Measures chromosomes, in a worker's process. All of them meet the same openings."""

    game: Fighting

    def run_task(self, actions: tuple[str, ...]) -> float:
        """The mean value of a chromosome's combos."""
        rules, openings = self._pool
        value = entry_point(combo_value, Rules, Fight, int, Plan, int, Link)
        genes, link = plan_of([Action[name] for name in actions]), Link()
        total = sum(value(rules, opening, 0, genes, 0, link) for opening in openings)
        return round(total / max(len(openings), 1), 3)

    @cached_property
    def _pool(self) -> tuple[Rules, list[Fight]]:
        terms = self.game.terms(*(each.label for each in self.event.entrants))
        rules, rng = terms.rules(), Random(derive_seed(self.event.seed, "openings"))
        return rules, draw_openings(rules, terms.rounds, rng)


def draw_openings(rules: Rules, rounds: int, rng: Random) -> list[Fight]:
    """Draw an opening for seat 0 from each round of random play that has one."""
    openings = []
    for _ in range(rounds):
        if found := _openings_in_a_round(rules, rng):
            openings.append(opening := rng.choice(found))
            for fighter, hp in zip(opening.fighters, rules.hp, strict=True):
                fighter.hp = hp  # or a knock-out would cut the combo short
                # Random play spends all its energy. A bot often has some, and seldom has much.
                fighter.energy = min(rng.randint(0, MAX_ENERGY), rng.randint(0, MAX_ENERGY))
    return openings


def _openings_in_a_round(rules: Rules, rng: Random) -> list[Fight]:
    simulation, found = Simulation.new_round(rules), []
    is_open = entry_point(is_opening, Rules, Fight, int)
    while not simulation.over:
        simulation.play("random", "random", SAMPLE_FRAMES, rng)
        usable = simulation.me.control and simulation.opponent.remaining >= FEWEST_FRAMES
        if usable and simulation.distance <= FARTHEST and is_open(rules, simulation.fight, 0):
            found.append(simulation.fight.copy())
    return found
