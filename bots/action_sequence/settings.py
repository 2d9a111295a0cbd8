"""The settings of an evolution, with the paper's defaults. Importing this does not load numba."""

from typing import Any, Literal

import msgspec

from sparring.core import InputError

GENES = tuple(
    stem + button
    for stem in (
        *("STAND_", "STAND_F", "CROUCH_", "CROUCH_F", "THROW_"),
        *("STAND_D_DF_F", "STAND_F_D_DF", "STAND_D_DB_B"),
    )
    for button in "AB"
)
"""The 16 candidates, as the authors' competition entry lists them."""
COMBO_GENES = (
    *(*GENES, "STAND_D_DF_FC", "DASH", "FOR_JUMP"),
    *(stem + button for stem in ("AIR_", "AIR_D", "AIR_F") for button in "AB"),
)
"""The improved method's candidates. A combo must follow its victim, also into the air."""

Method = Literal["paper", "improved"]

MAX_LENGTH = 16
IMPROVED_DEFAULTS: dict[str, Any] = {
    "actions": COMBO_GENES,
    "length": MAX_LENGTH,
    "population": 4 * len(COMBO_GENES),
    "cuts": 0,
    "mutation": 0.02,
    "generations": 100,
    "rounds": 200,
}
_RANGES = {
    "length": (2, MAX_LENGTH),
    "population": (2, 100_000),
    "selection": (0, 1),
    "cuts": (0, MAX_LENGTH - 1),
    "mutation": (0, 1),
    "generations": (1, 10_000),
    "keep": (1, 64),
}


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of an evolution. Each is a flag of `sparring evolve`."""

    actions: tuple[str, ...] = GENES
    length: int = 4
    population: int = 48
    selection: float = 0.9
    cuts: int = 3
    mutation: float = 0.01
    generations: int = 50
    rounds: int = 10
    opponent: str = "random"
    keep: int = 8
    seed: int = 0
    method: Method = "paper"

    @classmethod
    def of(cls, method: Method, **changes: Any) -> "Settings":
        """A method's default settings, with some changes."""
        defaults = IMPROVED_DEFAULTS if method == "improved" else {}
        return cls(method=method, **defaults | changes)

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"{name} must be {least} to {most:,}, not {value}.")
        if not self.actions:
            raise InputError("actions must name at least one action.")
        for action in self.actions:
            if self.actions.count(action) > 1:
                raise InputError(f"actions names {action} twice.")
        if self.method == "improved" and (self.cuts or self.opponent != "random"):
            raise InputError("cuts and opponent belong to the paper's method: leave them out.")
        if self.cuts >= self.length:
            raise InputError(
                f"{self.cuts} cuts need a length of {self.cuts + 1}, not {self.length}: lower cuts."
            )
        if self.population < 2 * len(self.actions):
            raise InputError(
                f"population must be at least {2 * len(self.actions)}, two for each of the"
                f" {len(self.actions)} actions, not {self.population}."
            )
