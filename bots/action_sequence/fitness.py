"""The paper's fitness: a chromosome's lead in HP over whole rounds."""

from statistics import fmean
from typing import NamedTuple

from sparring.bots.action_sequence.repeater import SequenceRepeater
from sparring.core import Bot, Player, Round, Seat
from sparring.core.pool import ChildHost, seed_globals
from sparring.fightingice import Action, RoundLoop, Terms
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
            ends = [each.points for each in self._play(trial)]
        return round(fmean(hp[trial.seat] - hp[1 - trial.seat] for hp in ends), 3)

    def _play(self, trial: FitnessTrial) -> list[Round]:
        chromosome, entrant = self.event.entrants
        opponent = self.load(entrant, 1 - trial.seat, trial.seed)
        seed_globals(trial.seed)
        options = {"genes": [Action[name] for name in trial.actions]}
        own = Seat(trial.seat, chromosome.label, Player(SequenceRepeater, options), trial.seed)
        seats = (opponent, own) if trial.seat else (own, opponent)
        ignores_replay = getattr(opponent.player.bot, "on_game_end", None) is Bot.on_game_end
        if self.event.settings["engine"] == "native" and ignores_replay:
            return _play_unrecorded(self.game.terms(seats[0].label, seats[1].label), seats)
        return list(self.play_out(seats, trial.seed).rounds)


def _play_unrecorded(terms: Terms, seats: tuple[Seat, Seat]) -> list[Round]:
    """Play a game without the think times and the replay, which take most of a match's time."""
    loop = RoundLoop(terms.rules())
    for seat in seats:
        loop.start_bot(seat)
    for _ in range(terms.rounds):
        loop.start_round()
        loop.run()
        loop.end_round()
    return loop.rounds
