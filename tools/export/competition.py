"""What the organisers ask of an entry, for each engine."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from sparring.core import Bot, InputError

HP = 400
ROUNDS = 3
_THREAD_MODULES = {"threading", "_thread", "multiprocessing", "concurrent"}


@dataclass(frozen=True)
class EntryRules:
    """The rules of the years in which one engine was used. None means that they set nothing."""

    years: str
    """As it follows "the competition" in a sentence."""
    plays_by: Literal["frames", "sound", "language model"]
    max_parameters: float | None = None
    allows_threads: bool = True
    python: str | None = None
    platform: str | None = None
    """The organisers' machine, as uv names it. Ubuntu 20.04 has glibc 2.31."""
    max_memory_mb: int | None = None
    """For the entry and the engine together."""
    max_initialise_seconds: float | None = None


_UBUNTU_20_04 = "x86_64-manylinux_2_31"
ENTRY_RULES = {
    "4.5": EntryRules(
        "up to 2021",
        "frames",
        allows_threads=False,
        max_memory_mb=1024,
        max_initialise_seconds=5,
    ),
    # The rules of 2026 name engine 7.0 too, so its entries also suit that machine.
    "7.0": EntryRules("of 2022 to 2025", "sound", python="3.12", platform=_UBUNTU_20_04),
    "7.1": EntryRules(
        "of 2026",
        "language model",
        max_parameters=7e9,
        python="3.12",
        platform=_UBUNTU_20_04,
    ),
}


def eligibility(bot: type[Bot], imports: Collection[str], version: str, /, **options: Any) -> str:
    """Say whether a bot may enter with an engine, and why. `imports` are its own source's."""
    rules, plays_by = ENTRY_RULES[version], getattr(bot, "plays_by", "frames")
    match rules.plays_by:
        case "language model":
            verdict, reason = _as_language_model(bot, bot.model_size(**options), rules)
        case "sound" if plays_by == "sound":
            verdict, reason = "Eligible", "Its bots were given only sound, and this one is blind."
        case "sound" if plays_by != "frames":
            verdict = "Perhaps eligible"
            reason = "Its bots were given only sound. This one listens, and must need no frames."
        case "sound":
            verdict = "Not eligible"
            reason = "Its bots were given only sound, and this one plays from frames."
        case "frames":
            verdict, reason = _as_frame_reader(imports, rules)
    return f"{verdict} for the competition {rules.years}. {reason}"


def _as_language_model(bot: type[Bot], size: float | None, rules: EntryRules) -> tuple[str, str]:
    assert rules.max_parameters
    name = bot.__name__
    rule = f"It takes only language models of up to {rules.max_parameters / 1e9:g}B parameters"
    if not bot.is_language_model:
        advice = "If it is one, set is_language_model = True in its class."
        return "Not eligible", f"{rule}, and {name} is not declared to be one. {advice}"
    if size is None:
        advice = "Set model_parameters in its class, or in a subclass."
        return "Perhaps eligible", f"{rule}, and {name} does not state its model's size. {advice}"
    # So small a number is a count of billions or millions, which would pass any limit.
    if not (isinstance(size, int | float) and size >= 1000):
        raise InputError(f"{name}.model_parameters must be a count, such as 1.5e9, not {size!r}.")
    verdict = "Eligible" if size <= rules.max_parameters else "Not eligible"
    return verdict, f"{rule}, and {name} declares one of {size / 1e9:g}B."


def _as_frame_reader(imports: Collection[str], rules: EntryRules) -> tuple[str, str]:
    threads = sorted(_THREAD_MODULES & {name.partition(".")[0] for name in imports})
    if threads and not rules.allows_threads:
        reason = f"A bot may start no threads, and this one imports {' and '.join(threads)}."
        return "Perhaps not eligible", reason
    return "Eligible", "It took any bot that plays from the delayed frames and starts no threads."
