"""Learns how fighters go from one action to the next."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from random import Random

import numpy as np
from numpy.typing import NDArray

from sparring.bots.blind.beam import DURATIONS, PRIOR_SHAPE
from sparring.bots.blind.spectra import Floats
from sparring.core import Fault, InputError, Seat
from sparring.core.registry import installed
from sparring.fightingice import RoundLoop, Rules
from sparring.fightingice.features import ACTION_CODES

_SMOOTHING = 0.05
"""The share of the prior that is spread evenly, for opponents unlike those that it has seen."""


def learn_prior(
    rules: Rules, bots: Sequence[str], rounds: int, seed: int, advance: Callable[[int], None]
) -> Floats:
    """Count what these bots order next whenever they have control, and return log-probabilities."""
    rng, counts = Random(seed), np.zeros(PRIOR_SHAPE)
    for name in islice(cycle(bots), rounds):
        moments = _play_round(rules, (name, rng.choice(bots)), rng)
        for seat in range(2):
            frames = np.array([it.frames for it in rules.characters[seat].motions])
            actions = moments["action"][:, seat]
            lasted = frames[actions] - moments["remaining"][:, seat]
            # An action that was ordered is a frame old at once. Any other change was not chosen.
            ordered = np.isin(actions[1:], ACTION_CODES) & (lasted[1:] > 0)
            steps = actions[:-1], lasted[:-1].clip(0, DURATIONS - 1), actions[1:]
            np.add.at(counts, tuple(each[ordered] for each in steps), 1)
        advance(1)
    even = _SMOOTHING * counts.sum(axis=-1, keepdims=True) + 1
    counts[..., ACTION_CODES] += even / len(ACTION_CODES)
    probs = counts / counts.sum(axis=-1, keepdims=True)
    return np.asarray(np.log(probs.clip(1e-8)), np.float32)


def _play_round(rules: Rules, names: tuple[str, str], rng: Random) -> NDArray[np.void]:
    loop = RoundLoop(rules)
    log = loop.start_log()
    try:
        for index, name in enumerate(names):
            player = installed().player(name, "fightingice")
            if not player.bot:
                raise InputError(
                    f"{name} runs only inside its engine, so it cannot be learnt from."
                )
            loop.start_bot(Seat(index, name, player, rng.getrandbits(64)))
        loop.start_round()
        loop.run()
    except Fault as fault:
        raise InputError(f"{' or '.join(names)} failed ({fault.ending}): {fault.detail}") from None
    return log.frames.written()
