"""Playing a sequence out, gene by gene."""

import numpy as np

from sparring.core.jit import inlined
from sparring.core.records import Record, record
from sparring.fightingice import GROUND_ACTIONS, NOTHING, Action, Character, Fighter, Plan, State

_NEEDS_GROUND = np.array([action in GROUND_ACTIONS for action in Action])


@record
class Playback(Record):
    """A sequence under way."""

    genes: Plan
    done: int


@inlined
def cost_of(character: Character, action: int) -> int:
    """Return the energy that an action costs."""
    return max(0, -character.motions[action].attack.start_energy)


@inlined
def next_gene(character: Character, fighter: Fighter, playback: Playback) -> int:
    """Return the next gene that a fighter can afford. In the air, a ground action waits."""
    while playback.done < playback.genes.length:
        action = playback.genes.actions[playback.done]
        if fighter.state == State.AIR and _NEEDS_GROUND[action]:
            break
        playback.done += 1
        if fighter.energy >= cost_of(character, action):
            return action
    return NOTHING
