"""The whole competition of a year, as a tournament that lacks only its bots."""

from sparring.core.tournaments import Tournament
from sparring.plugins.fightingice import GAME

COMPETITIONS = {
    "2021": Tournament(
        GAME,
        formats=("standard", "speedrunning"),
        each={"character": ("ZEN", "GARNET", "LUD")},
        options={"rules": "4.5"},
    ),
    "2026": Tournament(
        GAME,
        formats=("standard", "style"),
        each={"character": ("GARNET", "NEZ")},
        options={"rules": "7.1"},
    ),
}
