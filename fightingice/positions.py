"""A position of a fight, built by hand or saved from a game, from which a round can start."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import force_setattr

from sparring.core.errors import InputError, unknown
from sparring.core.files.toml_files import read_toml, write_toml
from sparring.core.files.versions import FileFormat
from sparring.core.jit import entry_point
from sparring.fightingice.rules.actions import Action, Key
from sparring.fightingice.rules.state import MAX_PROJECTILES, Fight, Fighter, Pad, Projectile
from sparring.fightingice.rules.step import start_round
from sparring.fightingice.rules.tables import (
    FLOOR,
    MAX_ENERGY,
    ROUND_FRAMES,
    RULE_SETS,
    STAGE_WIDTH,
    Box,
    Character,
    Rules,
)

FORMAT = FileFormat("fight position")
MAX_KEYS = 21
"""The frames of the delay, and those that a Pad's queue holds."""
_LARGEST = 10**8
"""Larger numbers could overflow the simulator's 32 bits."""
_COPIED = "energy", "speed_x", "speed_y", "hit_confirm", "hit_count", "last_hit_frame"
_Edges = tuple[int, int, int, int]


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What the parts of a position share: they check their fields, whoever builds them."""

    def _check(self, name: str, least: int = -_LARGEST, most: int = _LARGEST) -> None:
        value = getattr(self, name)
        several = isinstance(value, list | tuple)
        for number in value if several else () if value is None else [value]:
            if not (hasattr(number, "__index__") and least <= number <= most):
                raise InputError(
                    f"{name} must be a whole number from {least:,} to {most:,}, not {number!r}."
                )
        if value is not None:
            force_setattr(self, name, tuple(map(int, value)) if several else int(value))

    def _name_action(self, field: str) -> None:
        """Keep an action as its name, which is how the file gives it."""
        value = getattr(self, field)
        name = value.name if isinstance(value, Action) else str(value).upper()
        if value is not None:
            if name not in Action.__members__:
                raise unknown("action", name, Action.__members__)
            force_setattr(self, field, name)


class FighterPosition(_Part, frozen=True):
    """One fighter of a position. By default it stands as a round starts, facing the other."""

    centre: int | None = None
    """The middle of its body, from 0 at the left wall to 960 at the right."""
    hp: int | None = None
    energy: int = 0
    height: int = 0
    """How far its body is above the floor."""
    action: Action | str | None = None
    remaining: int | None = None
    """The frames left of the action. By default it has just begun."""
    facing_right: bool | None = None
    keys: tuple[int, ...] = ()
    """Its keys on the frames that follow. Those past the delay wait in its queue."""
    speed_x: int = 0
    speed_y: int = 0
    hit_confirm: bool = False
    hit_count: int = 0
    last_hit_frame: int = 0
    attack_action: Action | str | None = None
    """The action of its live attack, if it has one."""
    attack_age: int = 0
    attack_box: _Edges = (0, 0, 0, 0)
    pad: tuple[int, int, int] = (0, 0, 0)
    """The `levers`, `changes` and `held` of its Pad."""

    def __post_init__(self) -> None:
        self._check("centre", 0, STAGE_WIDTH)
        self._check("energy", 0, MAX_ENERGY)
        self._check("keys", 0, sum(Key))
        self._check("pad", -(2**31), 2**31 - 1)
        for name in "hit_count", "last_hit_frame", "attack_age":
            self._check(name, 0)
        for name in "hp", "height", "remaining", "speed_x", "speed_y", "attack_box":
            self._check(name)
        self._name_action("action")
        self._name_action("attack_action")
        if len(self.keys) > MAX_KEYS:
            raise InputError(f"keys holds at most {MAX_KEYS} frames.")


class ProjectilePosition(_Part, frozen=True):
    """A projectile in flight. `box` is its left, right, top and bottom."""

    owner: int
    action: Action | str
    box: _Edges
    speed_x: int
    age: int = 0

    def __post_init__(self) -> None:
        self._check("owner", 0, 1)
        for name in "box", "speed_x", "age":
            self._check(name)
        self._name_action("action")


class FightPosition(_Part, frozen=True):
    """A frame of a fight. A round that starts from it shows it to the bots as their first view.

    Views are DELAY frames old, so those frames are played first, with each fighter's `keys`.
    """

    p1: FighterPosition = FighterPosition()
    p2: FighterPosition = FighterPosition()
    frame: int = 0
    seat: int = 0
    """The seat whose view it stands for: 0 for `p1`."""
    characters: tuple[str, str] | None = None
    rules: str | None = None
    full_hp: int | None = None
    """`characters`, `rules` and `full_hp` are those of the game that it came from, if any."""
    projectiles: tuple[ProjectilePosition, ...] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.p1, FighterPosition) and isinstance(self.p2, FighterPosition)):
            raise InputError("p1 and p2 must each be a FighterPosition.")
        self._check("frame", 0, ROUND_FRAMES - 2)
        self._check("seat", 0, 1)
        self._check("full_hp", 0)
        if self.rules not in (None, *RULE_SETS):
            raise unknown("rule set", str(self.rules), RULE_SETS)
        force_setattr(self, "projectiles", tuple(self.projectiles))
        force_setattr(self, "characters", self.characters and tuple(self.characters))
        if len(self.projectiles) > MAX_PROJECTILES:
            raise InputError(f"A position holds at most {MAX_PROJECTILES} projectiles.")

    @staticmethod
    def load(path: Path | str) -> "FightPosition":
        """Read a position file."""
        return read_toml(Path(path), FORMAT, FightPosition)

    def save(self, path: Path | str) -> None:
        """Write a position file, which is TOML."""
        write_toml(Path(path), FORMAT, self)

    def fight(self, rules: Rules) -> Fight:
        """The state that it describes, with these characters."""
        fight = first_state(rules)
        fight.frame, fight.projectile_count = self.frame, len(self.projectiles)
        given = self.p1, self.p2
        centres = [
            _centre(fighter.body) if it.centre is None else it.centre
            for it, fighter in zip(given, fight.fighters, strict=True)
        ]
        for seat, (it, fighter) in enumerate(zip(given, fight.fighters, strict=True)):
            faces = (centres[0] <= centres[1]) != seat
            fighter.facing_right = faces if it.facing_right is None else it.facing_right
            _set_up(fighter, it, rules.characters[seat], centres[seat])
        for index, shot in enumerate(self.projectiles):
            action = Action[str(shot.action)]
            fight.projectiles[index] = Projectile(
                Box(*shot.box), shot.owner, action, shot.speed_x, shot.age
            )
        return fight


def first_state(rules: Rules, position: FightPosition | None = None) -> Fight:
    """The state from which a round is played on: a position, or else the usual start."""
    if position:
        return position.fight(rules)
    if type(rules) is not Rules:
        raise TypeError("A position takes Rules, such as those of Terms.rules().")
    fight = Fight()
    entry_point(start_round, Rules, Fight)(rules, fight)
    return fight


def position_of(rules: Rules, fight: Fight, seat: int, keys: list[list[int]]) -> FightPosition:
    """The position of a state, given each seat's keys on the frames that follow."""
    first, second = map(_fighter_position, fight.fighters, keys)
    projectiles = tuple(
        ProjectilePosition(it.owner, it.action, _edges(it.box), it.speed_x, it.age)
        for it in fight.projectiles[: fight.projectile_count]
    )
    names, rule_set = getattr(rules, "names", None), "7.1" if rules.version_7_1 else "4.5"
    return FightPosition(
        first, second, fight.frame, seat, names, rule_set, rules.hp[0], projectiles
    )


def _fighter_position(fighter: Fighter, keys: list[int]) -> FighterPosition:
    attack: dict[str, Any] = {
        "attack_action": fighter.attack_action,
        "attack_age": fighter.attack_age,
        "attack_box": _edges(fighter.attack_box),
    }
    return FighterPosition(
        centre=_centre(fighter.body),
        height=FLOOR - fighter.body.bottom,
        keys=tuple(keys),
        pad=(fighter.pad.levers, fighter.pad.changes, fighter.pad.held),
        **{name: getattr(fighter, name) for name in ("hp", "action", "remaining", *_COPIED)},
        facing_right=fighter.facing_right,
        **(attack if fighter.attacking else {}),
    )


def _set_up(fighter: Fighter, given: FighterPosition, character: Character, centre: int) -> None:
    """Fill in a fighter that is as a round starts, but for its facing."""
    for name in _COPIED:
        setattr(fighter, name, getattr(given, name))
    fighter.hp = fighter.hp if given.hp is None else given.hp
    fighter.action = Action[str(given.action or ("AIR" if given.height > 0 else "STAND"))]
    motion = character.motions[fighter.action]
    fighter.state, fighter.control = motion.state, motion.control
    fighter.remaining = motion.frames if given.remaining is None else given.remaining
    shape, width = motion.body, motion.body.right - motion.body.left
    left, bottom = centre - width // 2, FLOOR - given.height
    fighter.body = Box(left, left + width, bottom - shape.bottom + shape.top, bottom)
    fighter.x = left - (shape.left if fighter.facing_right else character.width - shape.right)
    fighter.y = bottom - shape.bottom
    fighter.attacking = given.attack_action is not None
    fighter.attack_action = Action[str(given.attack_action or "NEUTRAL")]
    fighter.attack_age, fighter.attack_box = given.attack_age, Box(*given.attack_box)
    fighter.pad = Pad(*given.pad)


def _centre(box: Box) -> int:
    return (box.left + box.right) // 2


def _edges(box: Box) -> _Edges:
    return box.left, box.right, box.top, box.bottom
