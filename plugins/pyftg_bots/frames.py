"""Our frames as pyftg's classes, with the values that engine 7.1 would send."""

from operator import attrgetter
from typing import Any

from pyftg.models.attack_data import AttackData
from pyftg.models.character_data import CharacterData
from pyftg.models.enums.action import Action as TheirAction
from pyftg.models.enums.state import State as TheirState
from pyftg.models.frame_data import FrameData
from pyftg.models.hit_area import HitArea

from sparring.fightingice import DELAY, Action, BlindView, Fighter, Projectile, Rules, State, View
from sparring.fightingice.rules.tables import Box

PROJECTILE_SLOTS = 3
_UNCHANGED = attrgetter(
    *("startup", "active", "damage", "guard_damage", "start_energy", "hit_energy", "guard_energy"),
    *("victim_energy", "impact_x", "impact_y", "guard_frames", "kind", "knocks_down"),
)
"""The fields that AttackData takes straight from an attack's row, in its order."""


class Translator:
    """Translates one game's frames. Fields go by position, which is twice as fast as by name."""

    def __init__(self, rules: Rules, actions: Any = TheirAction, states: Any = TheirState) -> None:
        """`actions` and `states` are the enums of the bot's version of pyftg."""
        self._actions = [actions[action.name] for action in Action]
        self._states = [states[state.name] for state in State]
        self._sprites = [(each.width, each.height, each.pivot) for each in rules.characters]
        self._attacks = [[row.attack for row in each.motions] for each in rules.characters]
        self._no_attack = AttackData(current_frame=-1, player_number=True)

    def frame(self, view: View) -> FrameData:
        """The view's delayed frame."""
        fight = view.fight
        flying = view.projectiles if fight.projectile_count else []
        first = self._character(0, fight.fighters[0], flying)
        second = self._character(1, fight.fighters[1], flying)
        projectiles = [self._projectile(each) for each in flying]
        facings = [first.front, second.front]
        return FrameData([first, second], fight.frame, view.round, projectiles, False, facings)

    def _character(self, seat: int, fighter: Fighter, flying: list[Projectile]) -> CharacterData:
        body = fighter.body
        left, right, top, bottom = body.left, body.right, body.top, body.bottom
        slots = [self._no_attack] * PROJECTILE_SLOTS
        if flying:
            slots = [*self._sound_sources(seat, flying), *slots][:PROJECTILE_SLOTS]
        return CharacterData(
            seat == 0,
            fighter.hp,
            fighter.energy,
            int((left + right) / 2),
            int((top + bottom) / 2),
            left,
            right,
            top,
            bottom,
            fighter.speed_x,
            fighter.speed_y,
            self._states[fighter.state],
            self._actions[fighter.action],
            fighter.facing_right,
            fighter.control,
            self._live_attack(seat, fighter) if fighter.attacking else self._no_attack,
            fighter.remaining,
            fighter.hit_confirm,
            *self._sprites[seat],
            fighter.hit_count,
            fighter.last_hit_frame,
            slots,
        )

    def _live_attack(self, seat: int, fighter: Fighter) -> AttackData:
        speed = self._attacks[seat][fighter.attack_action].speed_x
        speed = speed if fighter.facing_right else -speed
        action, box, age = fighter.attack_action, fighter.attack_box, fighter.attack_age
        return self._attack(seat, action, box, age, speed)

    def _projectile(self, shot: Projectile) -> AttackData:
        return self._attack(shot.owner, shot.action, shot.box, shot.age, shot.speed_x)

    def _sound_sources(self, seat: int, flying: list[Projectile]) -> list[AttackData]:
        """`projectile_attack`: copies that the engine keeps for its sounds, a frame ahead."""
        sources = [self._projectile(each) for each in flying if each.owner == seat]
        for source in sources:
            area = source.current_hit_area
            area.left, area.right = area.left + source.speed_x, area.right + source.speed_x
            area.top, area.bottom = area.top + source.speed_y, area.bottom + source.speed_y
            source.current_frame += 1
        return [source for source in sources if source.current_frame <= source.active]

    def _attack(self, seat: int, action: Action, box: Box, age: int, speed_x: int) -> AttackData:
        row = self._attacks[seat][action]
        flies = row.speed_x + row.speed_y != 0
        return AttackData(
            _area(row.box),
            row.speed_x,
            row.speed_y,
            _area(box),
            age,
            seat == 0,
            speed_x,
            row.speed_y,
            *_UNCHANGED(row),
            is_projectile=flies,
            is_live=flies,
            empty_flag=False,
            identifier=f"P{seat + 1}-{action.name}",
        )


def blind_frame(heard: BlindView) -> FrameData:
    """What `--blind-player` leaves of the delayed frame."""
    facings = [heard.facing_right, heard.opponent_facing_right][:: -1 if heard.seat else 1]
    return FrameData(current_frame_number=heard.frame - DELAY, empty_flag=False, front=facings)


def _area(box: Box) -> HitArea:
    return HitArea(box.left, box.right, box.top, box.bottom)
