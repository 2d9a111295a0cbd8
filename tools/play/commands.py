"""What a page asks for. A command names its game and step, so that a stale one can be ignored."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

Number = Annotated[int, Meta(ge=0, lt=2**53)]


class Command(Struct, tag=True):
    """Any command from a page."""

    game: Number
    """The `id` of the game that the page shows."""


class NewGame(Command):
    """Start another game, and give up this one if it is running."""

    seat: Literal[0, 1]


class Move(Command):
    """A move in Reversi."""

    ply: Number
    action: Number
    think_ms: Annotated[float, Meta(ge=0, le=1e10)]
    """For how long the page was in sight with this position, ready for a move."""


class Keys(Command):
    """Play a fight's next frame, whose number this is, with these keys held."""

    round: Number
    frame: Number
    keys: Annotated[int, Meta(ge=0, le=127)]


class NextRound(Command):
    """The person has seen how this round ended."""

    round: Number


class Stop:
    """The program must end. No page can ask for this."""


decode_command = msgspec.json.Decoder(NewGame | Move | Keys | NextRound).decode
