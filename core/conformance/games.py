"""Holds a game to the contracts."""

from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Any

from sparring.core.conformance import adapter, states
from sparring.core.conformance.adapter import Subject
from sparring.core.conformance.findings import NotChecked, Report, Step, Violation, report_on
from sparring.core.conformance.probe import LOADING_CALLS, open_probe
from sparring.core.errors import InputError
from sparring.core.event import Limits
from sparring.core.registry import installed
from sparring.core.turns import TurnGame, TurnRules

CHECK_CALLS = 6
"""One check may take as long as this many calls of a bot."""
REAL_TIME_CALLS = 150


def check_game(
    game: str,
    *,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    limits: Limits | None = None,
    starting: Callable[[str], object] = lambda check: None,
) -> Report:
    """Check an installed game. A bad name or option raises InputError."""
    subject = Subject(game, dict(options or {}), seed)
    call_seconds = (limits or Limits()).call_seconds
    plugin = next((plugin for plugin, entry in installed().games if entry.name == game), None)
    calls = CHECK_CALLS

    with open_probe() as probe:

        def loading() -> str:
            nonlocal calls
            if probe.call(LOADING_CALLS * call_seconds, _load, subject):
                calls = REAL_TIME_CALLS
            return "built and warmed up"

        def isolated(check: Callable[..., str], *given: Any) -> Callable[[], str]:
            return lambda: probe.call(calls * call_seconds, _run, partial(check, *given, subject))

        steps = [
            Step("loading", loading, vital=True),
            Step("state functions", isolated(_on_rules, states.functions), vital=True),
            Step("state holds everything", isolated(_on_rules, states.nothing_hidden)),
            Step("whole games", isolated(adapter.whole_games), vital=True),
            Step("views never change", isolated(adapter.lasting_views)),
            Step("same seed, same game", isolated(adapter.repeats)),
            Step("no state between games", isolated(adapter.keeps_nothing)),
            Step("forfeits", isolated(adapter.forfeits)),
            Step("replays", isolated(adapter.replays)),
            Step("settings", isolated(adapter.settings)),
            Step("declarations", isolated(adapter.declarations)),
        ]
        return report_on(f"the game {game} of plugin '{plugin}'", steps, starting)


def _load(subject: Subject) -> bool:
    """Build the game in the probe's process, and return whether it is played in real time."""
    with closing(subject.build()) as game:
        game.admit("P1", adapter.RANDOM)
        if isinstance(game, TurnGame) and not isinstance(getattr(game, "rules", None), TurnRules):
            raise Violation("It has no rules.", "Set self.rules to a TurnRules in __init__.")
        game.warm_up()
        return game.realtime


def _run(check: Callable[[], str]) -> str:
    """Run a check. The options were accepted, so an InputError now is the game's fault."""
    try:
        return check()
    except InputError as error:
        raise Violation(str(error), "Accept what the game itself has made.") from None


def _on_rules(check: Callable[[TurnRules, int], str], subject: Subject) -> str:
    with closing(subject.build()) as game:
        if not isinstance(game, TurnGame):
            raise NotChecked("it is not turn-based")
        return check(game.rules, subject.seed)
