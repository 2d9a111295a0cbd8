"""What changes during a fight."""

from typing import Annotated

from sparring.core.intrinsics import assign, assign_start
from sparring.core.jit import inlined
from sparring.core.records import Int64, Record, record
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.tables import Box

MAX_PROJECTILES = 64
TOO_MANY_PROJECTILES = f"These tables put over {MAX_PROJECTILES} projectiles in flight."


@record
class Pad(Record):
    """A player's keys: those that went before, and those that an action has queued."""

    levers: int
    """The last runs of equal levers, four bits each, the newest lowest."""
    changes: int
    """Bit n is set if such a run began n frames ago."""
    held: int
    queue: Int64
    """A byte for each frame, the next one lowest, each marked with QUEUED."""


@record
class Fighter(Record):
    """One fighter on one frame."""

    hp: int
    energy: int
    x: int
    y: int
    """The sprite's top-left corner. `body` is where the fighter can be hit."""
    speed_x: int
    speed_y: int
    body: Box
    state: State
    action: Action
    remaining: int
    """Frames left of the action."""
    facing_right: bool
    control: bool
    hit_confirm: bool
    attacking: bool
    """Whether it has a live attack, which the next three fields describe."""
    attack_action: Action
    attack_age: int
    attack_box: Box
    hit_count: int
    last_hit_frame: int
    pad: Pad


@record
class Projectile(Record):
    """An attack that has left its owner."""

    box: Box
    owner: int
    """The seat of the fighter who fired it."""
    action: Action
    speed_x: int
    age: int


@record
class Fight(Record):
    """The whole state of a round."""

    fighters: Annotated[list[Fighter], 2]
    frame: int
    """The number of the frame played last: -1 as a round starts."""
    overflowed: bool
    """Whether a projectile was lost for lack of room, so that this state is no longer exact."""
    projectile_count: int
    projectiles: Annotated[list[Projectile], MAX_PROJECTILES]
    """The first `projectile_count` of these are in flight, oldest first."""


_BEFORE_PROJECTILES = Fight.projectiles.offset  # type: ignore[attr-defined]


@inlined
def copy_fight(target: Fight, source: Fight) -> None:
    """Overwrite one state with another. It allocates nothing and skips the unused projectiles."""
    assign_start(target, source, _BEFORE_PROJECTILES)
    for index in range(source.projectile_count):
        assign(target.projectiles[index], source.projectiles[index])
