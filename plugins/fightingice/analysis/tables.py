"""The tables of a fighter's analysis. Those that split damage up add up to the HP that was lost."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sparring.core import Breakdown
from sparring.fightingice import Action
from sparring.plugins.fightingice.analysis.exchanges import Exchanges, Mask
from sparring.plugins.fightingice.analysis.scanning import Fate

Row = dict[str, Any]
LONG_COMBO = 5


def tabulate(found: Exchanges) -> list[Breakdown]:
    """Each table that has rows."""
    tables = [
        Breakdown("moves", "Its moves", list(_moves(found))),
        Breakdown("openers", "The attacks that open it up", _openers(found)),
        Breakdown("activities", "What it was doing then", list(_activities(found))),
        Breakdown("guard", "Its guard", list(_guard(found))),
        Breakdown("distances", "By distance", list(_distances(found))),
        Breakdown("places", "By place on the stage", list(_places(found))),
        Breakdown("combos", "Combos suffered", list(_combos(found))),
        Breakdown("lost_orders", "Orders that never came out", _lost_orders(found)),
        Breakdown("energy", "Its energy", list(_energy(found))),
        Breakdown("rounds", "Each round", _rounds(found), json_only=True),
    ]
    return [table for table in tables if table.rows]


def move_row(found: Exchanges, name: str, uses: Mask) -> Row:
    """The figures of some uses of moves."""
    columns = {
        "used": uses,
        "hit": found.hit,
        "guarded": found.guarded,
        "missed": found.missed,
        "interrupted": found.interrupted,
        "punished": found.punished,
        "dealt": found.move_dealt,
        "taken": found.move_taken,
    }
    return {"move": name} | {key: int(it[uses].sum()) for key, it in columns.items()}


def _moves(found: Exchanges) -> Iterator[Row]:
    actions = found.moves["action"]
    rows = [move_row(found, Action(it).name, actions == it) for it in np.unique(actions)]
    yield from sorted(rows, key=lambda row: -row["used"])
    yield move_row(found, "(no move)", np.zeros(len(actions), bool)) | {
        "dealt": int(found.dealt.damage.sum() - found.move_dealt.sum()),
        "taken": int(found.taken.damage.sum() - found.move_taken.sum()),
    }


def _openers(found: Exchanges) -> list[Row]:
    taken, rows = found.taken, []
    for action in np.unique(taken["action"][taken.opens | taken.guarded]):
        chosen = taken["action"] == action
        distances = taken["distance"][chosen & (taken.opens | taken.guarded)]
        rows.append(
            {
                "attack": Action(action).name,
                "guarded": _count(chosen & taken.guarded),
                **_taken(found, chosen),
                "usual_distance": int(np.median(distances)),
            }
        )
    return sorted(rows, key=lambda row: -row["taken"])


def _activities(found: Exchanges) -> Iterator[Row]:
    for name, chosen in found.taken.by_activity().items():
        yield {"activity": name, **_taken(found, chosen)}


def _guard(found: Exchanges) -> Iterator[Row]:
    for name, chosen in found.taken.by_kind().items():
        guarded = _count(chosen & found.taken.guarded)
        yield {"kind": name, "guarded": guarded, **_taken(found, chosen)}


def _distances(found: Exchanges) -> Iterator[Row]:
    dealt = found.dealt.by_distance()
    for name, chosen in found.taken.by_distance().items():
        yield {"distance": name, **_taken(found, chosen), "dealt": found.dealt.cost_of(dealt[name])}


def _places(found: Exchanges) -> Iterator[Row]:
    taken, dealt = found.taken, found.dealt
    own = taken["victim_cornered"], dealt["attacker_cornered"]
    other = taken["attacker_cornered"], dealt["victim_cornered"]
    frames, (own_frames, other_frames) = found.total("frames"), found.total("cornered")
    places = {
        "cornered": (*own, own_frames),
        "mid-stage": (~own[0] & ~other[0], ~own[1] & ~other[1], frames - own_frames - other_frames),
        "opponent cornered": (*other, other_frames),
    }
    for name, (hurt, hurting, spent) in places.items():
        yield {
            "place": name,
            "frames": spent,
            **_taken(found, hurt),
            "dealt": dealt.cost_of(hurting),
        }


def _combos(found: Exchanges) -> Iterator[Row]:
    taken = found.taken
    lengths = np.minimum(taken.hits, LONG_COMBO)
    for length in np.unique(lengths[lengths > 1]).tolist():
        chosen = lengths == length
        yield {
            "hits": f"{length}" + " or more" * (length == LONG_COMBO),
            "combos": _count(chosen),
            "taken": taken.cost_of(chosen),
            "worst": int(taken.cost[chosen].max()),
            "usual_opener": Action(int(np.bincount(taken["action"][chosen]).argmax())).name,
        }


def _lost_orders(found: Exchanges) -> list[Row]:
    orders, rows = found.lost_orders, []
    for action in np.unique(orders["action"]):
        fates = orders["fate"][orders["action"] == action]
        lacks = {it.name.lower(): _count(fates == it) for it in (Fate.NO_CONTROL, Fate.NO_ENERGY)}
        rows.append({"move": Action(action).name, "lost": len(fates), **lacks})
    return sorted(rows, key=lambda row: -row["lost"])


def _energy(found: Exchanges) -> Iterator[Row]:
    uses = {"spent": "spent", "over_cap": "lost at the limit", "left": "left at a round's end"}
    for field, name in uses.items():
        total = found.total(f"energy_{field}")
        yield {"energy": name, "total": total, "per_round": total / len(found.rounds)}


def _rounds(found: Exchanges) -> list[Row]:
    rounds = found.rounds
    columns = {"game": rounds["game"], "round": rounds["number"], "frames": rounds["frames"]}
    for name, side in ("dealt", found.dealt), ("taken", found.taken):
        columns[name] = np.bincount(side["round"], side.cost, len(rounds)).astype(int)
    rows = np.column_stack(list(columns.values())).tolist()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _taken(found: Exchanges, chosen: Mask) -> Row:
    return {"openings": _count(chosen & found.taken.opens), "taken": found.taken.cost_of(chosen)}


def _count(chosen: Mask) -> int:
    return int(np.count_nonzero(chosen))
