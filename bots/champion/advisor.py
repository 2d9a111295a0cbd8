"""The champion's networks, for other bots and tools to consult."""

from ctypes import addressof
from pathlib import Path

import numpy as np

from sparring.bots.champion.policy import Actor, new_actor, probabilities_of, run_policy, value_of
from sparring.bots.champion.styles import HP, WIN, Style, StyleName
from sparring.bots.champion.weights import load_weights, weights_file
from sparring.bots.common.action_space import CHOICES, InputState, find_decision
from sparring.bots.common.critic import CompiledCritic, Valuation
from sparring.bots.common.perceptron import Perceptron
from sparring.bots.common.teacher import CompiledTeacher, Label
from sparring.core.intrinsics import assign, blank, clone, uninitialised
from sparring.core.jit import address_of, compiled, entry_point
from sparring.fightingice import (
    Action,
    Fight,
    Rules,
    Simulation,
    View,
    check_fight,
    check_rules,
    check_view,
    estimate_present,
    rules_of,
)


class Advisor:
    """The champion's policy and value, for any position. It keeps nothing between questions."""

    def __init__(self, style: StyleName = "standard", weights: Path | str | None = None) -> None:
        """The options are the champion's. Make it in your bot's `__init__`, as it may compile."""
        self._weights = load_weights(weights_file(style, weights))
        self._actor = new_actor(self._weights, style, 0)
        self._policy = entry_point(_checked_policy, Rules, View, Actor)
        self._value = entry_point(_checked_value, Rules, Fight, int, int, Perceptron)

    def probabilities(self, view: View) -> dict[Action, float]:
        """The policy's chance of each legal action, likeliest first. It does not search.

        NEUTRAL means waiting, and is all that is left when the fighter can start nothing.
        """
        self._policy(rules_of(view), view, self._actor)
        return probabilities_of(self._actor)

    def value(self, position: View | Simulation) -> float:
        """The lead in HP with which it expects this seat to end the round, against itself.

        Winning counts as 100 HP more, and another style adds its own rewards. A view is judged by
        its estimate of the present.
        """
        now = position.present() if isinstance(position, View) else position
        least = -np.inf if now.rules.time_mode else 0
        lead = float(max(now.me.hp, least) - max(now.opponent.hp, least))
        if now.over:
            return lead + WIN / HP * float(np.sign(lead))
        network = self._weights.packed_value.perceptron
        return lead + self._value(now.rules, now.fight, now.seat, self._actor.style, network) / HP

    def critic(self) -> CompiledCritic:
        """The value network as compiled code can ask it, for as long as this advisor lives."""
        function = address_of(_criticise, Rules, Fight, int, Valuation, Perceptron)
        return CompiledCritic(function, addressof(self._weights.packed_value.perceptron))

    @staticmethod
    def file(weights: Path | str | None = None) -> Path:
        """The standard style's weights file. Raises InputError if it is damaged."""
        load_weights(path := weights_file("standard", weights))
        return path

    def teacher(self) -> CompiledTeacher:
        """The policy as a teacher that compiled code can ask, for as long as this advisor lives."""
        function = address_of(_teach, Rules, View, InputState, Fight, Label, Actor)
        return CompiledTeacher(function, addressof(self._actor))


@compiled
def _teach(
    rules: Rules, view: View, inputs: InputState, now: Fight, label: Label, shared: Actor
) -> int:
    actor = clone(shared)  # several threads may ask at once
    assign(actor.inputs, inputs)
    run_policy(rules, view, actor, now)
    for choice in range(CHOICES):
        label.probs[choice] = actor.probs[choice]
    return 0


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
def _checked_value(rules: Rules, fight: Fight, seat: int, style: int, network: Perceptron) -> float:
    check_rules(rules)
    check_fight(fight)
    return value_of(rules, fight, seat, style, network)


@compiled
def _criticise(rules: Rules, fight: Fight, seat: int, out: Valuation, network: Perceptron) -> int:
    out.gain = value_of(rules, fight, seat, Style.STANDARD.value, network) / HP
    return 0
