"""Drawing an answer from a model's logits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

TEMPERATURE = 0.5


def sample_legal(
    logits: NDArray[np.float32], legal: NDArray[Any], temperature: float, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Draw one of the legal choices for each row. Temperature 0 takes the likeliest."""
    noisy = logits + temperature * rng.gumbel(size=logits.shape)
    return np.where(legal, noisy, -np.inf).argmax(-1)  # type: ignore[no-any-return]
