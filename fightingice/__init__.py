"""All that a fighting bot needs. The built-in bots import nothing else of the simulator."""

from sparring.fightingice.bot_api.blind_view import BlindBot, BlindView, blindfold
from sparring.fightingice.bot_api.macros import (
    AIR_ACTIONS,
    GROUND_ACTIONS,
    keys_after,
    next_key,
    plain_keys,
)
from sparring.fightingice.bot_api.policy import CompiledBot
from sparring.fightingice.bot_api.replies import NOTHING, RAW, Reply
from sparring.fightingice.bot_api.rollouts import (
    Plan,
    add_to_plan,
    count_legal,
    random_action,
    rollout,
)
from sparring.fightingice.bot_api.round_loop import (
    OVER,
    PAUSED,
    Asking,
    RoundLoop,
    RoundState,
    advance,
    answer,
)
from sparring.fightingice.bot_api.simulation import Simulation, distance_in, mean_rollout, plan_of
from sparring.fightingice.bot_api.view import (
    DELAY,
    View,
    check_view,
    estimate_present,
    predict_view,
    rules_of,
    show,
)
from sparring.fightingice.characters.roster import find_tables
from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.characters.variants import vary
from sparring.fightingice.positions import FighterPosition, FightPosition, ProjectilePosition
from sparring.fightingice.rules.actions import Action, AttackKind, Key, State
from sparring.fightingice.rules.commands import press
from sparring.fightingice.rules.geometry import centre, overlap, place, shift, slide
from sparring.fightingice.rules.motions import can_start, may_act
from sparring.fightingice.rules.motions import start as start_action
from sparring.fightingice.rules.state import Fight, Fighter, Pad, Projectile, copy_fight
from sparring.fightingice.rules.step import round_over, start_round, step, step_as
from sparring.fightingice.rules.style import STYLE_COMBO_HITS, STYLE_DISTANCE, STYLE_PROJECTILES
from sparring.fightingice.rules.tables import (
    FAILURE_SECONDS,
    FLOOR,
    FRAMES_PER_SECOND,
    MAX_ENERGY,
    ROUND_FRAMES,
    STAGE_WIDTH,
    Box,
    Character,
    Motion,
    Rules,
)
from sparring.fightingice.rules.validation import check_fight, check_rules
from sparring.fightingice.sound.music import compose_music
from sparring.fightingice.sound.sets import find_sounds, sounds_of
from sparring.fightingice.sound.sound_set import SoundSet

__all__ = [
    "AIR_ACTIONS",
    "DELAY",
    "FAILURE_SECONDS",
    "FLOOR",
    "FRAMES_PER_SECOND",
    "GROUND_ACTIONS",
    "MAX_ENERGY",
    "NOTHING",
    "OVER",
    "PAUSED",
    "RAW",
    "ROUND_FRAMES",
    "STAGE_WIDTH",
    "STYLE_COMBO_HITS",
    "STYLE_DISTANCE",
    "STYLE_PROJECTILES",
    "Action",
    "Asking",
    "AttackKind",
    "BlindBot",
    "BlindView",
    "Box",
    "Character",
    "CompiledBot",
    "Fight",
    "FightPosition",
    "Fighter",
    "FighterPosition",
    "Key",
    "Motion",
    "Pad",
    "Plan",
    "Projectile",
    "ProjectilePosition",
    "Reply",
    "RoundLoop",
    "RoundState",
    "Rules",
    "Simulation",
    "SoundSet",
    "State",
    "Tables",
    "Terms",
    "View",
    "add_to_plan",
    "advance",
    "answer",
    "blindfold",
    "can_start",
    "centre",
    "check_fight",
    "check_rules",
    "check_view",
    "compose_music",
    "copy_fight",
    "count_legal",
    "distance_in",
    "estimate_present",
    "find_sounds",
    "find_tables",
    "keys_after",
    "may_act",
    "mean_rollout",
    "next_key",
    "overlap",
    "place",
    "plain_keys",
    "plan_of",
    "predict_view",
    "press",
    "random_action",
    "rollout",
    "round_over",
    "rules_of",
    "shift",
    "show",
    "slide",
    "sounds_of",
    "start_action",
    "start_round",
    "step",
    "step_as",
    "vary",
]
