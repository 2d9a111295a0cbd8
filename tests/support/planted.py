"""Copies of `rules`, each with one weakness planted in it."""

from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.core import Appearance, Player, Seat
from sparring.core.registry import installed
from sparring.fightingice import Action

MOVEMENT = Action.FORWARD_WALK, Action.DASH


class Planted(RuleFighter):
    def act(self, view):
        action = super().act(view) if view.control and view.ready else None
        return action and self.spoil(action, view)


class Guarder(Planted):
    """Not weak in its guard: it often guards instead of attacking, at either height."""

    guards = Action.STAND_GUARD, Action.CROUCH_GUARD

    def spoil(self, action, view):
        waits = "GUARD" in action.name or (action >= Action.THROW_A and self.rng.random() < 0.9)
        return self.guards[view.frame // 60 % len(self.guards)] if waits else action


class NoLowGuard(Guarder):
    """`rules` reacts too late to guard any low attack, so this copy has a habit of guarding."""

    guards = (Action.STAND_GUARD,)


class Hoarder(Planted):
    def act(self, view):
        view.fight.fighters[view.seat].energy = -300
        return super().act(view)

    def spoil(self, action, view):
        return action


class Whiffer(Planted):
    def spoil(self, action, view):
        far = action in MOVEMENT and self.rng.random() < 0.3
        return Action.STAND_F_D_DFA if far else action


class Overspender(Planted):
    def spoil(self, action, view):
        return Action.STAND_D_DF_FC if view.distance < 200 and self.rng.random() < 0.7 else action


class Retreater(Planted):
    def spoil(self, action, view):
        return Action.BACK_STEP if action in MOVEMENT else action


class SlowKicker(Planted):
    def spoil(self, action, view):
        return Action.STAND_FB if action >= Action.THROW_A and self.rng.random() < 0.5 else action


PLANTED = {
    NoLowGuard: "guard low",
    Hoarder: "energy",
    SlowKicker: "move STAND_FB",
    Whiffer: "move STAND_F_D_DFA",
    Overspender: "unaffordable orders",
    Retreater: "corner",
}
"""Each copy, and the name of the finding that describes it."""


def appearances(game, kind, opponent, games):
    players = Player(kind), installed().player(opponent, "fightingice")
    for number in range(games):
        own = number % 2
        seats = tuple(Seat(n, f"P{n}", players[n != own], 2 * number + n) for n in (0, 1))
        yield Appearance(number, own, game.play(seats, number).replay)
