"""A beam search over the opponent's actions, in which the audio decides which hypotheses stay."""

import math
from typing import Annotated, Any

from sparring.bots.blind.hypotheses import (
    Hypothesis,
    Known,
    Proposal,
    Repair,
    identity_of,
    play_frame,
    source_of,
)
from sparring.bots.blind.likelihood import Evidence, log_likelihood, write_expected
from sparring.bots.blind.spectra import Floats
from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.fightingice import (
    Action,
    Fighter,
    Rules,
    State,
    can_start,
    count_legal,
    may_act,
    start_round,
)
from sparring.fightingice.features import ACTION_CODES
from sparring.fightingice.sound import SOURCES, Bank

WIDTH = 64
DURATIONS = 5
PRIOR_SHAPE = len(Action), DURATIONS, len(Action)
"""The prior is by a fighter's action, the frames that it has lasted, and what is ordered next."""
_MARGIN = 30.0
"""A hypothesis that is this many nats behind the best is dropped."""
_CANCEL_COST, _FORCE_COST, _MOVE_COST, _SOUND_COST = 3.0, 22.0, 9.0, 14.0
_DISTANCES = -160, -50, -16, -5, 5, 16, 50, 160
_MOST_PROPOSALS, _SLOTS = 32 * WIDTH + 256, 8191


@record
class Beam(Record):
    """The hypotheses about one frame."""

    known: Known
    """What is known of the frame that is to be played next."""
    log_prior: Annotated[
        list[Annotated[list[Annotated[list[Float32], len(Action)]], DURATIONS]], len(Action)
    ]
    count: int
    side: int
    sides: Annotated[list[Annotated[list[Hypothesis], WIDTH]], 2]
    """The first `count` of `sides[side]`, likeliest first. The other side is for the next frame."""
    proposal_count: int
    proposals: Annotated[list[Proposal], _MOST_PROPOSALS]
    slots: Annotated[list[int], _SLOTS]
    """A hash table of the proposals, by identity."""
    evidence: Evidence


@inlined
def hypothesis_at(beam: Beam, rank: int) -> Hypothesis:
    """The hypothesis of this rank, from 0 for the likeliest."""
    return beam.sides[beam.side, rank]  # type: ignore[call-overload, no-any-return]


@compiled
def restart(rules: Rules, beam: Beam) -> None:
    """Leave the one hypothesis that a round starts with."""
    beam.count, first = 1, hypothesis_at(beam, 0)
    assign(first, blank(Hypothesis))
    start_round(rules, first.fight)


@compiled
def expect(rules: Rules, bank: Bank, beam: Beam, spectra: Floats) -> None:
    """Write how the next frame sounds if the likeliest hypothesis holds and nothing is started."""
    parent, child, proposal = hypothesis_at(beam, 0), uninitialised(Hypothesis), blank(Proposal)
    proposal.action = _going_on(parent.fight.fighters[1 - beam.known.seat])
    play_frame(rules, bank, beam.known, parent, proposal, child)
    write_expected(beam.evidence, child.generator, spectra)


@compiled
def advance_beam(rules: Rules, bank: Bank, beam: Beam, spectra: Floats) -> None:
    """Play a frame in every way that it can go, keep the likeliest, and write how that sounds."""
    beam.proposal_count = beam.evidence.used_count = 0
    for rank in range(beam.count):
        _propose_actions(rules, beam, rank)
    _propose_repairs(beam)
    _keep_best(rules, bank, beam, _score_proposals(rules, bank, beam))
    write_expected(beam.evidence, hypothesis_at(beam, 0).generator, spectra)


@inlined
def _going_on(fighter: Fighter) -> int:
    return int(fighter.action) if fighter.control else Action.NEUTRAL.value


@inlined
def _propose(beam: Beam, rank: int, action: int, repair: int, amount: int, cost: float) -> None:
    proposal = beam.proposals[beam.proposal_count]
    proposal.parent, proposal.action, proposal.repair, proposal.amount = (
        rank,
        action,
        repair,
        amount,
    )
    proposal.score = hypothesis_at(beam, rank).score - cost
    beam.proposal_count += proposal.score > -_MARGIN


@compiled
def _propose_actions(rules: Rules, beam: Beam, rank: int) -> None:
    fight, seat = hypothesis_at(beam, rank).fight, 1 - beam.known.seat
    character, fighter = rules.characters[seat], fight.fighters[seat]
    if not fighter.control:
        _propose(beam, rank, Action.NEUTRAL.value, Repair.NONE.value, 0, 0.0)
    if not may_act(character, fighter):
        return
    lasted = min(
        max(character.motions[fighter.action].frames - fighter.remaining, 0), DURATIONS - 1
    )
    log_prior: Any = beam.log_prior[fighter.action, lasted]  # type: ignore[call-overload]
    actions = character.repertoires[int(fighter.state == State.AIR)].actions
    for index in range(count_legal(character, fighter)):
        action = int(actions[index])
        if can_start(character, fighter, action):
            cost = -float(log_prior[action]) if fighter.control else _CANCEL_COST
            _propose(beam, rank, action, Repair.NONE.value, 0, cost)


@compiled
def _propose_repairs(beam: Beam) -> None:
    best = hypothesis_at(beam, 0)
    action = _going_on(best.fight.fighters[1 - beam.known.seat])
    for forced in ACTION_CODES[1:]:
        _propose(beam, 0, int(forced), Repair.FORCE.value, 0, _FORCE_COST)
    for repair in range(Repair.MOVE_ME.value, Repair.MOVE_BOTH.value + 1):
        for distance in _DISTANCES:
            _propose(beam, 0, action, repair, distance, _MOVE_COST + math.log(abs(distance)))
    if not beam.known.has_view:
        _propose(beam, 0, action, Repair.STALL.value, 0, _SOUND_COST)
    for source in range(2 * SOURCES):
        if source_of(best, source).sound:
            _propose(beam, 0, action, Repair.SILENCE.value, source, _SOUND_COST)


@compiled
def _score_proposals(rules: Rules, bank: Bank, beam: Beam) -> float:
    """Score the proposals, keep the best of those with one identity, and return the top score."""
    child, kept, top = uninitialised(Hypothesis), 0, -math.inf
    for index in range(beam.proposal_count):
        proposal = beam.proposals[index]
        parent = hypothesis_at(beam, proposal.parent)
        proposal.score -= play_frame(rules, bank, beam.known, parent, proposal, child)
        proposal.score += log_likelihood(beam.evidence, child.generator)
        top = max(top, proposal.score)
        if proposal.score < top - _MARGIN:
            continue
        proposal.identity = identity_of(child)
        twin = beam.slots[proposal.identity % _SLOTS]
        if twin >= kept or beam.proposals[twin].identity != proposal.identity:
            beam.slots[proposal.identity % _SLOTS] = kept
            assign(beam.proposals[kept], proposal)
            kept += 1
        elif proposal.score > beam.proposals[twin].score:
            assign(beam.proposals[twin], proposal)
    beam.proposal_count = kept
    return top


@compiled
def _keep_best(rules: Rules, bank: Bank, beam: Beam, top: float) -> None:
    """Play the best proposals again, which is quicker than storing the outcomes of all."""
    count = 0
    while count < WIDTH:
        best = beam.proposals[0]
        for index in range(1, beam.proposal_count):
            if beam.proposals[index].score > best.score:
                best = beam.proposals[index]
        if best.score < top - _MARGIN:
            break
        child = beam.sides[1 - beam.side, count]  # type: ignore[call-overload]
        play_frame(rules, bank, beam.known, hypothesis_at(beam, best.parent), best, child)
        child.score, best.score = best.score - top, -math.inf
        count += 1
    beam.side, beam.count = 1 - beam.side, count
