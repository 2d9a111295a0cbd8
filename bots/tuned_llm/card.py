"""A tuned model's folder, and the card in it that says what the model is. This loads no torch."""

from pathlib import Path

import msgspec

from sparring.bots.tuned_llm.recipe import Recipe
from sparring.core import InputError, checked_file, read_once, replacing
from sparring.core.store import FileFormat

CARD = "sparring.json"
DIFFERENCE = "difference.safetensors"
"""What training changed in the base model."""
CHECKPOINT = "checkpoint.safetensors"
SHIPPED = Path(__file__).with_name("shipped")
FORMAT = FileFormat("tuned model", 1)


class Card(msgspec.Struct, frozen=True):
    """What `sparring.json` holds."""

    version: int
    recipe: Recipe
    parameters: int
    base_digest: str | None
    """Identifies the weights that the difference is from. It is None in a whole model."""
    answer_ids: list[int]
    """The token of each answer, which a server needs in order to keep to the legal ones."""

    def __post_init__(self) -> None:
        if not self.recipe.roles:
            raise ValueError("The recipe has no roles")


class _Versioned(msgspec.Struct):
    version: int


def save_card(folder: Path, card: Card) -> None:
    """Write a folder's card."""
    with replacing(folder / CARD) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")


def card_in(folder: Path) -> Card:
    """Read a folder's card. Raises InputError if it has none, or a damaged one."""
    if not (folder / CARD).is_file():
        raise InputError(
            f"There is no tuned model at {folder}: give a folder that `sparring train llm` wrote,"
            f" which has a {CARD}."
        )
    return _read_card(folder / CARD)


def is_whole(folder: Path) -> bool:
    """Whether a folder holds a whole tuned model, which needs no base."""
    return (folder / CARD).is_file() and card_in(folder).base_digest is None


@read_once
def _read_card(path: Path) -> Card:
    try:
        text = checked_file(path, ".json", 1 << 20).read_text("utf-8-sig")
        FORMAT.check(msgspec.json.decode(text, type=_Versioned).version, path)
        return msgspec.json.decode(text, type=Card)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
