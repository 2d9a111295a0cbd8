"""Frames of engines 7.x. Our messages and pyftg's classes have the same fields."""

from operator import attrgetter
from typing import Any

from sparring.core import Round
from sparring.fightingice.engines.bot_driver import BotDriver
from sparring.fightingice.engines.frame_reports import pack_report
from sparring.fightingice.rules.actions import Key
from sparring.fightingice.rules.tables import ROUND_FRAMES

# In the order of the records in frame_reports.py.
_FIGHTER = attrgetter(
    *("hp", "energy", "left", "top", "speed_x", "speed_y", "remaining_frame", "front"),
    *("hit_confirm", "hit_count", "last_hit_frame"),
)
_ATTACK = attrgetter(
    *("player_number", "current_frame", "speed_x", "start_up", "active", "hit_damage"),
    *(f"current_hit_area.{side}" for side in ("left", "right", "top", "bottom")),
)


def answer_frame(driver: BotDriver, delayed: Any, present: Any, control: bool, arrived: int) -> int:
    """The keys for the next frame. The bot is shown nothing of `present`.

    `present` only tells which round it is, and when that is over, since the engine would apply a
    later answer to the next round. With `--blind-player`, `delayed` has no fighters.
    """
    beaten = any(fighter.hp <= 0 for fighter in present.character_data) and not driver.time_mode
    if delayed.empty_flag or beaten or present.current_frame_number == ROUND_FRAMES - 1:
        return 0
    number, frame = present.current_round, delayed.current_frame_number
    if not any(delayed.character_data):
        return driver.answer_facings(number, frame, delayed.front, control, arrived)
    numbers = [number, frame, len(delayed.projectile_data)]
    for fighter in delayed.character_data:
        action = fighter.action if isinstance(fighter.action, int) else fighter.action.to_int()
        numbers += *_FIGHTER(fighter), action, *_ATTACK(fighter.attack_data)
    for projectile in delayed.projectile_data:
        numbers += _ATTACK(projectile)
    return driver.answer_report(pack_report(numbers), control, arrived)


def key_fields(bits: int) -> dict[str, bool]:
    """The keys that are down, under pyftg's names."""
    return {str(key.name)[0]: True for key in Key(bits)}


def round_from(result: Any) -> Round:
    """A round's result, as the engine tells it."""
    first, second = result.remaining_hps
    return Round((first, second), result.elapsed_frame)
