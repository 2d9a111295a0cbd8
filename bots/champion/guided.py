"""A champion whose choices Python code can overrule."""

from typing import NamedTuple

from sparring.bots.champion.bot import Champion
from sparring.bots.champion.policy import probabilities_of
from sparring.bots.champion.search import ChampionMemory, press
from sparring.core.jit import deferred
from sparring.fightingice import Action, Key, Reply, Rules, View
from sparring.fightingice.features import ACTIONS


class Advice(NamedTuple):
    """What the champion is about to do."""

    action: Action
    """Its choice. NEUTRAL means that it waits."""
    probabilities: dict[Action, float]
    """Each legal action's chance after its search, likeliest first."""


class GuidedChampion(Champion):
    """The champion as a base class. Override `choose`, and it still times the keys for you."""

    memory: ChampionMemory

    def choose(self, view: View, advice: Advice) -> Action:
        """Return one of the advice's legal actions. It is called at each decision."""
        return advice.action

    def act(self, view: View) -> Reply:
        """Play a frame as the champion does, but let `choose` have the last word."""
        keys, memory = super().act(view), self.memory
        if memory.choice < 0:
            return keys
        advice = Advice(ACTIONS[memory.choice], probabilities_of(memory.actor))
        action = self.choose(view, advice)
        if not isinstance(action, Action) or action not in advice.probabilities:
            legal = ", ".join(each.name for each in advice.probabilities)
            raise ValueError(f"choose returned {action!r}, but the legal actions are {legal}.")
        memory.choice = ACTIONS.index(action)
        return Key(_press()(view.rules, view, memory))


_press = deferred(press, Rules, View, ChampionMemory)
