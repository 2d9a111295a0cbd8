"""A person's seat in a fight. The page asks for each frame, so the fight stops when it does."""

from collections.abc import Iterator, Sequence
from typing import Any

from sparring.core import Round
from sparring.fightingice.bot_api.macros import AIR_ACTIONS, SPELLINGS
from sparring.fightingice.engines.base import scores_of
from sparring.fightingice.engines.native.realtime import PersonSeat
from sparring.fightingice.rules.actions import AttackKind
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.tables import MAX_ENERGY, Character
from sparring.plugins.fightingice.drawing.film import FightDrawing, setting_of, snapshot_of
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.play.commands import Keys, NextRound
from sparring.tools.play.page_seat import PageSeat

_KINDS = {kind.value: kind.name.lower() for kind in AttackKind if kind}


class FightSeat(PageSeat, PersonSeat):
    """The page gets each frame as soon as it is played."""

    page = "fight.html"
    drawing = FightDrawing().source()
    options = {"realtime": True}

    def prepare(self, game: Fighting, labels: tuple[str, str]) -> dict[str, Any]:
        """Return what the drawing needs, and the person's move list."""
        terms = game.terms(*labels)
        self._rounds, self._number, self._wins = terms.rounds, 1, (0, 0)
        return {
            "size": FightDrawing.size,
            "setting": setting_of(terms),
            "character": terms.tables[self.index].name,
            "attacks": [*attacks_of(terms.tables[self.index].character())],
        }

    def keys_after(self, fight: Fight) -> int:
        """Show a frame, and wait for the page to ask for the next."""
        self._show(fight)
        due = self._number, fight.frame + 1
        return self._wait_for(Keys, lambda it: (it.round, it.frame) == due).keys

    def see_result(self, fight: Fight, rounds: Sequence[Round]) -> None:
        """Show how a round ended. Another starts only once the page has shown that."""
        self._wins = scores_of(rounds)
        self._show(fight, rounds[-1].points)
        if self._number < self._rounds:
            self._wait_for(NextRound, lambda it: it.round == self._number)
            self._number += 1

    def _show(self, fight: Fight, final_hp: tuple[int, int] | None = None) -> None:
        position = {
            "round": self._number,
            "frame": fight.frame,
            "wins": self._wins,
            "final_hp": final_hp,
            "snapshot": snapshot_of(fight),
        }
        self._server.show(position=position)


def attacks_of(character: Character) -> Iterator[dict[str, Any]]:
    """The lines of a move list: each attack that the character can ever pay for."""
    for action, keys in SPELLINGS.items():
        attack = character.motions[action].attack
        if keys[-1].isalpha() and -attack.start_energy <= MAX_ENERGY:
            flies = attack.speed_x + attack.speed_y != 0
            yield {
                "action": action,
                "name": action.name,
                "keys": keys,
                "in_air": action in AIR_ACTIONS,
                "kind": "projectile" if flies else _KINDS.get(attack.kind, ""),
                "damage": attack.damage,
                "startup": attack.startup,
                "cost": max(-attack.start_energy, 0),
            }
