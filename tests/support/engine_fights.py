"""Games on any engine, for tests. Run this file to make the recordings again."""

from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pytest

from sparring.core import Bot, Player, Seat
from sparring.fightingice import Action, Key, Terms, find_tables
from sparring.fightingice.engines.catalogue import make_engine
from sparring.fightingice.versions import VERSIONS, is_installed

RECORDINGS = Path(__file__).parents[1] / "fightingice" / "engines" / "recordings"


def needs(version):
    """Marks for a test that needs an installed engine."""
    reason = f"engine {version} is absent: sparring engine install {version}"
    return [pytest.mark.engine, pytest.mark.skipif(not is_installed(version), reason=reason)]


def on_engine(version):
    """`needs`, as a decorator."""
    return lambda test: needs(version)[0](needs(version)[1](test))


class Witness(Bot):
    """Fights at random, with actions and raw keys, and keeps all that it is told."""

    def on_game_start(self, info):
        self.rules, self.views, self.rounds = info.rules, [], []

    def on_round_end(self, result):
        self.rounds.append(result)

    def act(self, view):
        self.views.append(view)
        luck = self.rng.random()
        if luck < 0.05:
            return Key(self.rng.randrange(128))
        if luck < 0.1:
            return Action.STAND_D_DF_FA
        if luck < 0.7 and view.distance > 120:
            return Action.DASH
        return self.rng.choice(view.legal_actions)


def play_on(engine, terms, bot=Witness, seed=1):
    """The logs of a game in lockstep, and its two bots."""
    seats = tuple(Seat(n, f"bot {n}", Player(bot), seed + n) for n in (0, 1))
    logs = []
    with closing(make_engine(engine)) as referee:
        referee.play(terms, seats, logs)
    return logs, [seat.bot for seat in seats]


def numbers_in(fight):
    """A state as the engines tell it, whatever the layout of our records."""

    def sides(box):
        return box.left, box.right, box.top, box.bottom

    row = [fight.frame, fight.projectile_count]
    for it in fight.fighters:
        row += it.hp, it.energy, it.x, it.y, it.speed_x, it.speed_y, *sides(it.body), it.state
        row += it.action, it.remaining, it.facing_right, it.control, it.hit_confirm, it.hit_count
        row += it.last_hit_frame, it.attacking, it.attack_age, *sides(it.attack_box)
    for it in fight.projectiles[: fight.projectile_count]:
        row += it.owner, it.action, it.speed_x, it.age, *sides(it.box)
    return row


def record(version, first, second, seed):
    terms = Terms(
        (find_tables(first), find_tables(second)), VERSIONS[version].rule_set, (120, 120), 1
    )
    (log,), (witness, _) = play_on(version, terms, seed=seed)
    np.savez_compressed(
        RECORDINGS / f"{version}-{first}-{second}.npz",
        terms=np.frombuffer(msgspec.json.encode(terms), np.uint8),
        keys=log["key"].astype(np.uint8),
        states=np.concatenate([numbers_in(view.fight) for view in witness.views]).astype(np.int16),
    )


if __name__ == "__main__":
    for seed, version in enumerate(("4.5", "7.0", "7.1")):
        record(version, "KESTREL", "BASALT", 10 * seed)
        record(version, "BASALT", "KESTREL", 10 * seed + 5)
