"""The champion for other bots to consult and to overrule."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from sparring.bots.champion.action_space import InputState, find_decision
from sparring.bots.champion.bot import StyleName, new_memory, weights_for
from sparring.bots.champion.policy import Actor, run_policy
from sparring.bots.champion.search import ChampionMemory, consider, press, value_of
from sparring.bots.champion.styles import HP, WIN
from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, deferred
from sparring.fightingice import (
    Action,
    Fight,
    Key,
    Rules,
    Simulation,
    View,
    check_fight,
    check_rules,
    check_view,
    estimate_present,
    rules_of,
)
from sparring.fightingice.features import ACTIONS


class Advice(NamedTuple):
    """What the champion is about to do."""

    action: Action
    """Its choice. NEUTRAL means that it waits."""
    probabilities: dict[Action, float]
    """The chance that it gave each action after its search. The keys are all the legal actions."""


class Advisor:
    """The champion, for a bot of your own to consult or to overrule. Its options are the bot's."""

    def __init__(
        self,
        style: StyleName = "standard",
        weights: Path | str | None = None,
        guesses: int = 96,
        rng: Random | None = None,
    ) -> None:
        """Give it your bot's `self.rng`, so that one seed gives one game."""
        self._weights = weights_for(style, weights)  # the memory points here
        self._memory = new_memory(self._weights, style, guesses, rng or Random())
        self._asked = Actor.from_buffer_copy(self._memory.actor)

    def probabilities(self, view: View) -> dict[Action, float]:
        """The policy's chance of each legal action, likeliest first. It does not search.

        NEUTRAL means waiting, and is all that is left when the fighter can start nothing.
        """
        _run_policy()(rules_of(view), view, self._asked)
        return _probabilities(self._asked)

    def value(self, position: View | Simulation) -> float:
        """The lead in HP that it expects this seat to end the round with, against itself.

        Winning the round counts as 100 HP more. A view is judged by its estimate of the present.
        """
        now = position.present() if isinstance(position, View) else position
        lead = now.me.hp - now.opponent.hp
        if not now.rules.time_mode:
            lead = max(now.me.hp, 0) - max(now.opponent.hp, 0)
        if now.over:
            return lead + WIN / HP * int(np.sign(lead))
        return lead + _value()(now.rules, now.fight, now.seat, self._memory) / HP

    def act(self, view: View, choose: Callable[[View, Advice], Action] | None = None) -> Key:
        """Play as the champion does. Call it on every frame, and return its keys from `act`.

        At each decision, `choose` returns the action to take, and the champion times its keys.
        """
        rules, memory = rules_of(view), self._memory
        choice = _consider()(rules, view, memory)
        if choose and choice >= 0:
            advice = Advice(ACTIONS[choice], _probabilities(memory.actor))
            action = choose(view, advice)
            if not isinstance(action, Action) or action not in advice.probabilities:
                legal = ", ".join(each.name for each in advice.probabilities)
                raise ValueError(f"choose returned {action!r}, but the legal actions are {legal}.")
            choice = ACTIONS.index(action)
        return Key(_press()(rules, view, memory, choice))


def _probabilities(actor: Actor) -> dict[Action, float]:
    probs, mask = actor.probs[:], actor.inputs.decision.mask[:]
    total = sum(probs)
    legal = [
        (it, prob / total) for it, prob, fits in zip(ACTIONS, probs, mask, strict=True) if fits
    ]
    return dict(sorted(legal, key=lambda pair: -pair[1]))


@compiled
def _checked_policy(rules: Rules, view: View, actor: Actor) -> None:
    check_rules(rules)
    check_view(view)
    now = uninitialised(Fight)
    estimate_present(rules, view, now)
    assign(actor.inputs, blank(InputState))
    find_decision(rules, now, view.seat, view.control, actor.inputs.decision)
    run_policy(rules, view, actor, now)


@compiled
def _checked_value(rules: Rules, fight: Fight, seat: int, memory: ChampionMemory) -> float:
    check_rules(rules)
    check_fight(fight)
    return value_of(rules, fight, seat, memory)


@compiled
def _checked_choice(rules: Rules, view: View, memory: ChampionMemory) -> int:
    check_rules(rules)
    check_view(view)
    return consider(rules, view, memory)


_run_policy = deferred(_checked_policy, Rules, View, Actor)
_value = deferred(_checked_value, Rules, Fight, int, ChampionMemory)
_consider = deferred(_checked_choice, Rules, View, ChampionMemory)
_press = deferred(press, Rules, View, ChampionMemory, int)
