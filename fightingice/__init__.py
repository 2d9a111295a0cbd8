"""The fighting game: all that a bot's author needs, under one import."""

from sparring.fightingice.actions import Action, AttackKind, Key, State
from sparring.fightingice.policy import CompiledBot
from sparring.fightingice.replies import NOTHING, RAW, Reply
from sparring.fightingice.rollouts import Plan, add_to_plan, random_action, rollout
from sparring.fightingice.roster import find_tables
from sparring.fightingice.simulation import Simulation, mean_rollout
from sparring.fightingice.simulator import step
from sparring.fightingice.state import Fight, Fighter, Projectile, copy_fight
from sparring.fightingice.tables import Motion, Rules
from sparring.fightingice.terms import Terms
from sparring.fightingice.view import DELAY, View, estimate_present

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
