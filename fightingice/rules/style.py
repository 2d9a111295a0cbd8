"""The numbers in engine 7.1's Style counters."""

from sparring.fightingice.rules.actions import Action

STYLE_DISTANCE = 210
"""The gap in `x` that the Rushdown league rewards staying within, and Zoning staying beyond."""
BLOCK_FRAMES = 60
STYLE_COMBO_HITS = 4
"""The number of hits that the Rushdown league counts as a combo."""
STYLE_PROJECTILES = (Action.STAND_D_DF_FA, Action.STAND_D_DF_FB, Action.STAND_D_DF_FC)
"""The actions that the Zoning league counts as projectiles."""
