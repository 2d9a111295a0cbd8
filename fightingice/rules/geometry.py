"""Boxes, and moving a fighter with its body."""

from sparring.core.jit import inlined
from sparring.fightingice.rules.state import Fighter
from sparring.fightingice.rules.tables import FLOOR, Box


@inlined
def half(number: int) -> int:
    """Division by 2, truncated toward zero as in Java."""
    return number + (number < 0) >> 1


@inlined
def centre(box: Box) -> int:
    """The horizontal centre of a box."""
    return half(box.left + box.right)


@inlined
def overlap(one: Box, other: Box) -> bool:
    """Whether two boxes overlap or touch."""
    across = max(one.left - other.right, other.left - one.right) <= 0
    return across and one.top <= other.bottom and other.top <= one.bottom


@inlined
def grounded(fighter: Fighter) -> bool:
    """Whether a fighter's body reaches the floor."""
    return fighter.body.bottom >= FLOOR


@inlined
def place(box: Box, shape: Box, owner: Fighter, width: int) -> None:
    """Put a table's box where its owner stands and faces."""
    box.left = owner.x + (shape.left if owner.facing_right else width - shape.right)
    box.right = box.left + shape.right - shape.left
    box.top = owner.y + shape.top
    box.bottom = owner.y + shape.bottom


@inlined
def slide(box: Box, dx: int, dy: int) -> None:
    """Move a box."""
    box.left += dx
    box.right += dx
    box.top += dy
    box.bottom += dy


@inlined
def shift(fighter: Fighter, dx: int, dy: int) -> None:
    """Move a fighter."""
    fighter.x += dx
    fighter.y += dy
    slide(fighter.body, dx, dy)
