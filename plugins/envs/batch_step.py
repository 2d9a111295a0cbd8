"""The compiled heart of the fighting environments: rounds that run until a learner must choose."""

from typing import Annotated, Any

from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.fightingice.bot_api.policy import Policy, ask
from sparring.fightingice.bot_api.replies import NOTHING, accept, starts_action
from sparring.fightingice.bot_api.round_loop import Duel, look, play_replies, sighted, start_duel
from sparring.fightingice.bot_api.view import DELAY
from sparring.fightingice.features import (
    ACTION_CODES,
    Observation,
    write_observation,
    write_observation_of,
)
from sparring.fightingice.learnt import is_asked
from sparring.fightingice.rules.motions import may_act
from sparring.fightingice.rules.step import round_over
from sparring.fightingice.rules.tables import Rules

NOBODY = -1


@record
class House(Record):
    """What all the rings of an environment share."""

    rules: Annotated[list[Rules], 2]
    """By the seat of the first learner, whose character goes with it."""
    bots_rules: Annotated[list[Rules], 2]
    """A copy, so that a slip of a bot's cannot change the game."""
    by_frame: bool
    hp_reward: float
    win_reward: float
    busy: int
    """The ring that is being played, in case its bot raises."""


@record
class StepReport(Record):
    """What a step gives one learner."""

    seen: Observation
    reward: float
    hp: Annotated[list[int], 2]
    """Its own, then the other's."""
    frames: int
    seat: int
    over: bool


@record
class Ring(Record):
    """One fight. A bot has a seat, or else both seats are learners'."""

    bot_seat: int
    policy: Policy
    """Blank for a Python bot."""
    bot_by_frame: bool
    """Whether the bot must be shown the frames on which it cannot act."""
    reply: int
    """The bot's, for the next frame."""
    first_seat: int
    """The first learner's."""
    asked: Annotated[list[Byte], 2]
    """By seat, whether a learner must choose now."""
    over: bool
    paid: float
    """The first learner's rewards so far."""
    reported: int
    """The frame of the last report."""
    duel: Duel


@compiled
def open_ring(house: House, ring: Ring, number: int) -> None:
    """Begin the round of this number. `play_on` then brings it to the first choice."""
    start_duel(house.rules[ring.first_seat], ring.duel, number)
    ring.reply, ring.reported = NOTHING, ring.duel.fight.frame
    ring.asked[0] = ring.asked[1] = ring.over = False
    ring.paid = 0


@compiled
def step_rings(house: House, rings: Any, reports: Any, choices: Any, unfinished: Any) -> int:
    """Step each ring, and list in `unfinished` those that Python must see to. Returns how many.

    Those are the ones that wait for a Python bot, and those whose round is over. `reports` and
    `choices` have a row for each ring and a column for each learner.
    """
    count = 0
    for index in range(len(rings)):
        ring = rings[index]
        house.busy = index
        for learner in range(choices.shape[1]):
            _choose(ring, reports[index, learner], choices[index, learner])
        ring.asked[0] = ring.asked[1] = False
        if play_on(house, ring) or ring.over:
            unfinished[count] = index
            count += 1
        else:
            report(house, rings, reports, index, True)
    return count


@inlined
def _choose(ring: Ring, last: StepReport, choice: int) -> None:
    """Queue a choice's keys, as `key_for` would after estimating the present all over again."""
    if ring.asked[last.seat]:
        accept(ring.duel.views[last.seat].pad, ACTION_CODES[choice], last.seen.facing_right)


@compiled
def play_on(house: House, ring: Ring) -> bool:
    """Play until a Python bot must answer (True), or a learner must, or the round ends."""
    rules, duel, bot_seat = house.rules[ring.first_seat], ring.duel, ring.bot_seat
    while not (ring.asked[0] or ring.asked[1] or ring.over):
        reply, ring.reply = ring.reply, NOTHING
        first, second = (reply, NOTHING) if bot_seat == 0 else (NOTHING, reply)
        play_replies(rules, duel, first, second)
        ring.over = round_over(rules, duel.fight)
        if ring.over or not sighted(duel):
            continue
        for seat in range(2):
            ring.asked[seat] = seat != bot_seat and _is_due(duel, seat, house.by_frame)
        if bot_seat != NOBODY and _is_due(duel, bot_seat, ring.bot_by_frame):
            look(duel, bot_seat)
            if not ring.policy.function:
                return True
            _consult(house, ring)
    return False


@inlined
def _consult(house: House, ring: Ring) -> None:
    """Ask a compiled bot, and spare `key_for` its estimate where that is known."""
    duel, seat = ring.duel, ring.bot_seat
    view, rules = duel.views[seat], house.rules[ring.first_seat]
    ring.reply = ask(ring.policy, house.bots_rules[ring.first_seat], view)
    if starts_action(view.pad, ring.reply) and _estimate_is_true(rules, duel, seat):
        accept(view.pad, ring.reply, duel.fight.fighters[seat].facing_right)
        ring.reply = NOTHING


@inlined
def _estimate_is_true(rules: Rules, duel: Duel, seat: int) -> bool:
    """Whether a seat's estimate of the present, which costs 14 frames, would be the true state.

    All that it lacks is the other's keys, and those do nothing while the other cannot act.
    """
    other = rules.characters[1 - seat]
    for age in range(1, DELAY + 1):
        before = duel.past[(duel.fight.frame - age) % len(duel.past)]
        if may_act(other, before.fighters[1 - seat]):
            return False
    return True


@inlined
def _is_due(duel: Duel, seat: int, by_frame: bool) -> bool:
    """`is_asked`, without the cost of bringing the view up to date."""
    return is_asked(by_frame, duel.fight.fighters[seat].control, duel.views[seat].pad.queue == 0)


@compiled
def report(house: House, rings: Any, reports: Any, index: int, paying: bool) -> None:
    """Write a ring's reports. A reset has no reward, so what it earns waits for the first step."""
    ring = rings[index]
    rules, duel = house.rules[ring.first_seat], ring.duel
    reward = _earned(house, rules, ring) - ring.paid if paying else 0.0
    ring.paid += reward
    for learner in range(reports.shape[1]):
        out, seat = reports[index, learner], ring.first_seat ^ learner
        if sighted(duel):
            look(duel, seat)
        if _estimate_is_true(rules, duel, seat):
            write_observation_of(rules, duel.views[seat], duel.fight, out.seen)
        else:
            write_observation(rules, duel.views[seat], out.seen)
        if not ring.asked[seat]:
            out.seen.mask[1:] = 0
        out.reward = -reward if learner else reward
        out.hp[0], out.hp[1] = _hp(rules, ring, seat), _hp(rules, ring, 1 - seat)
        out.frames, out.seat, out.over = duel.fight.frame - ring.reported, seat, ring.over
    ring.reported = duel.fight.frame


@inlined
def _earned(house: House, rules: Rules, ring: Ring) -> float:
    """By the first learner, since the round began."""
    lead = _hp(rules, ring, ring.first_seat) - _hp(rules, ring, 1 - ring.first_seat)
    return house.hp_reward * lead + house.win_reward * ring.over * ((lead > 0) - (lead < 0))


@inlined
def _hp(rules: Rules, ring: Ring, seat: int) -> int:
    """As the round's result would have it."""
    hp = ring.duel.fight.fighters[seat].hp
    return hp if rules.time_mode else max(hp, 0)
