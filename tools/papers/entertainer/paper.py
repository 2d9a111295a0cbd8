"""The paper's experiment: each player's runs against the 121 novices on 4x4."""

from collections.abc import Callable, Iterator

from sparring.bots.entertainer.bot import Entertainer
from sparring.bots.td_entertainer.learner import learn
from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core import GameInfo
from sparring.core.event import derive_seed
from sparring.plugins.reversi.rules import rules_for
from sparring.tools.papers.entertainer.exact import SIZE, AllGames
from sparring.tools.papers.entertainer.review import COLOURS, Closeness, Floats

Runs = dict[str, dict[str, list[Closeness]]]
"""By player, then by colour."""

LEARNERS = {
    "proposed": TdSettings(),
    "R1": TdSettings(reward="R1"),
    "R2": TdSettings(reward="R2"),
    "O1": TdSettings(opponent="O1"),
    "O2": TdSettings(opponent="O2"),
}
FIXED = ("pr", "random", "optimum", "entertainer")
"""These learn nothing, and the results are exact, so every run of one would be the same."""


def run_experiment(runs: int, seed: int, advance: Callable[[int], None] = lambda _: None) -> Runs:
    """`advance` is told of each run that is done."""
    games, found = AllGames(), Runs()
    for player, weights in _played(games, runs, seed):
        for colour in COLOURS:
            closeness = games.closeness(weights, colour)
            found.setdefault(player, {}).setdefault(colour, []).append(closeness)
        advance(1)
    return found


def _played(games: AllGames, runs: int, seed: int) -> Iterator[tuple[str, Floats]]:
    for player, settings in LEARNERS.items():
        for run in range(runs):
            values = learn(games.graph, settings, derive_seed(seed, player, run))
            yield player, games.against_novices(games.greedy(values))
    yield "pr", games.predictor_against_novices()
    yield "random", games.against_novices(games.random)
    yield "optimum", games.against_novices(games.optimum())
    entertainer = Entertainer()
    entertainer.on_game_start(GameInfo(0, rules_for(SIZE)))
    yield "entertainer", games.against_novices(games.choosing(entertainer.best_moves))
