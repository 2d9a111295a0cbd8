"""The numbers in engine 7.1's Style counters."""

from sparring.fightingice.rules.actions import Action

DISTANCE = 210
"""In `x`. Rushdown stays within it, and zoning beyond."""
BLOCK_FRAMES = 60
COMBO_HITS = 4
PROJECTILES = (Action.STAND_D_DF_FA, Action.STAND_D_DF_FB, Action.STAND_D_DF_FC)
