"""A bot's answer as one integer, which is how compiled code takes it."""

import numpy as np

from sparring.core.jit import inlined
from sparring.fightingice.bot_api.macros import KEYS, ORDERS, keys_after
from sparring.fightingice.rules.actions import Action, Key
from sparring.fightingice.rules.state import Pad

Reply = Action | Key | None
"""What a bot's `act` returns: an action, the raw keys of one frame, or None for nothing."""

NOTHING = Action.NEUTRAL.value
"""The code of None. Any other action's code is its number."""
RAW = 0x80
"""The code of raw keys is this plus their bits, which is also how they stand in a queue."""

REPLIES: dict[int, Reply] = {
    **{action.value: action for action in ORDERS},
    **{RAW + bits: Key(bits) for bits in range(KEYS + 1)},
    NOTHING: None,
}
"""What each valid code means."""
CODES = {id(reply): code for code, reply in REPLIES.items()}
"""The code of each answer, by its `id`, since an Action and a Key can be equal."""
_ORDER_BITS = sum(1 << action for action in ORDERS)


def encode(reply: object) -> int:
    """The code of an answer. Raises ValueError, saying why, if it is nonsense."""
    if reply is None:
        return NOTHING
    if type(reply) is Action:
        if reply in ORDERS:
            return reply
        raise ValueError("that action happens to a fighter, and cannot be ordered")
    if type(reply) is Key and 0 <= reply <= KEYS:
        return RAW + reply
    if isinstance(reply, np.integer) and int(reply) in ORDERS:  # numpy's choice among Actions
        return int(reply)
    if isinstance(reply, np.ndarray) and reply.ndim == 0 and reply.dtype.kind in "iu":
        return encode(reply[()])
    raise ValueError("expected an Action, a Key or None")


@inlined
def is_valid(code: int) -> bool:
    """Whether a compiled policy's answer means anything."""
    return RAW <= code <= RAW + KEYS or (0 <= code < 63 and _ORDER_BITS >> code & 1 != 0)


@inlined
def starts_action(pad: Pad, code: int) -> bool:
    """Whether an answer is an action, and no earlier one still has keys to send."""
    return NOTHING < code < RAW and not pad.queue


@inlined
def accept(pad: Pad, code: int, facing_right: bool) -> None:
    """Queue the keys of an answer. Raw keys replace whatever was queued."""
    if starts_action(pad, code):
        pad.queue = keys_after(pad, code, facing_right)
    elif code >= RAW:
        pad.queue = code
