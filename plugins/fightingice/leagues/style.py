"""The Style league: what engine 7.1 counts, worked out from replays so that any engine will do."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sparring.core import Game, InputError, League, Merit
from sparring.core.store import Store
from sparring.core.tournaments.standings import Standing
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.actions import State
from sparring.fightingice.rules.style import (
    BLOCK_FRAMES,
    STYLE_COMBO_HITS,
    STYLE_DISTANCE,
    STYLE_PROJECTILES,
)
from sparring.fightingice.rules.tables import ROUND_FRAMES, STAGE_WIDTH
from sparring.plugins.fightingice.game import Fighting
from sparring.plugins.fightingice.states import round_states

Fighters = NDArray[np.void]
"""One fighter on each frame of a round."""
Counting = Callable[[Fighters, Fighters], dict[str, int]]


def rushdown(own: Fighters, other: Fighters) -> dict[str, int]:
    """A round's counters for long combos, staying close, and keeping the other at a wall."""
    at_wall = (other["body"]["left"] <= 0) | (other["body"]["right"] >= STAGE_WIDTH)
    return {
        "Combos": 3 * _count(_rises(own["hit_count"] >= STYLE_COMBO_HITS)),
        "Distance": _block_score(abs(own["x"] - other["x"]) <= STYLE_DISTANCE),
        "Cornered": _count(at_wall),
    }


def zoning(own: Fighters, other: Fighters) -> dict[str, int]:
    """A round's counters for projectiles, staying away, and hits on a fighter in the air."""
    return {
        "Projectiles": 3 * sum(_count(_rises(own["action"] == each)) for each in STYLE_PROJECTILES),
        "Distance": _block_score(abs(own["x"] - other["x"]) >= STYLE_DISTANCE),
        "Anti-air": _count(_rises(own["hit_count"]) & (other["state"] == State.AIR)),
    }


STYLES: dict[str, Counting] = {"GARNET": rushdown, "NEZ": zoning}


def logged_counters(recording: Recording, count: Counting) -> Iterator[list[dict[str, int]]]:
    """Each round's counters by seat, as the engine logs them: it scales round 1's alone."""
    for number, states in enumerate(round_states(recording), 1):
        scale = ROUND_FRAMES / len(states) if number == 1 else 1
        first, second = states["fighters"].T
        yield [
            {name: int(value * scale) for name, value in counters.items()}
            for counters in (count(first, second), count(second, first))
        ]


class StyleLeague(League):
    """Ranked by the mean place on the three counters, each averaged over the rounds.

    No official formula combines the counters, and their sizes are too unlike for a sum.
    """

    games = 2

    def counting(self, character: object) -> Counting:
        """The counters of the character's own style."""
        if not (isinstance(character, str) and character.upper() in STYLES):
            raise InputError(
                "The style league is for all bots as GARNET, or all as NEZ."
                " For other characters, use the format rushdown or zoning."
            )
        return STYLES[character.upper()]

    def game_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the character. The native engine plays this league by the rules of 7.1."""
        character = given.get("character")
        alone = isinstance(character, list) and len(character) == 1
        self.counting(given["character"][0] if alone else character)
        native = given.get("engine", "native") == "native"
        return {"rules": "7.1", **given} if native else dict(given)

    def merits(self, store: Store, game: Game, standings: Sequence[Standing]) -> dict[str, Merit]:
        """Forfeited games are left out, and a bot that has no other comes last."""
        count = self.counting(game.settings()["character"])
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        rounds: Counter[str] = Counter()
        for result in store.results("ending = 'normal'"):
            for seats in logged_counters(cast(Fighting, game).recording(result.replay), count):
                for label, counters in zip((result.p1, result.p2), seats, strict=True):
                    totals[label].update(counters)
                    rounds[label] += 1
        means = {
            label: {name: total / rounds[label] for name, total in counters.items()}
            for label, counters in totals.items()
        }

        def merit(own: dict[str, float]) -> Merit:
            ahead = sum(other[name] > own[name] for other in means.values() for name in own)
            place = 1 + ahead / len(own)
            return Merit((-place,), {"Mean place": place, **own})

        last = Merit((-np.inf,))
        return {it.label: merit(means[it.label]) if it.label in means else last for it in standings}


class Rushdown(StyleLeague):
    """Ranked by the mean place on the rushdown counters, each averaged over the rounds."""

    def counting(self, character: object) -> Counting:
        """The rushdown counters, whichever character fights."""
        return rushdown


class Zoning(StyleLeague):
    """Ranked by the mean place on the zoning counters, each averaged over the rounds."""

    def counting(self, character: object) -> Counting:
        """The zoning counters, whichever character fights."""
        return zoning


def _rises(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.diff(values, prepend=0) > 0


def _count(frames: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(frames))


def _block_score(in_range: NDArray[np.bool_]) -> int:
    """+2 for each whole block that was in range at least half of the time, and -2 for the rest."""
    blocks = in_range[: len(in_range) // BLOCK_FRAMES * BLOCK_FRAMES].reshape(-1, BLOCK_FRAMES)
    return int(np.where(2 * blocks.sum(axis=1) >= BLOCK_FRAMES, 2, -2).sum())
