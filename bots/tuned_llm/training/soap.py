"""SOAP (Vyas et al. 2024): Adam, in the eigenvectors of each gradient's rows and columns."""

from collections.abc import Iterable

import torch

MOMENTUM, DECAY = 0.9, 0.99
MAX_SIDE = 1024
"""A longer side of a matrix is not rotated, since that would cost more than it gains."""
_STATISTICS_STEPS, _ROTATION_STEPS = 4, 40
_EARLY_ROTATIONS = 4, 12, 24


@torch.no_grad()  # type: ignore[untyped-decorator]
def soap_direction(
    gradient: torch.Tensor, state: dict[str, torch.Tensor], step: int
) -> torch.Tensor:
    """Return the direction of a weight's update, and change its `state`, which starts empty."""
    sides = [it for it in (0, 1) if gradient.ndim == 2 and gradient.shape[it] <= MAX_SIDE]
    if not state:
        state |= {"mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
        for side in sides:
            state[f"basis{side}"] = torch.eye(gradient.shape[side], device=gradient.device)
            state[f"gram{side}"] = torch.zeros_like(state[f"basis{side}"])
    if step % _STATISTICS_STEPS == 0:
        for side in sides:
            rows = gradient.mT if side else gradient
            state[f"gram{side}"].addmm_(rows, rows.mT, beta=DECAY**_STATISTICS_STEPS)
    if step % _ROTATION_STEPS == 0 or step in _EARLY_ROTATIONS:
        for side in sides:
            gram = state[f"gram{side}"] / (state[f"gram{side}"].trace() + 1e-30)
            gram.diagonal().add_(1e-7)  # or a gram of low rank may not converge
            basis = torch.linalg.eigh(gram).eigenvectors
            turn, state[f"basis{side}"] = state[f"basis{side}"].mT @ basis, basis
            state["mean"] = _rotated(state["mean"], [(side, turn)])
            state["square"] = _rotated(state["square"], [(side, turn.square())])
    rotated = _rotated(gradient, [(side, state[f"basis{side}"]) for side in sides])
    mean = state["mean"].lerp_(rotated, 1 - MOMENTUM)
    square = state["square"].mul_(DECAY).addcmul_(rotated, rotated, value=1 - DECAY)
    unbiased = (1 - DECAY ** (step + 1)) ** 0.5 / (1 - MOMENTUM ** (step + 1))
    direction = (mean / square.sqrt().add_(1e-9)).mul_(unbiased)
    return _rotated(direction, [(side, state[f"basis{side}"].mT) for side in sides])


def _rotated(matrix: torch.Tensor, bases: Iterable[tuple[int, torch.Tensor]]) -> torch.Tensor:
    for side, basis in bases:
        matrix = matrix @ basis if side else basis.mT @ matrix
    return matrix
