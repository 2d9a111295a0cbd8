"""The teacher's own play as a data set, for other fine-tuning tools."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np

from sparring.bots.tuned_llm.prompt import ANSWERS, text_of, vocabulary
from sparring.bots.tuned_llm.training.games import Games
from sparring.core import replacing

EXAMPLES, TOKENS = "train.jsonl", "tokens.json"


def write_dataset(
    games: Games,
    roles: Sequence[str],
    count: int,
    folder: Path,
    rng: np.random.Generator,
    on_progress: Callable[[int], None],
) -> None:
    """Write `count` prompts with their completions, and the tokens to add to a model."""
    tokens = vocabulary(roles)
    with (
        replacing(folder / EXAMPLES) as draft,
        draft.open("wb") as file,
        ThreadPoolExecutor(1) as thread,
    ):
        while count:
            questions = games.play(thread)()
            games.answer(choices := questions.teachers_choices(rng))
            rows = [
                {"prompt": text_of(words, tokens), "completion": ANSWERS[choice]}
                for words, choice in zip(questions.words[:count], choices, strict=False)
            ]
            file.write(msgspec.json.Encoder().encode_lines(rows))
            count -= len(rows)
            on_progress(len(rows))
    with replacing(folder / TOKENS) as draft:
        draft.write_bytes(msgspec.json.encode([*tokens, *ANSWERS]))
