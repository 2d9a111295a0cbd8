"""Checks of the values that compiled code uses as indexes, for records that Python may have edited.

Each call from Python makes them once. The simulator keeps them true, so its loops need none.
"""

import numpy as np

from sparring.core.jit import compiled, inlined
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.state import MAX_PROJECTILES, Fight, Fighter
from sparring.fightingice.rules.tables import MAX_ENERGY, MAX_REPERTOIRE, Repertoire, Rules

_ACTIONS, _STATES = len(Action), len(State)
_BAD_COUNT = f"A fight's projectile_count must be from 0 to {MAX_PROJECTILES}."
_BAD_AFFORDABLE = f"A repertoire's affordable counts must be from 0 to {MAX_REPERTOIRE}."


@compiled
def check_fight(fight: Fight) -> None:
    """Raise ValueError, naming the field, if no fight could be in this state."""
    check_fighter(fight.fighters[0])
    check_fighter(fight.fighters[1])
    if fight.frame < -1:
        raise ValueError("A fight's frame must be -1 or more.")
    if not 0 <= fight.projectile_count <= MAX_PROJECTILES:
        raise ValueError(_BAD_COUNT)
    for index in range(fight.projectile_count):
        projectile = fight.projectiles[index]
        if not 0 <= projectile.owner <= 1:
            raise ValueError("A projectile's owner must be seat 0 or 1.")
        if projectile.action >= _ACTIONS:
            raise ValueError("A projectile's action must be an Action.")


@inlined
def check_fighter(fighter: Fighter) -> None:
    """`check_fight`, for one fighter. Enums are stored unsigned, so none is below 0."""
    if fighter.action >= _ACTIONS:
        raise ValueError("A fighter's action must be an Action.")
    if fighter.attack_action >= _ACTIONS:
        raise ValueError("A fighter's attack_action must be an Action.")
    if fighter.state >= _STATES:
        raise ValueError("A fighter's state must be a State.")


@compiled
def check_rules(rules: Rules) -> None:
    """Raise ValueError, naming the field, if no tables could give these rules."""
    for seat in range(2):
        character = rules.characters[seat]
        states = 0
        for action in range(_ACTIONS):
            states |= character.motions[action].state  # enough, as there are four states
        if states >= _STATES:
            raise ValueError("A motion's state must be a State.")
        check_repertoire(character.repertoires[0])
        check_repertoire(character.repertoires[1])


@inlined
def check_repertoire(repertoire: Repertoire) -> None:
    """`check_rules`, for one repertoire."""
    # These loops have no branch and keep their types narrow, so that they are vectorised.
    last, most = np.uint8(0), np.uint32(0)
    for index in range(MAX_REPERTOIRE):
        last = max(last, np.uint8(repertoire.actions[index]))
    for energy in range(MAX_ENERGY + 1):
        most = max(most, np.uint32(repertoire.affordable[energy]))
    if last >= _ACTIONS:
        raise ValueError("A repertoire's actions must be Actions.")
    if most > MAX_REPERTOIRE:
        raise ValueError(_BAD_AFFORDABLE)
