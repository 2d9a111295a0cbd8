"""Chooses an action by playing the policy's likeliest ones out from hypotheses of the beam."""

import math
from typing import Annotated

from sparring.bots.blind.beam import Beam, hypothesis_at
from sparring.bots.blind.hypotheses import enter_at_once, impose_control
from sparring.bots.common.action_space import (
    CHOICES,
    InputState,
    find_decision,
    keys_for,
)
from sparring.bots.common.critic import CompiledCritic, expected_gain
from sparring.bots.common.perceptron import sample_index
from sparring.bots.common.teacher import CompiledTeacher, Label, write_label
from sparring.core.intrinsics import assign, blank, clock_ns, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.core.rng import Rng, random_unit
from sparring.fightingice import (
    DELAY,
    Action,
    AttackKind,
    BlindView,
    Fight,
    Fighter,
    Pad,
    Rules,
    State,
    View,
    copy_fight,
    next_key,
    plain_keys,
    round_over,
    show,
    step_as,
)
from sparring.fightingice.features import ACTION_CODES

_HORIZON = 20
_CHOOSING_FRAMES = 12
"""The opponent's choices are guessed for this many frames. Later ones seldom land in time."""
_REACTION_FRAMES = 2
"""An attack has lasted this long when its sound arrives."""
_PATIENCE_FRAMES = 600
"""Caution fades over a lull of this length, so that it attacks an opponent that only waits."""
_MIN_PROB = 0.01
_PRIOR_GUESSES = 4
"""Mean values are shrunk, as if this many more guesses had favoured no candidate."""
_PRUNE_EVERY, _PRUNE_MARGIN = 4, 8.0
_WIN = 100
_MARGIN_NS = 6_000_000


@record
class Guess(Record):
    """A guess at the present, and at the opponent's next keys."""

    present: Fight
    their_keys: Annotated[list[Byte], _HORIZON]
    certain: bool
    """Whether the opponent has no choice to make in it."""


@record
class Candidate(Record):
    """A choice that the search evaluates."""

    choice: int
    log_prior: float
    total: float
    """The sum of its values over the guesses so far, in HP."""
    latest: float
    """Its value in the latest guess."""


@record
class Searcher(Record):
    """What the search keeps from frame to frame."""

    policy: CompiledTeacher
    critic: CompiledCritic
    guesses: int
    caution: float
    """What it costs, in HP, to lose control while the opponent is free to act."""
    rng: Rng
    inputs: InputState
    their_action: int
    """The opponent's likeliest action on the frame before."""
    shown: View
    """Room for the view that the policy takes."""
    count: int
    candidates: Annotated[list[Candidate], CHOICES]


@compiled
def next_keys(rules: Rules, view: BlindView, beam: Beam, searcher: Searcher) -> int:
    """Return the keys for the next frame, after the beam has followed this view."""
    inputs, now = searcher.inputs, uninitialised(Fight)
    _play_unheard_frame(rules, view, hypothesis_at(beam, 0).fight, now)
    opponent = now.fighters[1 - view.seat]
    committed = opponent.action != searcher.their_action and not opponent.control
    if inputs.holding and (committed or not view.control):  # stop walking or guarding, and choose
        inputs.pad.queue = 0
    searcher.their_action = opponent.action
    if inputs.pad.queue:
        return next_key(inputs.pad)
    if not find_decision(rules, now, view.seat, view.control, inputs.decision):
        return 0
    choice = _search(rules, view, beam, searcher, now)
    character = rules.characters[view.seat]
    inputs.pad.queue = keys_for(character, view.pad, inputs.decision, choice)
    inputs.holding = view.control and character.motions[ACTION_CODES[choice]].control
    return next_key(inputs.pad)


@compiled
def _play_unheard_frame(rules: Rules, view: BlindView, heard: Fight, now: Fight) -> None:
    """Sound is a frame late. In that frame, the opponent is taken to go on as it was."""
    copy_fight(now, heard)
    me, opponent = now.fighters[view.seat], now.fighters[1 - view.seat]
    theirs = enter_at_once(opponent, int(opponent.action) if opponent.control else 0)
    step_as(rules, now, view.seat, view.keys[DELAY - 1], theirs)
    if view.control and not me.control:
        impose_control(rules.characters[view.seat], me, True)
    assign(me.pad, view.pad)


@compiled
def _search(rules: Rules, view: BlindView, beam: Beam, searcher: Searcher, now: Fight) -> int:
    candidates, guess = searcher.candidates, uninitialised(Guess)
    _list_candidates(rules, view.seat, searcher, now)
    done, last_rank = 0, -1
    while done < searcher.guesses and searcher.count > 1:
        if done and view.deadline_ns and clock_ns() > view.deadline_ns - _MARGIN_NS:
            break
        rank = _draw_rank(beam, searcher.rng) if done else 0
        repeats = rank == last_rank and guess.certain
        if not repeats:
            _make_guess(rules, view, hypothesis_at(beam, rank).fight, searcher, guess)
        for place in range(searcher.count):
            each = candidates[place]
            if not repeats:
                each.latest = _action_value(rules, view, searcher, guess, each.choice)
            each.total += each.latest
        done, last_rank = done + 1, rank
        if done % _PRUNE_EVERY == 0:
            _prune(searcher, done, _PRUNE_MARGIN)
    _prune(searcher, done, 0.0)
    return candidates[0].choice


@inlined
def _draw_rank(beam: Beam, rng: Rng) -> int:
    total = 0.0
    for rank in range(beam.count):
        total += math.exp(hypothesis_at(beam, rank).score)
    total *= random_unit(rng)
    for rank in range(beam.count):
        total -= math.exp(hypothesis_at(beam, rank).score)
        if total < 0:
            return rank
    return 0


@compiled
def _list_candidates(rules: Rules, seat: int, searcher: Searcher, now: Fight) -> None:
    """The policy never learnt to react at once, so under attack every choice is a candidate."""
    label, mask = uninitialised(Label), searcher.inputs.decision.mask
    _ask_policy(rules, now, seat, searcher, searcher.inputs, label)
    threatened = _threat(rules, now, seat, 0) != AttackKind.NONE
    searcher.count = 0
    for choice in range(CHOICES):
        if mask[choice] and (label.probs[choice] > _MIN_PROB or threatened):
            each = searcher.candidates[searcher.count]
            # Gumbel noise, so that taking the best is the same as sampling.
            noise = -math.log(1e-12 - math.log(1 - random_unit(searcher.rng)))
            each.choice, each.total = choice, 0
            each.log_prior = math.log(label.probs[choice] + _MIN_PROB) + noise
            searcher.count += 1


@inlined
def _score(candidate: Candidate, guesses: int) -> float:
    """A logit, in which one HP counts as much as a nat of the policy."""
    return candidate.log_prior + candidate.total / (guesses + _PRIOR_GUESSES)


@compiled
def _prune(searcher: Searcher, guesses: int, margin: float) -> None:
    """Drop the candidates that are more than `margin` logits behind the best."""
    best, kept = -math.inf, 0
    for place in range(searcher.count):
        best = max(best, _score(searcher.candidates[place], guesses))
    for place in range(searcher.count):
        if _score(searcher.candidates[place], guesses) >= best - margin:
            assign(searcher.candidates[kept], searcher.candidates[place])
            kept += 1
    searcher.count = kept


@compiled
def _ask_policy(
    rules: Rules, now: Fight, seat: int, searcher: Searcher, inputs: InputState, out: Label
) -> None:
    searcher.shown.seat = seat
    show(searcher.shown, now, now.fighters[seat].control)
    write_label(searcher.policy, rules, searcher.shown, inputs, now, out)


@compiled
def _make_guess(
    rules: Rules, view: BlindView, heard: Fight, searcher: Searcher, guess: Guess
) -> None:
    """The opponent is taken to choose as the champion's policy would."""
    fight, inputs, label = uninitialised(Fight), blank(InputState), uninitialised(Label)
    _play_unheard_frame(rules, view, heard, guess.present)
    copy_fight(fight, guess.present)
    seat, guess.certain = 1 - view.seat, True
    character, opponent = rules.characters[seat], fight.fighters[seat]
    for frame in range(_HORIZON):
        if opponent.control and not inputs.pad.queue and frame < _CHOOSING_FRAMES:
            find_decision(rules, fight, seat, True, inputs.decision)
            _ask_policy(rules, fight, seat, searcher, inputs, label)
            choice = sample_index(label.probs, searcher.rng)
            inputs.pad.queue = keys_for(character, opponent.pad, inputs.decision, choice)
            guess.certain = False
        guess.their_keys[frame] = next_key(inputs.pad)
        step_as(rules, fight, view.seat, 0, guess.their_keys[frame])


@inlined
def _threat(rules: Rules, fight: Fight, seat: int, least_age: int) -> int:
    """The kind of the attack that the opponent is making, unless that is over or too young."""
    opponent = fight.fighters[1 - seat]
    motion = rules.characters[1 - seat].motions[opponent.action]
    age = motion.frames - opponent.remaining
    coming = age >= least_age and (age <= motion.attack.startup or opponent.attacking)
    return motion.attack.kind if coming else AttackKind.NONE.value


@inlined
def _guard_key(me: Fighter, kind: int) -> int:
    stands = kind == AttackKind.OVERHEAD or me.state == State.AIR
    pad = blank(Pad)
    guard = Action.STAND_GUARD.value if stands else Action.CROUCH_GUARD.value
    pad.queue = plain_keys(guard, me.facing_right)
    return next_key(pad)


@compiled
def _action_value(
    rules: Rules, view: BlindView, searcher: Searcher, guess: Guess, choice: int
) -> float:
    """The lead in HP that a choice is expected to end in.

    The critic expects an attack to go unseen, so the playout guards against any that is heard.
    """
    fight: Fight = uninitialised(Fight)
    pad, seat = blank(Pad), view.seat
    copy_fight(fight, guess.present)
    me, opponent = fight.fighters[seat], fight.fighters[1 - seat]
    pad.queue = keys_for(rules.characters[seat], view.pad, searcher.inputs.decision, choice)
    for frame in range(_HORIZON):
        key = next_key(pad) if pad.queue else -1
        if key < 0 and me.control:
            kind = _threat(rules, fight, seat, _REACTION_FRAMES)
            if kind == AttackKind.NONE or kind == AttackKind.THROW:
                break
            key = _guard_key(me, kind)
        step_as(rules, fight, seat, max(key, 0), guess.their_keys[frame])
        if round_over(rules, fight):
            lead = me.hp - opponent.hp
            return lead + _WIN * ((lead > 0) - (lead < 0))
    value = me.hp - opponent.hp + expected_gain(searcher.critic, rules, fight, seat)
    if me.control or guess.certain or opponent.hp < guess.present.fighters[1 - seat].hp:
        return value
    # It has committed itself and hit nothing, and so given up its advantage of reacting first.
    lull = fight.frame - max(me.last_hit_frame, opponent.last_hit_frame)
    return value - searcher.caution * max(1 - lull / _PATIENCE_FRAMES, 0)
