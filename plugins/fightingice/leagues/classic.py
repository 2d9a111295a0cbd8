"""Standard and Speedrunning."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparring.core import Game, InputError, League, Merit
from sparring.core.store import Store
from sparring.core.tournaments.standings import Standing
from sparring.fightingice.rules.tables import FRAMES_PER_SECOND
from sparring.plugins.fightingice.leagues.opponents import has_2026_rules, official_opponent
from sparring.plugins.fightingice.leagues.rounds import RoundTotals, round_totals
from sparring.plugins.fightingice.leagues.style import style_of


class Standard(League):
    """Ranked by rounds won, then by the HP left at the end of each round."""

    games = 2

    def baselines(self, options: Mapping[str, Any]) -> list[str]:
        """MctsAi23i takes part in the two leagues of 2026: GARNET and NEZ under 7.1's rules."""
        is_2026 = has_2026_rules(options) and style_of(options.get("character"))
        return [official_opponent(options)] if is_2026 else []

    def merits(self, store: Store, game: Game, standings: Sequence[Standing]) -> dict[str, Merit]:
        """A drawn round counts as half a win under 7.1's rules, and as nothing before."""
        totals, counts_draws = round_totals(store, game), has_2026_rules(game.settings())

        def merit(own: RoundTotals) -> Merit:
            draws = {"Drawn": own.drawn} if counts_draws else {}
            figures: dict[str, float] = {"Rounds won": own.won, **draws, "HP left": own.hp}
            return Merit((own.score if counts_draws else own.won, own.hp), figures)

        return {line.label: merit(totals[line.label]) for line in standings}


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
        """The engine's own MCTS, or our stand-in for it."""
        return [official_opponent(options, zoning=style_of(options.get("character")) == "zoning")]

    def merits(self, store: Store, game: Game, standings: Sequence[Standing]) -> dict[str, Merit]:
        """A bot that forfeits fails every round. A game that the opponent forfeits has no time."""
        totals = round_totals(store, game)

        def merit(own: RoundTotals) -> Merit:
            mean = own.frames_to_knockout / FRAMES_PER_SECOND
            figures = {"Seconds": mean, "Knock-outs": own.knockouts, "Rounds": own.timed}
            return Merit((-mean,), figures)

        return {line.label: merit(totals[line.label]) for line in standings}
