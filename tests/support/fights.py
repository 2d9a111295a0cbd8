"""Setting fights up for tests."""

from sparring.core import Player, Seat
from sparring.core.jit import entry_point
from sparring.fightingice import Fight, Rules, Simulation, Terms, find_tables, step
from sparring.fightingice.engines.native.lockstep import NativeEngine
from sparring.fightingice.rules.geometry import centre, shift


def terms_of(first="KESTREL", second="BASALT", data=None, **terms):
    version = terms.get("rule_set", "4.5")
    return Terms((find_tables(first, data, version), find_tables(second, data, version)), **terms)


def play_keys(simulation, first=0, second=0):
    entry_point(step, Rules, Fight, int, int)(simulation.rules, simulation.fight, first, second)


def put(fighter, x):
    """Move a fighter so that its centre is at x."""
    shift(fighter, x - centre(fighter.body), 0)


def facing_off(distance=90, first="KESTREL", second="KESTREL", **terms):
    """Two fighters who have control and full energy."""
    simulation = Simulation.new_round(terms_of(first, second, **terms).rules())
    simulation.step()
    put(simulation.me, 400)
    put(simulation.opponent, 400 + distance)
    simulation.me.energy = simulation.opponent.energy = 300
    return simulation


def held_keys(rng, frames):
    """Random keys, each held for a few frames."""
    keys = []
    while len(keys) < frames:
        lever = rng.randrange(16) << 3
        keys += [lever | rng.choice([0, 0, 0, 1, 2, 4])] * rng.choice([1, 1, 2, 9])
    return keys[:frames]


def play_bots(first, second, terms=None, seed=0):
    """The logs of a game between two bot classes, and their seats."""
    seats = tuple(Seat(n, f"P{n}", Player(bot), seed + n) for n, bot in enumerate((first, second)))
    logs = []
    NativeEngine().play(terms or terms_of(rounds=1), seats, logs)
    return logs, seats
