"""Standard and Speedrunning."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sparring.core import Game, InputError, League, Merit, Round
from sparring.core.store import Store
from sparring.core.store.database import decode_rounds
from sparring.core.tournaments.standings import Standing
from sparring.fightingice.rules.tables import FAILURE_SECONDS, FRAMES_PER_SECOND


class Standard(League):
    """Ranked by rounds won, then by the HP left at the end of each round."""

    games = 2

    def merits(self, store: Store, game: Game, standings: Sequence[Standing]) -> dict[str, Merit]:
        """A forfeit gives the other side every round at full HP."""
        whole_game = game.full_score * game.settings()["hp"]
        hp: Counter[str] = Counter()
        for label, culprit, rounds in _seats(store):
            if not culprit:
                hp[label] += sum(each.points[0] for each in rounds)
            elif culprit != label:
                hp[label] += whole_game
        return {
            line.label: Merit(
                (line.score, hp[line.label]), {"Rounds won": line.score, "HP left": hp[line.label]}
            )
            for line in standings
        }


class Speedrunning(League):
    """Ranked by the mean time to knock the opponent out. A round without that counts as 70 s."""

    games = 10
    has_opponents = True

    def game_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Refuse time mode, in which nobody is knocked out."""
        if str(given.get("hp")) == "0":
            raise InputError("Speedrunning needs knock-outs: set hp above 0.")
        return dict(given)

    def default_opponents(self, options: Mapping[str, Any]) -> list[str]:
        """The official baseline, or our own search where no Java engine can host that."""
        return ["mcts" if options.get("engine", "native") == "native" else "java:MctsAi"]

    def merits(self, store: Store, game: Game, standings: Sequence[Standing]) -> dict[str, Merit]:
        """A bot that forfeits fails every round. A game that the opponent forfeits has no time."""
        attempts: Counter[str] = Counter()
        knockouts: Counter[str] = Counter()
        frames: Counter[str] = Counter()
        for label, culprit, rounds in _seats(store):
            if culprit == label:
                attempts[label] += game.full_score
            elif not culprit:
                won = [each.steps for each in rounds if each.points[0] > 0 >= each.points[1]]
                attempts[label] += len(rounds)
                knockouts[label] += len(won)
                frames[label] += sum(won)

        def merit(label: str) -> Merit:
            failures = attempts[label] - knockouts[label]
            total = frames[label] / FRAMES_PER_SECOND + failures * FAILURE_SECONDS
            mean = total / attempts[label] if attempts[label] else float(FAILURE_SECONDS)
            figures = {"Seconds": mean, "Knock-outs": knockouts[label], "Rounds": attempts[label]}
            return Merit((-mean,), figures)

        return {line.label: merit(line.label) for line in standings}


def _seats(store: Store) -> Iterator[tuple[str, str, Sequence[Round]]]:
    """Each game twice: a bot, who forfeited if anyone, and the rounds with that bot's HP first."""
    for p1, p2, culprit, encoded in store.query("SELECT p1, p2, culprit, rounds FROM games"):
        rounds = decode_rounds(encoded)
        yield p1, culprit, rounds
        yield p2, culprit, [Round(each.points[::-1], each.steps) for each in rounds]
