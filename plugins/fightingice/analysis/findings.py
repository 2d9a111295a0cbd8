"""A fighter's weaknesses. Each function looks for one kind, and says how much HP is at stake."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparring.core import Weakness
from sparring.fightingice import Action
from sparring.plugins.fightingice.analysis.exchanges import Exchanges, Mask
from sparring.plugins.fightingice.analysis.scanning import Fate
from sparring.plugins.fightingice.analysis.tables import move_row

MIN_EVENTS = 5
MIN_COST = 5
"""Findings about fewer events, or fewer HP a round, are left out."""
MAX_MOVES = 2
RARE_GUARD = 0.01
USUAL_SHARE = 0.25
"""One cause may well explain this share of the damage taken. Only the rest is a finding's cost."""
ENERGY_YIELD = 0.5
"""The share of its best damage that unused energy is taken to be worth."""
_ANSWERS = {"low": ", which need CROUCH_GUARD", "overhead": ", which need STAND_GUARD"}


def find_weaknesses(found: Exchanges) -> list[Weakness]:
    """The findings, costliest first, with their costs in HP a round."""
    kinds = _guard, _moves, _air, _corner, _distance, _habits, _opener, _energy, _orders, _passive
    each = [replace(it, cost=it.cost / len(found.rounds)) for kind in kinds for it in kind(found)]
    return sorted((it for it in each if it.cost >= MIN_COST), key=lambda it: -it.cost)


def _guard(found: Exchanges) -> Iterator[Weakness]:
    """The kinds of attack that it hardly guards. At stake is what it took when it had a choice."""
    taken, kinds = found.taken, found.taken.by_kind()
    met = (taken.opens | taken.guarded) & ~kinds.pop("throw") & ~taken["victim_in_air"]
    holes = {}
    for kind, chosen in kinds.items():
        these, others = taken.guarded[met & chosen], taken.guarded[met & ~chosen]
        rare = max(RARE_GUARD, others.mean() / 8 if len(others) else 0)
        if len(these) >= 2 * MIN_EVENTS and these.mean() <= rare:
            holes[kind] = (
                f"It {'hardly' if these.any() else 'never'} guards {kind} attacks"
                f" ({these.sum():,} of {len(these):,}){_ANSWERS.get(kind, '')}."
            )
    avoidable = met & ~taken.by_activity()["finishing an attack"]
    order = sorted(holes, key=lambda kind: -taken.cost_of(avoidable & kinds[kind]))
    chosen = avoidable & np.any([kinds[kind] for kind in order], axis=0)
    text = " ".join(holes[kind] for kind in order)
    yield from _hurt(found, f"guard {', '.join(order)}", text, chosen)


def _moves(found: Exchanges) -> list[Weakness]:
    """The moves that take more damage than they deal, counting the time that misses waste."""
    moves, weaknesses = found.moves, []
    for action in np.unique(moves["action"]):
        uses = moves["action"] == action
        row, misses = move_row(found, Action(action).name, uses), uses & found.missed
        wasted = _frame_worth(found) * moves["length"][misses].sum()
        text = (
            "{move} does not pay. Of {used:,} uses, {hit:,} hit, {guarded:,} were guarded,"
            " {missed:,} missed, {interrupted:,} were interrupted and {punished:,} were punished."
            " It dealt {dealt:,} and took {taken:,}."
        ).format_map(row)
        if misses.any() and (uses & found.hit).any():
            far, near = (np.median(moves["distance"][it]) for it in (misses, uses & found.hit))
            text += f" It misses from about {far:.0f} pixels, and hits from {near:.0f}."
        example = found.example(moves, uses * found.move_taken + misses)
        if row["used"] >= MIN_EVENTS:
            cost = row["taken"] - row["dealt"] + float(wasted)
            weaknesses.append(Weakness(f"move {row['move']}", text, cost, example))
    return sorted(weaknesses, key=lambda it: -it.cost)[:MAX_MOVES]


def _air(found: Exchanges) -> Iterator[Weakness]:
    """Its own jumps, and its opponent's."""
    taken, dealt = found.taken, found.dealt
    own, other = (it / found.total("frames") for it in found.total("airborne"))
    if own > max(0.25, 1.25 * other) or own > 0.4:
        text = f"It jumps into attacks. It is in the air {own:.0%} of the time"
        yield from _trade(found, "jumps", text, taken["victim_in_air"], dealt["from_air"])
    hurt = taken["from_air"] & ~taken["victim_in_air"]
    hurting = dealt["victim_in_air"] & ~dealt["from_air"]
    text = f"It does not stop jumps. Its opponent is in the air {other:.0%} of the time"
    yield from _trade(found, "anti-air", text, hurt, hurting)


def _corner(found: Exchanges) -> Iterator[Weakness]:
    own, other = (it / found.total("frames") for it in found.total("cornered"))
    if own > 2 * other:
        text = f"It gets cornered: {own:.0%} of the time, and its opponent {other:.0%}"
        hurt, hurting = found.taken["victim_cornered"], found.dealt["attacker_cornered"]
        yield from _trade(found, "corner", text, hurt, hurting)


def _distance(found: Exchanges) -> Iterator[Weakness]:
    """A distance at which it loses, if it wins at the others."""
    dealt = found.dealt.by_distance()
    for name, hurt in found.taken.by_distance().items():
        loses_clearly = found.taken.cost_of(hurt) > 2 * found.dealt.cost_of(dealt[name])
        if loses_clearly and found.taken.cost_of(~hurt) < found.dealt.cost_of(~dealt[name]):
            text = f"It loses at a distance of {name} pixels, and wins at the others together"
            yield from _trade(found, f"distance {name}", text, hurt, dealt[name])


def _habits(found: Exchanges) -> Iterator[Weakness]:
    """Whatever it does outside attacks and jumps that lets much of the damage in."""
    groups = found.taken.by_activity()
    habits = {
        "advancing": (groups["advancing"], "It walks or dashes into attacks"),
        "stepping back": (groups["stepping back"], "It is caught stepping back"),
        "standing still": (groups["standing or crouching"], "It stands or crouches unguarded"),
        "wrong guard": (groups["guarding in vain"], "Its guard is thrown, or at the wrong height"),
        "chip damage": (groups["guarding"], "It is worn down while it guards"),
    }
    for name, (chosen, text) in habits.items():
        text += f": that is {_share(found, chosen):.0%} of the damage that it takes."
        yield from _excess(found, name, text, chosen)


def _opener(found: Exchanges) -> Iterator[Weakness]:
    """One attack that its opponents win with."""
    taken = found.taken
    for action in np.unique(taken["action"][taken.opens]):
        chosen, name = taken.opens & (taken["action"] == action), Action(action).name
        text = (
            f"Its opponent's {name} opens it up for {_share(found, chosen):.0%} of the damage that"
            f" it takes, from about {np.median(taken['distance'][chosen]):.0f} pixels."
        )
        yield from _excess(found, f"opener {name}", text, chosen)


def _energy(found: Exchanges) -> Iterator[Weakness]:
    rounds, spent = found.rounds, found.total("energy_spent")
    unused = rounds["energy_over_cap"] + rounds["energy_left"]
    if unused.sum() > spent:
        text = (
            f"It wastes energy. In a round it spends {spent / len(rounds):.0f}, loses"
            f" {rounds['energy_over_cap'].mean():.0f} at the limit, and ends with"
            f" {rounds['energy_left'].mean():.0f}."
        )
        yield Weakness("energy", text, ENERGY_YIELD * float(unused @ rounds["damage_per_energy"]))


def _orders(found: Exchanges) -> Iterator[Weakness]:
    """Orders that it cannot pay for. It could have done something else meanwhile."""
    orders = found.lost_orders[found.lost_orders["fate"] == Fate.NO_ENERGY]
    if len(orders) >= MIN_EVENTS:
        frames = orders["last_frame"] - orders["frame"] + 3  # the keys of a gesture come first
        worst = Action(int(np.bincount(orders["action"], frames).argmax())).name
        text = (
            f"It orders moves that it has no energy for, mostly {worst}. They never come out, and"
            f" take {frames.sum() / found.total('frames'):.0%} of its time."
        )
        cost = 2 * _frame_worth(found) * float(frames.sum())
        yield Weakness("unaffordable orders", text, cost, found.example(orders, frames))


def _passive(found: Exchanges) -> Iterator[Weakness]:
    own, other = len(found.moves), found.opponents_moves
    if other > 2 * own + MIN_EVENTS:
        text = f"It seldom attacks: {own:,} times, while its opponents did {other:,} times."
        deficit = float(found.taken.damage.sum() - found.dealt.damage.sum())
        yield Weakness("passive", text, deficit * (1 - own / other))


def _hurt(found: Exchanges, name: str, text: str, chosen: Mask) -> Iterator[Weakness]:
    """A finding whose cost is the damage that some contacts led to."""
    taken = found.taken
    if np.count_nonzero(chosen) >= MIN_EVENTS:
        example = found.example(taken.rows, taken.cost * chosen)
        yield Weakness(name, text, taken.cost_of(chosen), example)


def _excess(found: Exchanges, name: str, text: str, chosen: Mask) -> Iterator[Weakness]:
    """A finding whose cost is that damage, beyond the usual share."""
    usual = USUAL_SHARE * float(found.taken.damage.sum())
    return (replace(it, cost=it.cost - usual) for it in _hurt(found, name, text, chosen))


def _trade(found: Exchanges, name: str, text: str, hurt: Mask, hurting: Mask) -> Iterator[Weakness]:
    """A finding that costs what it takes in a situation, less what it deals there or is usual."""
    taken, dealt = found.taken.cost_of(hurt), found.dealt.cost_of(hurting)
    text = f"{text}. There it took {taken:,} and dealt {dealt:,}."
    cost = taken - min(dealt, USUAL_SHARE * float(found.taken.damage.sum()))
    return (replace(it, cost=cost) for it in _hurt(found, name, text, hurt))


def _frame_worth(found: Exchanges) -> float:
    """The damage that a fighter deals in an average frame of these games."""
    damage = found.taken.damage.sum() + found.dealt.damage.sum()
    return float(damage / 2 / max(found.total("frames"), 1))


def _share(found: Exchanges, chosen: Mask) -> float:
    return found.taken.cost_of(chosen) / max(int(found.taken.damage.sum()), 1)
