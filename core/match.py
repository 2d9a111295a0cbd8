"""Plays an event's games from this process, as under a debugger."""

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Event, Fixture
from sparring.core.contracts.seat import Seat
from sparring.core.pool.host import Host, Job
from sparring.core.registry import Registry
from sparring.core.registry.names import can_share_modules, files_in


class Referee(Host):
    """It sets no limits on the bots in this process, and repeats no game.

    Built-in bots play here, and so does the first bot that brings its own code. Any other, and
    every bot in real time, plays in a process of its own until `close`.
    """

    def __init__(self, event: Event, registry: Registry | None = None, guest: str = "") -> None:
        """`guest` is the label of a bot to play here in place of the first."""
        super().__init__(Job(event), registry)
        guests = (it for it in event.entrants if it.own_code and not it.libraries)
        self._guest = next(
            (it for it in guests if all(map(can_share_modules, files_in(it.bot)))), None
        )
        self._guest = next((it for it in event.entrants if it.label == guest), self._guest)

    def play(self, number: int) -> Result:
        """Play one game of the schedule."""
        return self.play_fixture(self.event.fixture(number), self._seat)

    def _seat(self, fixture: Fixture, index: int) -> Seat:
        entrant = fixture.entrants[index]
        is_local = (entrant is self._guest or not entrant.own_code) and not self.game.realtime
        return (self.local_seat if is_local else self.remote_seat)(fixture, index)
