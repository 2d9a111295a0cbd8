"""The Style league of 2026: ten games against a fixed opponent, judged on rounds and on style."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

from sparring.core import Game, InputError, League, Merit
from sparring.core.store import Store
from sparring.core.tournaments.leagues import placings
from sparring.core.tournaments.standings import Standing
from sparring.plugins.fightingice.game import Fighting
from sparring.plugins.fightingice.leagues.counters import (
    Counting,
    logged_counters,
    rushdown,
    zoning,
)
from sparring.plugins.fightingice.leagues.opponents import official_opponent
from sparring.plugins.fightingice.leagues.rounds import round_totals

STYLES = {"GARNET": "rushdown", "NEZ": "zoning"}
COUNTERS: dict[str, Counting] = {"rushdown": rushdown, "zoning": zoning}


def style_of(character: object) -> str | None:
    """The style that goes with a value of the `character` option, if all are GARNET or all NEZ."""
    if isinstance(character, list | tuple) and len(character) == 1:
        (character,) = character
    return STYLES.get(character.upper()) if isinstance(character, str) else None


class StyleLeague(League):
    """Ranked by the mean of the place on rounds won and the place on style, then by HP left.

    The rules say that both count, but give neither a style score nor a weight. The counters' sizes
    are too unlike for a sum, so a bot's place on style is its mean place on the three.
    """

    games = 10
    has_opponents = True

    def style(self, options: Mapping[str, Any]) -> str:
        """The character's own style."""
        if style := style_of(options.get("character")):
            return style
        raise InputError(
            "The style league is for all bots as GARNET, or all as NEZ: set --character."
            " For other characters, use the format rushdown or zoning."
        )

    def game_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the character. The native engine plays this league by the rules of 7.1."""
        self.style(given)
        native = given.get("engine", "native") == "native"
        return {"rules": "7.1", **given} if native else dict(given)

    def default_opponents(self, options: Mapping[str, Any]) -> list[str]:
        """The engine's own opponent for the style, or our stand-in for it."""
        return [official_opponent(self.game_options(options), self.style(options) == "zoning")]

    def merits(self, store: Store, game: Game, standings: Sequence[Standing]) -> dict[str, Merit]:
        """A bot that has finished no game has no counters, and comes last on style."""
        labels, totals = [line.label for line in standings], round_totals(store, game)
        means = _mean_counters(store, cast(Fighting, game), COUNTERS[self.style(game.settings())])
        on_rounds = _places({label: totals[label].score for label in labels})
        on_counters = [
            _places({label: means[label].get(name, -math.inf) for label in labels})
            for name in {name for counters in means.values() for name in counters}
        ]

        def merit(label: str) -> Merit:
            own, places = totals[label], [each[label] for each in on_counters] or [1]
            on_style = Fraction(sum(places), len(places))  # exact, so that equal means tie
            mean = float((on_rounds[label] + on_style) / 2)
            figures = {
                "Mean place": mean,
                "Rounds won": own.won,
                "Drawn": own.drawn,
                "HP left": own.hp,
                "Speed (frames)": own.speed,
                "Style place": float(on_style),
            }
            return Merit((-mean, own.hp), figures | means[label])

        return {label: merit(label) for label in labels}


class Rushdown(StyleLeague):
    """Ranked by the mean of the place on rounds won and the place on rushdown, then by HP left."""

    def style(self, options: Mapping[str, Any]) -> str:
        """Rushdown, whichever character fights."""
        return "rushdown"


class Zoning(StyleLeague):
    """Ranked by the mean of the place on rounds won and the place on zoning, then by HP left."""

    def style(self, options: Mapping[str, Any]) -> str:
        """Zoning, whichever character fights."""
        return "zoning"


def _mean_counters(store: Store, game: Fighting, count: Counting) -> dict[str, dict[str, float]]:
    """Each bot's counters, averaged over the rounds of the games that nobody forfeited."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    rounds: Counter[str] = Counter()
    for result in store.results("ending = 'normal'"):
        for seats in logged_counters(game.recording(result.replay), count):
            for label, counters in zip((result.p1, result.p2), seats, strict=True):
                totals[label].update(counters)
                rounds[label] += 1
    means: dict[str, dict[str, float]] = defaultdict(dict)
    for label, summed in totals.items():
        means[label] = {name: total / rounds[label] for name, total in summed.items()}
    return means


def _places(values: Mapping[str, float]) -> dict[str, int]:
    """Each bot's place, with the highest value first. Equal values share the higher place."""
    table = placings({label: Merit((value,)) for label, value in values.items()})
    return {line.label: line.place for line in table}
