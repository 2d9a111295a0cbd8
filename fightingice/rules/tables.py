"""What stays fixed during a fight: the two characters' tables, and the rule set."""

from typing import TYPE_CHECKING, Annotated

from sparring.core.records import Byte, Record, record
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.sound_choice import SoundChoice

STAGE_WIDTH = 960
"""The width of the stage, in pixels."""
FLOOR = 640
"""The y coordinate of the floor."""
MAX_ENERGY = 300
"""The most energy that a fighter can hold."""
MAX_REPERTOIRE = 32
ROUND_FRAMES = 3600
"""The number of frames after which a round ends."""
FRAMES_PER_SECOND = 60
"""The game's frame rate."""
FAILURE_SECONDS = 70
"""The time that the Speedrunning league counts for a round not won by a knockout."""
RULE_SETS = ("4.5", "7.1")


@record
class Box(Record):
    """A rectangle; y grows downward. In a table it is relative to a sprite that faces right."""

    left: int
    right: int
    top: int
    bottom: int


@record
class Attack(Record):
    """The `attack.` columns of a row of Motion.csv."""

    box: Box
    speed_x: int
    speed_y: int
    """It is a projectile if the two speeds do not add up to 0."""
    startup: int
    active: int
    damage: int
    guard_damage: int
    start_energy: int
    """The energy gained when the action starts. A cost is negative."""
    hit_energy: int
    guard_energy: int
    victim_energy: int
    impact_x: int
    impact_y: int
    guard_frames: int
    kind: int
    """An AttackKind."""
    knocks_down: bool


@record
class Motion(Record):
    """A row of Motion.csv."""

    frames: int
    speed_x: int
    speed_y: int
    body: Box
    state: State
    attack: Attack
    cancel_frame: int
    cancel_level: int
    level: int
    control: bool
    lands: bool


@record
class Repertoire(Record):
    """The actions that can be ordered on the ground, or in the air, cheapest first."""

    actions: Annotated[list[Byte], MAX_REPERTOIRE]
    affordable: Annotated[list[int], MAX_ENERGY + 1]
    """For each amount of energy, how many of them it pays for."""


@record
class Character(Record):
    """A character's tables, from Motion.csv and gSetting.txt."""

    motions: Annotated[list[Motion], len(Action)]
    width: int
    height: int
    pivot: int
    start_offsets: Annotated[list[int], 2]
    repertoires: Annotated[list[Repertoire], 2]
    """Indexed by whether the fighter is in state AIR."""
    lowest_level: int
    """No action can cancel one whose `cancel_level` is below this."""


@record
class Rules(Record):
    """All that the simulator needs besides a state. Pairs are in seat order."""

    characters: Annotated[list[Character], 2]
    hp: Annotated[list[int], 2]
    time_mode: bool
    """HP starts at 0, and only time ends a round."""
    version_7_1: bool

    if TYPE_CHECKING:
        names: tuple[str, str]
        """The characters' names. Compiled code does not see them."""
        sounds: SoundChoice
        """What `sounds_of` loads. Compiled code does not see it."""
