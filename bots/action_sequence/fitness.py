"""Measures chromosomes in this process. Run as a module, it is a worker that does so on request."""

import logging
import os
import random
import traceback
from contextlib import closing
from statistics import fmean
from typing import cast

import numpy as np

from sparring.bots.action_sequence.drill import Drill, Routine, play_drill
from sparring.bots.action_sequence.trials import Trial
from sparring.core import EngineError, Fault, InputError, Player, Seat
from sparring.core.event import Event
from sparring.core.jit import entry_point
from sparring.core.match import Referee
from sparring.core.processes import parent_channel
from sparring.core.worker import ForwardToParent
from sparring.fightingice import Action, CompiledBot, Rules, Terms
from sparring.fightingice.duel import Duel
from sparring.fightingice.policy import Policy, policy_of
from sparring.plugins.fightingice.game import Fighting


class Examiner:
    """Plays trials under an event's terms. Its first entrant stands for the chromosome."""

    def __init__(self, event: Event) -> None:
        self._referee = Referee(event)
        self._game = cast(Fighting, self._referee.game)
        self._drill, self._opponent = event.entrants
        self._native = event.settings["engine"] == "native" and not self._game.realtime

    def fitness(self, trial: Trial) -> float:
        """The HP by which the chromosome leads at the end of an average round."""
        # Opponents that draw from the global generators repeat too.
        random.seed(trial.seed)
        np.random.seed(trial.seed % 2**32)
        try:
            ends = self._play(trial)
        except Fault as fault:
            raise InputError(f"The opponent {self._opponent.bot} failed:\n{fault.detail}") from None
        return round(fmean(hp[trial.seat] - hp[1 - trial.seat] for hp in ends), 3)

    def close(self) -> None:
        """Stop the game's engine."""
        self._game.close()

    def _play(self, trial: Trial) -> list[tuple[int, int]]:
        """Each seat's HP after each round."""
        player = self._referee.load(self._opponent)
        options = {"genes": [Action[name] for name in trial.actions]}
        drill = Seat(trial.seat, self._drill.label, Player(Drill, options), trial.seed)
        opponent = Seat(1 - trial.seat, self._opponent.label, player, trial.seed)
        seats = (opponent, drill) if trial.seat else (drill, opponent)
        if self._native and player.bot and issubclass(player.bot, CompiledBot):
            terms = self._game.terms(seats[0].label, seats[1].label)
            rules = terms.rules()
            drill.start(rules)
            opponent.start(rules)
            if policy := policy_of(opponent.bot):
                return opponent.call(_play_compiled, terms, rules, drill, policy)
        return [each.points for each in self._game.play(seats, trial.seed).rounds]


def _play_compiled(
    terms: Terms, rules: Rules, drill: Seat, policy: Policy
) -> list[tuple[int, int]]:
    play = entry_point(play_drill, Rules, Duel, int, int, Routine, Policy)
    duel, routine, ends = Duel(), cast(Routine, cast(Drill, drill.bot).memory), []
    for number in range(1, terms.rounds + 1):
        play(rules, duel, number, drill.index, routine, policy)
        first, second = (
            each.hp if rules.time_mode else max(each.hp, 0) for each in duel.fight.fighters
        )
        ends.append((first, second))
    return ends


def main() -> None:
    """Take an event, then answer each trial with its fitness, until the parent hangs up."""
    channel = parent_channel()
    logger = logging.getLogger("sparring")
    logger.setLevel(logging.INFO)
    logger.addHandler(ForwardToParent(channel))
    try:
        event, folder = channel.receive()
        os.chdir(folder)
        with closing(Examiner(event)) as examiner:
            while trial := channel.receive():
                channel.send(examiner.fitness(trial))
    except (InputError, EngineError) as error:
        channel.send(error)
    except Exception:
        channel.send(EngineError(traceback.format_exc()))
    os._exit(0)  # without waiting for threads that the opponent left running


if __name__ == "__main__":
    main()
