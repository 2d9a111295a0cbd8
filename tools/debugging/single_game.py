"""`breakpoint()` in an event of one game. Workers have no terminal, so it is played again here."""

import logging
from collections.abc import Sequence
from contextlib import closing

from sparring.core.contracts.result import Result
from sparring.core.contracts.seat import BREAKPOINT
from sparring.core.event import Event
from sparring.core.match import Referee
from sparring.tools.debugging.terminal import marking_prints

log = logging.getLogger(__name__)


def wants_terminal(event: Event, results: Sequence[Result]) -> bool:
    """Whether these are the results of a single game, which ended at a breakpoint."""
    return event.total == 1 and not event.realtime and results[0].ending == BREAKPOINT


def play_at_terminal(event: Event, stopped: Result) -> Result:
    """Play that game in this process. Quitting the debugger interrupts the run."""
    log.info("%s has a breakpoint, so the game is played here, without limits.", stopped.culprit)
    with closing(Referee(event, guest=stopped.culprit)) as referee, marking_prints(referee.mark):
        result = referee.play(stopped.number)
    if result.ending == BREAKPOINT and result.culprit == stopped.culprit:
        raise KeyboardInterrupt
    return result
