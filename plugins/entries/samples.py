"""Recognises the organisers' sample AIs, which most submissions hold beside their own."""

import re
from hashlib import sha256
from pathlib import Path

# The published versions of each, from the engine's releases, pyftg, PythonAISamples and
# Gym-FightingICE. A name would not do, because many people write their AI into a sample's file.
_FINGERPRINTS = {
    "DisplayInfo": """04993bfc42 04a5d7cd17 0b5d4b6873 1172c3ea2d 14f89bcd3f 1a60f2668c 5bb466d551
        674d9162e8 68eb407784 6e8a5defd2 75246fcd47 8d83254e26 91fd0cc905 da2a422a0b""",
    "GymAI": """07965a8ccd 1ed9a02325 59286f1e9d 692aaf0c9f 764bcdfdb3 84db88769b 9a5464a490
        b118cca23f b6acee683d eb9ff5b746""",
    "GymAIDisplay": "5fb5ce6542 6bfa4fa202 915de3f3c0",
    "KickAI": """05206bcd99 1fd7631dcb 2c595c6e33 52a5ed36c0 76859a6b70 7ba70d9853 8c522035a4
        b2d9e239ce b88189bfc1 c0dcc40312 e3971c25f7 ee96a43ab5 f3977694f9""",
    "Machete": "52c3bfd796 ea4bc1cea1",
    "OneSecondAI": "73897623c6 bb508459e9",
}
_OPPONENTS = {"MctsAi", "MctsAi23i", "MctsAi65", "MctsAiZoning"}


def is_sample(file: Path, name: str) -> bool:
    """Whether an AI is an unedited sample, or the official opponent in a copy of the engine."""
    if file.suffix == ".jar":
        return name in _OPPONENTS and file.parent.match("data/ai")
    return name in _FINGERPRINTS and fingerprint(file.read_bytes()) in _FINGERPRINTS[name].split()


def fingerprint(source: bytes) -> str:
    """A hash of a source without its comments and white space, which editors change."""
    return sha256(re.sub(rb"#.*|\s", b"", source)).hexdigest()[:10]
