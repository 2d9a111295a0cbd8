"""Playing a batch of rounds for the learner."""

import threading
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from sparring.bots.champion.policy import new_actor
from sparring.bots.champion.styles import REWARDS, Style
from sparring.bots.champion.training.league import Matchmaker, Pairing
from sparring.bots.champion.training.randomisation import HP, Roster, draw_rules
from sparring.bots.champion.training.rounds import (
    MOST_SAMPLES,
    Sample,
    Samples,
    TrainingRound,
    TrainingSeat,
    play_on,
)
from sparring.bots.champion.weights import Weights
from sparring.core import Fault, InputError, Player, Seat
from sparring.core.registry import installed
from sparring.fightingice import (
    FAILURE_SECONDS,
    FRAMES_PER_SECOND,
    MAX_ENERGY,
    Asking,
    RoundLoop,
    Rules,
)

GAME_SAMPLES = 800
"""A game lasts for this many samples, so that characters whose rounds are long get no more."""
HANDICAP_SHARE = 0.12
"""The share of rounds that start with random HP and energy, so that rare states are visited."""
STOPPED_SHARE, STOP_LEADS = 0.85, (50, 150)
"""The share of rounds that stop early where a pairing allows it, and the range of their leads."""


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
    """Plays games and collects their samples, in a separate buffer for each thread."""

    def __init__(self, roster: Roster, wanted: int) -> None:
        self._roster, self._wanted = roster, wanted
        self._samples = np.zeros(wanted + MOST_SAMPLES, Sample.dtype)
        self._players: dict[str, Player] = {}

    def play(
        self, weights: Weights, pair: Matchmaker, rng: Random
    ) -> tuple[Samples, list[RoundResult]]:
        """Play until there are enough samples, and return them with the whole rounds' results.

        The next call overwrites the samples.
        """
        training = TrainingRound()
        results: list[RoundResult] = []
        while training.samples < self._wanted:
            pairing = pair(rng)
            try:
                results += self._play_game(training, weights, pairing, rng)
            except Fault as fault:
                raise InputError(f"{pairing.bot} failed ({fault.ending}): {fault.detail}") from None
            training.game += 1
        return self._samples[: training.samples], results

    def _play_game(
        self, training: TrainingRound, weights: Weights, pairing: Pairing, rng: Random
    ) -> Iterator[RoundResult]:
        rules, seat = draw_rules(self._roster, rng), rng.randrange(2)
        loop = self._new_loop(rules, training)
        if pairing.bot:
            self._seat_bot(loop, 1 - seat, pairing.bot, rng)
        enough = min(training.samples + GAME_SAMPLES, self._wanted)
        while training.samples < enough:
            training.players[seat] = _network(weights, pairing.style, pairing, rng)
            training.players[1 - seat] = _opponent(weights, pairing, rng)
            loop.start_round()
            handicapped, before = rng.random() < HANDICAP_SHARE, training.samples
            for fighter in loop.state.fight.fighters if handicapped else ():
                fighter.hp, fighter.energy = rng.randint(50, HP), rng.randint(0, MAX_ENERGY)
            stops = pairing.stops_early and not handicapped and rng.random() < STOPPED_SHARE
            training.stop_lead = rng.randint(*STOP_LEADS) if stops else 0
            loop.run()
            if training.samples == before and not handicapped:
                raise InputError(f"{rules.names[seat]} never had control in a whole round.")
            hp, frames = loop.end_round()
            if not (handicapped or stops):
                yield RoundResult(pairing, hp[seat], hp[1 - seat], frames)

    def _new_loop(self, rules: Rules, training: TrainingRound) -> RoundLoop:
        """Return a round loop in which the networks answer whenever it pauses."""
        loop = RoundLoop(rules, state=training.state)
        resume = loop.resume

        def resume_with_networks(address: int, code: int) -> int:
            python_seat = resume(address, code)
            return python_seat if python_seat >= 0 else play_on(rules, training, self._samples)

        loop.resume = resume_with_networks
        return loop

    def _seat_bot(self, loop: RoundLoop, index: int, name: str, rng: Random) -> None:
        if name not in self._players:
            self._players[name] = installed().player(name, "fightingice")
        # `mcts` keeps nothing between searches, so it loses nothing by the frames that it misses.
        asking = Asking.WHEN_NEARLY_FREE if name.partition(":")[0] == "mcts" else None
        loop.start_bot(Seat(index, name, self._players[name], rng.getrandbits(64)), asking)


def _opponent(weights: Weights, pairing: Pairing, rng: Random) -> TrainingSeat:
    if pairing.bot:
        return TrainingSeat()
    if pairing.snapshot:
        return _network(pairing.snapshot.weights, pairing.their_style, pairing, rng, learns=False)
    return _network(weights, pairing.their_style, pairing, rng)


def _network(
    weights: Weights, style: Style, pairing: Pairing, rng: Random, learns: bool = True
) -> TrainingSeat:
    actor = new_actor(weights, style.name, rng.getrandbits(64), temperature=1.0)
    seat = TrainingSeat(actor, REWARDS[style], learns)
    seat.rewards.stun = pairing.stun_reward
    return seat
