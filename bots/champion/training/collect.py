"""Playing a batch of rounds for the learner."""

import threading
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, cast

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
    CompiledBot,
    Rules,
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
        """A draw is a half."""
        return (1 + (self.hp > self.their_hp) - (self.hp < self.their_hp)) / 2

    @property
    def seconds(self) -> float:
        """As the Speedrunning league counts them."""
        return self.frames / FRAMES_PER_SECOND if self.hp > 0 == self.their_hp else FAILURE_SECONDS


class Collector(threading.local):
    """Each thread has its own room for samples."""

    def __init__(self, roster: Sequence[Tables], wanted: int) -> None:
        self._roster, self._wanted = roster, wanted
        self._samples = np.zeros(wanted + MOST_SAMPLES, Sample.dtype)
        self._players = {name: installed().player(name, "fightingice") for name in SCRIPTS.values()}

    def play(
        self, weights: Weights, pair: Matchmaker, rng: Random
    ) -> tuple[Samples, list[RoundResult]]:
        """Whole rounds, until there are enough samples. The next call overwrites those."""
        episode, results = TrainingRound(), []
        while episode.samples < self._wanted:
            pairing, seat = pair(rng), rng.randrange(2)
            # Sequences are evolved for the tables as they are.
            rules = draw_rules(self._roster, rng, varied=pairing.kind != SEQUENCES)
            episode.players[seat] = _network(weights, pairing.style, True, rng)
            if pairing.script:
                bot = self._started(pairing.script, 1 - seat, rules, rng)
                episode.players[1 - seat] = TrainingSeat(script=bot.policy(), hp=HP)
            else:
                theirs = pairing.snapshot.weights if pairing.snapshot else weights
                opponent = _network(theirs, pairing.their_style, not pairing.snapshot, rng)
                episode.players[1 - seat] = opponent
            handicapped = pairing.handicap_share > 0 and rng.random() < pairing.handicap_share
            for player in episode.players if handicapped else ():
                player.hp, player.energy = rng.randint(50, HP), rng.randint(0, MAX_ENERGY)
            before = episode.samples
            play_round(rules, episode, self._samples)
            if episode.samples == before and not handicapped:
                raise InputError(f"{rules.names[seat]} never had control in a whole round.")
            fight = episode.duel.fight
            hp = [max(fighter.hp, 0) for fighter in fight.fighters]
            if not handicapped:
                results.append(RoundResult(pairing, hp[seat], hp[1 - seat], fight.frame + 1))
        return self._samples[: episode.samples], results

    def _started(self, name: str, index: int, rules: Rules, rng: Random) -> CompiledBot:
        seat = Seat(index, name, self._players[name], rng.getrandbits(64))
        seat.start(rules)
        return cast(CompiledBot, seat.bot)


def _network(weights: Weights, style: Style, learns: bool, rng: Random) -> TrainingSeat:
    actor = Actor(weights.packed_policy.perceptron, style, 1.0, Rng(rng.getrandbits(64)))
    return TrainingSeat(actor, learns=learns, hp=HP)
