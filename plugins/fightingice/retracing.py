"""A recording on the round loop, so that each seat has the views that it had in the game."""

from collections.abc import Iterator
from functools import partial

from sparring.core import Seat
from sparring.fightingice import DELAY, Fight, FightPosition, Key, RoundLoop, View
from sparring.fightingice.bot_api.blind_view import BlindView, blindfold, copier_for, listens
from sparring.fightingice.bot_api.macros import KEYS, queued_keys
from sparring.fightingice.bot_api.replies import RAW
from sparring.fightingice.bot_api.round_loop import time_in
from sparring.fightingice.bot_api.view import snapshot
from sparring.fightingice.positions import position_of
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.fightingice.states import round_states


def follow_round(
    loop: RoundLoop, recorded: RecordedRound, position: FightPosition | None
) -> Iterator[list[int] | None]:
    """Play a recorded round. After each frame on which bots are asked, yield the next keys.

    The caller may then answer for a seat. If that gives other keys, the recorded ones replace them.
    After the last frame of a round that was cut short, there are no next keys.
    """
    keys, pads = (recorded.keys & KEYS).tolist(), [view.pad for view in loop.state.views]
    fight = loop.state.fight
    loop.start_round(position)
    while loop.run() and fight.frame < len(keys):
        following = keys[fight.frame + 1] if fight.frame + 1 < len(keys) else None
        yield following
        if following is None:
            return
        for pad, key in zip(pads, following, strict=True):
            if pad.queue & KEYS != key:
                pad.queue = RAW + key


def retrace(recording: Recording, seat: Seat) -> Iterator[str | None]:
    """`Game.retrace`, for a fight."""
    loop, rules = RoundLoop(recording.terms.rules()), recording.terms.rules()
    view = loop.state.views[seat.index]
    hearing = loop.listen(seat.index) if listens(seat) else None
    copy = copier_for(seat, view)
    seat.start(rules)
    seat.clock = partial(time_in, loop.state)
    for recorded in recording.rounds:
        for following in follow_round(loop, recorded, recording.terms.position):
            own = snapshot(view, rules)
            reply = seat.act(copy(blindfold(own, hearing.heard.stereo), rules) if hearing else own)
            try:
                loop.answer(seat.index, reply)
            except ValueError as error:
                raise seat.illegal(reply, str(error)) from None
            key = view.pad.queue & KEYS
            old = following[seat.index] if following else key
            yield None if key == old else f"it presses {_name(key)}, where it pressed {_name(old)}"
        if loop.state.over:
            seat.end_round(loop.end_round())


def position_at(recording: Recording, view: View | BlindView) -> FightPosition:
    """The position of a view in a recording, which unlike the view has the opponent's keys."""
    terms, recorded = recording.terms, recording.rounds[view.round - 1]
    (states,) = round_states(Recording(terms, [recorded]))
    frame = view.frame - DELAY if isinstance(view, BlindView) else view.frame
    fight = Fight.from_buffer_copy(states[frame - terms.first_frame].tobytes())
    keys = (recorded.keys[frame + 1 :][:DELAY] & KEYS).T.tolist()
    keys[view.seat] += queued_keys(view.pad)
    return position_of(view.rules, fight, view.seat, keys)


def _name(key: int) -> str:
    return str(Key(key).name).replace("|", "+") if key else "nothing"
