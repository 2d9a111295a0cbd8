"""The fighting game: all that a bot's author needs, under one import."""

from sparring.fightingice.bot_api.policy import CompiledBot
from sparring.fightingice.bot_api.replies import NOTHING, RAW, Reply
from sparring.fightingice.bot_api.rollouts import Plan, add_to_plan, random_action, rollout
from sparring.fightingice.bot_api.simulation import Simulation, mean_rollout
from sparring.fightingice.bot_api.view import DELAY, View, estimate_present
from sparring.fightingice.characters.roster import find_tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.rules.actions import Action, AttackKind, Key, State
from sparring.fightingice.rules.state import Fight, Fighter, Projectile, copy_fight
from sparring.fightingice.rules.step import step
from sparring.fightingice.rules.tables import Motion, Rules

__all__ = [
    "DELAY",
    "NOTHING",
    "RAW",
    "Action",
    "AttackKind",
    "CompiledBot",
    "Fight",
    "Fighter",
    "Key",
    "Motion",
    "Plan",
    "Projectile",
    "Reply",
    "Rules",
    "Simulation",
    "State",
    "Terms",
    "View",
    "add_to_plan",
    "copy_fight",
    "estimate_present",
    "find_tables",
    "mean_rollout",
    "random_action",
    "rollout",
    "step",
]
