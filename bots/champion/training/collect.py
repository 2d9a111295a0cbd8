"""Playing a batch of rounds for the learner."""

import threading
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from sparring.bots.champion.policy import Actor
from sparring.bots.champion.styles import Style
from sparring.bots.champion.training.league import SCRIPTS, SEQUENCES, Matchmaker, Pairing
from sparring.bots.champion.training.randomisation import HP, draw_rules
from sparring.bots.champion.training.rounds import (
    MOST_SAMPLES,
    Sample,
    Samples,
    TrainingRound,
    TrainingSeat,
    play_round,
)
from sparring.bots.champion.weights import Weights
from sparring.core import InputError, Seat
from sparring.core.registry import installed
from sparring.core.rng import Rng
from sparring.fightingice import (
    FAILURE_SECONDS,
    FRAMES_PER_SECOND,
    MAX_ENERGY,
    Asking,
    RoundLoop,
    Tables,
)


class RoundResult(NamedTuple):
    """How a round went for the learner."""

    pairing: Pairing
    hp: int
    their_hp: int
    frames: int

    @property
    def won(self) -> float:
        """1 for a win, 0 for a loss, and a half for a draw."""
        return (1 + (self.hp > self.their_hp) - (self.hp < self.their_hp)) / 2

    @property
    def seconds(self) -> float:
        """The round's time, as the Speedrunning league counts it."""
        return self.frames / FRAMES_PER_SECOND if self.hp > 0 == self.their_hp else FAILURE_SECONDS


class Collector(threading.local):
    """Plays rounds and collects their samples, in a separate buffer for each thread."""

    def __init__(self, roster: Sequence[Tables], wanted: int) -> None:
        self._roster, self._wanted = roster, wanted
        self._samples = np.zeros(wanted + MOST_SAMPLES, Sample.dtype)
        self._players = {name: installed().player(name, "fightingice") for name in SCRIPTS.values()}

    def play(
        self, weights: Weights, pair: Matchmaker, rng: Random
    ) -> tuple[Samples, list[RoundResult]]:
        """Play whole rounds until there are enough samples. The next call overwrites those."""
        training, results = TrainingRound(), []
        while training.samples < self._wanted:
            pairing, seat = pair(rng), rng.randrange(2)
            # Sequences are evolved for the tables as they are.
            rules = draw_rules(self._roster, rng, varied=pairing.kind != SEQUENCES)
            loop = RoundLoop(rules, state=training.state)
            training.players[seat] = _network(weights, pairing.style, True, rng)
            if name := pairing.script:
                bot = Seat(1 - seat, name, self._players[name], rng.getrandbits(64))
                loop.start_bot(bot, Asking.WHEN_NEARLY_FREE, rules)
                training.players[1 - seat] = TrainingSeat()
            else:
                theirs, learns = (
                    pairing.snapshot.weights if pairing.snapshot else weights,
                    not pairing.snapshot,
                )
                training.players[1 - seat] = _network(theirs, pairing.their_style, learns, rng)
            loop.start_round()
            handicapped = pairing.handicap_share > 0 and rng.random() < pairing.handicap_share
            for fighter in loop.state.fight.fighters if handicapped else ():
                fighter.hp, fighter.energy = rng.randint(50, HP), rng.randint(0, MAX_ENERGY)
            before = training.samples
            play_round(rules, training, self._samples)
            if training.samples == before and not handicapped:
                raise InputError(f"{rules.names[seat]} never had control in a whole round.")
            hp, frames = loop.end_round()
            if not handicapped:
                results.append(RoundResult(pairing, hp[seat], hp[1 - seat], frames))
        return self._samples[: training.samples], results


def _network(weights: Weights, style: Style, learns: bool, rng: Random) -> TrainingSeat:
    actor = Actor(weights.packed_policy.perceptron, style, 1.0, Rng(rng.getrandbits(64)))
    return TrainingSeat(actor, learns)
