"""Why a bot wins and loses a turn-based game, as far as can be told without knowing the game."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

from sparring.core.contracts.analysis import Analysis, Appearance, Bookmark, Breakdown, Weakness
from sparring.core.contracts.notes import Timestamp

QUARTERS = "first", "second", "third", "last"
FALSE_ALARMS = 0.05
"""The chance of any finding about a bot whose actions all do equally well."""
MIN_GAMES = 5


@dataclass
class _Leads:
    """The bot's final leads in some games."""

    games: int = 0
    total: int = 0
    squares: int = 0
    wins: int = 0
    worst: tuple[float, Bookmark | None] = math.inf, None

    def add(self, lead: int, example: Bookmark | None) -> None:
        self.games += 1
        self.total += lead
        self.squares += lead * lead
        self.wins += lead > 0
        if example and lead < self.worst[0]:
            self.worst = lead, example

    @property
    def mean(self) -> float:
        return self.total / self.games


@dataclass
class _Quarter:
    """Sums over one quarter of each game. Pairs are the bot's, and then its opponent's."""

    turns: list[int] = field(default_factory=lambda: [0, 0])
    choices: list[int] = field(default_factory=lambda: [0, 0])
    lead: int = 0


def analyse_turns(
    games: Iterable[tuple[Appearance, list[tuple[Any, Any]]]], name: Callable[[int], str]
) -> Analysis:
    """Analyse games, each given with its `TurnGame.positions`. Unfinished ones are left out."""
    overall, quarters = _Leads(), [_Quarter() for _ in QUARTERS]
    by_action: dict[tuple[bool, int], _Leads] = defaultdict(_Leads)
    for game, course in games:
        actions, positions = zip(*course, strict=True)
        if positions[-1].legal_actions:
            continue
        plies, lead = len(positions) - 1, _lead(positions[-1], game.seat)
        overall.add(lead, None)
        first_plies: dict[tuple[bool, int], int] = {}
        for ply, (before, action) in enumerate(zip(positions, actions[1:], strict=False)):
            theirs, quarter = before.seat != game.seat, quarters[len(QUARTERS) * ply // plies]
            first_plies.setdefault((theirs, action), ply + 1)
            quarter.turns[theirs] += 1
            quarter.choices[theirs] += len(before.legal_actions)
        for number, quarter in enumerate(quarters, 1):
            quarter.lead += _lead(positions[plies * number // len(QUARTERS)], game.seat)
        for key, ply in first_plies.items():
            example = Bookmark(game.number, Timestamp(0, ply, "ply")) if game.watchable else None
            by_action[key].add(lead, example)
    if not overall.games:
        return Analysis()
    tables = [_quarters_table(quarters, overall.games), _actions_table(by_action, name)]
    return Analysis("points a game", list(_findings(by_action, overall, name)), tables)


def _lead(position: Any, seat: int) -> int:
    scores = position.scores
    return int(scores[seat] - scores[1 - seat])


def _findings(
    by_action: dict[tuple[bool, int], _Leads], overall: _Leads, name: Callable[[int], str]
) -> Iterator[Weakness]:
    """The actions after which the bot ends further behind than chance explains."""
    spread = math.sqrt(max(overall.squares / overall.games - overall.mean**2, 0))
    threshold = NormalDist().inv_cdf(1 - FALSE_ALARMS / max(len(by_action), 1))
    for (theirs, action), leads in by_action.items():
        others = overall.games - leads.games
        if min(leads.games, others) < MIN_GAMES:
            continue
        otherwise = (overall.total - leads.total) / others
        gap = otherwise - leads.mean
        if gap > threshold * spread * math.sqrt(1 / leads.games + 1 / others):
            text = (
                f"In the {leads.games:,} games in which {'its opponent' if theirs else 'it'} played"
                f" {name(action)}, its final lead was {leads.mean:+.1f} on average. In the others"
                f" it was {otherwise:+.1f}."
            )
            cost = gap * leads.games / overall.games
            yield Weakness(
                f"{'allows' if theirs else 'plays'} {name(action)}", text, cost, leads.worst[1]
            )


def _quarters_table(quarters: list[_Quarter], games: int) -> Breakdown:
    rows: list[dict[str, Any]] = [
        {
            "quarter": title,
            "own_choices": it.choices[0] / max(it.turns[0], 1),
            "opponents_choices": it.choices[1] / max(it.turns[1], 1),
            "lead_at_its_end": it.lead / games,
        }
        for title, it in zip(QUARTERS, quarters, strict=True)
    ]
    return Breakdown("quarters", "The course of its games, as means", rows)


def _actions_table(
    by_action: dict[tuple[bool, int], _Leads], name: Callable[[int], str]
) -> Breakdown:
    own = sorted((it.mean, action, it) for (theirs, action), it in by_action.items() if not theirs)
    rows: list[dict[str, Any]] = [
        {"move": name(action), "games": it.games, "won": it.wins, "mean_final_lead": mean}
        for mean, action, it in own
    ]
    return Breakdown("moves", "Its moves, and how the games with each ended", rows)
