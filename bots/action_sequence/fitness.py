"""Measures chromosomes, in a worker's process."""

import ctypes
from statistics import fmean
from typing import NamedTuple, cast

from sparring.bots.action_sequence.drill import Drill, DrillMemory, play_drill
from sparring.core import Bot, Player, Seat
from sparring.core.jit import entry_point
from sparring.core.pool import ChildHost, seed_globals
from sparring.fightingice import Action, CompiledBot, Duel, Policy, Rules, Terms
from sparring.plugins.fightingice.game import Fighting


class FitnessTrial(NamedTuple):
    """A game for one chromosome. Its result depends on nothing else."""

    actions: tuple[str, ...]
    seat: int
    seed: int


class FitnessHost(ChildHost):
    """Plays trials under an event's terms. Its first entrant stands for the chromosome."""

    game: Fighting

    def run_task(self, trial: FitnessTrial) -> float:
        """The HP by which the chromosome leads at the end of an average round."""
        with self.guarding():
            ends = self._play(trial)
        return round(fmean(hp[trial.seat] - hp[1 - trial.seat] for hp in ends), 3)

    def _play(self, trial: FitnessTrial) -> list[tuple[int, int]]:
        """Each seat's HP after each round."""
        chromosome, entrant = self.event.entrants
        opponent = self.load(entrant, 1 - trial.seat, trial.seed)
        seed_globals(trial.seed)
        options = {"genes": [Action[name] for name in trial.actions]}
        drill = Seat(trial.seat, chromosome.label, Player(Drill, options), trial.seed)
        seats = (opponent, drill) if trial.seat else (drill, opponent)
        if self.event.settings["engine"] == "native" and _needs_no_python(opponent.player.bot):
            terms = self.game.terms(seats[0].label, seats[1].label)
            if ends := _play_compiled(terms, drill, opponent):
                return ends
        outcome = self.game.play(seats, trial.seed)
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
    memory = cast(Drill, drill.bot).memory
    policy = opponent.call(cast(CompiledBot, opponent.bot).policy, loading=True)
    play = entry_point(play_drill, Rules, Duel, int, int, DrillMemory, Policy, int)
    marker = ctypes.addressof(ctypes.c_int64.from_buffer(opponent.marker))
    for number in range(1, terms.rounds + 1):
        opponent.call(play, rules, duel, number, drill.index, memory, policy, marker)
        if duel.fight.overflowed:
            return None
        first, second = (fighter.hp for fighter in duel.fight.fighters)
        ends.append((first, second) if rules.time_mode else (max(first, 0), max(second, 0)))
    return ends
