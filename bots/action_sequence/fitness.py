"""Measures chromosomes in this process. Run as a module, it is a worker that does so on request."""

import os
import random
from contextlib import closing
from statistics import fmean
from typing import cast

import numpy as np

from sparring.bots.action_sequence.drill import Drill, Routine, play_drill
from sparring.bots.action_sequence.trials import Trial
from sparring.core import Bot, Fault, InputError, Player, Seat
from sparring.core.event import Event
from sparring.core.jit import entry_point
from sparring.core.match import Referee
from sparring.core.processes import Channel
from sparring.core.worker import serve_parent
from sparring.fightingice import Action, CompiledBot, Rules, Terms
from sparring.fightingice.duel import Duel
from sparring.fightingice.policy import Policy
from sparring.plugins.fightingice.game import Fighting


class Examiner:
    """Plays trials under an event's terms. Its first entrant stands for the chromosome."""

    def __init__(self, event: Event) -> None:
        self._referee = Referee(event)
        self._game = cast(Fighting, self._referee.game)
        self._drill, self._opponent = event.entrants
        self._native = event.settings["engine"] == "native"

    def fitness(self, trial: Trial) -> float:
        """The HP by which the chromosome leads at the end of an average round."""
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
        # Only now, since loading may draw from them, and a worker loads for its first trial alone.
        random.seed(trial.seed)
        np.random.seed(trial.seed % 2**32)
        options = {"genes": [Action[name] for name in trial.actions]}
        drill = Seat(trial.seat, self._drill.label, Player(Drill, options), trial.seed)
        opponent = Seat(1 - trial.seat, self._opponent.label, player, trial.seed)
        seats = (opponent, drill) if trial.seat else (drill, opponent)
        if self._native and _needs_no_python(player.bot):
            terms = self._game.terms(seats[0].label, seats[1].label)
            if ends := _play_compiled(terms, drill, opponent):
                return ends
        outcome = self._game.play(seats, trial.seed)
        opponent.finish(outcome)
        return [each.points for each in outcome.rounds]


def _needs_no_python(bot: type[Bot] | None) -> bool:
    """Once a game has started."""
    calls = "act", "on_round_end", "on_game_end"
    return all(getattr(bot, name, None) is getattr(CompiledBot, name) for name in calls)


def _play_compiled(terms: Terms, drill: Seat, opponent: Seat) -> list[tuple[int, int]] | None:
    """None if the tables overflow the simulator, which is for a match to explain."""
    rules, duel, ends = terms.rules(), Duel(), []
    drill.start(rules)
    opponent.start(terms.rules())
    routine = cast(Drill, drill.bot).memory
    policy = opponent.call(cast(CompiledBot, opponent.bot).policy)
    play = entry_point(play_drill, Rules, Duel, int, int, Routine, Policy)
    for number in range(1, terms.rounds + 1):
        opponent.call(play, rules, duel, number, drill.index, routine, policy)
        if duel.fight.overflowed:
            return None
        first, second = (fighter.hp for fighter in duel.fight.fighters)
        ends.append((first, second) if rules.time_mode else (max(first, 0), max(second, 0)))
    return ends


def _answer_trials(channel: Channel) -> None:
    """Take an event, then answer each trial with its fitness, until the parent hangs up."""
    event, folder = channel.receive()
    os.chdir(folder)
    with closing(Examiner(event)) as examiner:
        while trial := channel.receive():
            channel.send(examiner.fitness(trial))


if __name__ == "__main__":
    serve_parent(_answer_trials)
