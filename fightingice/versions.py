"""The versions of the official engine, and where they are kept on this machine.

To add a version, add a row to `VERSIONS` and to `MARKERS`. If it changes the rules, it also needs a
rule set in `rules/`; if it speaks a new protocol, it also needs a bridge in `engines/`.
"""
# ruff: noqa: E501  (hashes are long)

import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import platformdirs

from sparring.core.errors import InputError, require

OFFICIAL = "https://github.com/TeamFightingICE/FightingICE"
ENGINE_JAR = "FightingICE.jar"
CHARACTERS = Path("data", "characters")
ENTRIES = Path("data", "ai")


@dataclass(frozen=True)
class EngineVersion:
    """All that sparring knows about one release of the official engine."""

    protocol: Literal["py4j", "pyftg"]
    """The library through which Python bots talk to it."""
    rule_set: str
    character: str
    """The character that an exported entry plays unless it is given another."""
    opponents: tuple[str, str]
    """The entries in its release that the leagues are played against: usually, and in Zoning."""
    allowance_ns: int
    """In real time, how long after a frame's arrival the bot's deadline falls.

    The rest of the frame goes on the answer's way back, and on the engine's own work between
    reading the keys and sending the frame: 4.5 copies the screen then, and 7.x analyses sound.
    """
    downloads: tuple[str, ...]
    """Its archives, as paths below `OFFICIAL`. The last one holds the characters."""
    hashes: dict[str, str]
    """The SHA-256 of official files, by file name."""

    def require_bridge(self) -> None:
        """Raise an InputError that names the extra to install, unless we can talk to the engine."""
        require(*(("java", "py4j") if self.protocol == "py4j" else ("pyftg", "google.protobuf")))

    def require_library(self, *others: str) -> None:
        """The same for the official client, which an exported entry uses, and for `others`."""
        self.require_bridge()
        require("java", *others)
        if self.protocol == "pyftg":
            require_pyftg()


def require_pyftg() -> None:
    """Raise an InputError with a command that installs pyftg on this Python, if it is missing."""
    require("pyftg", "google.protobuf")
    if sys.version_info >= (3, 13) and not find_spec("pyftg"):
        raise InputError(
            "This needs pyftg, which pins a gRPC that does not install on this Python. It works"
            f" without gRPC, so run: {sys.executable} -m pip install --no-deps pyftg==2.3"
        )
    require("pyftg", "pyftg")


VERSIONS = {
    "4.5": EngineVersion(
        protocol="py4j",
        rule_set="4.5",
        character="ZEN",
        opponents=("MctsAi", "MctsAi"),
        allowance_ns=10_000_000,
        downloads=("archive/refs/tags/v4.5.zip",),
        # GitHub makes a tag's archive anew at each request, so only the jar has a lasting hash.
        hashes={ENGINE_JAR: "ce26472f7718cc996d85c8ddf70d0c3fa8a8ccad86bf070278e871ef0663b2dd"},
    ),
    "7.0": EngineVersion(
        protocol="pyftg",
        rule_set="4.5",
        character="ZEN",
        opponents=("MctsAi23i", "MctsAi23i"),
        allowance_ns=12_000_000,
        downloads=(
            "releases/download/v7.0/DareFightingICE-7.0.zip",
            "releases/download/v6.3/resources-6.3.zip",
        ),
        hashes={
            "DareFightingICE-7.0.zip": "d14ce73530b190686abe787416f178fe03400b8c48b328497a57a4978a8e2e9a",
            "resources-6.3.zip": "cc04f64518a8c7f7f09508def8a5673930b8d0effa877f643bcd583fd4e57f06",
        },
    ),
    "7.1": EngineVersion(
        protocol="pyftg",
        rule_set="7.1",
        character="GARNET",
        opponents=("MctsAi23i", "MctsAiZoning"),
        allowance_ns=12_000_000,
        downloads=(
            "releases/download/v7.1/DareFightingICE-7.1.zip",
            "releases/download/v7.1/resource-7.1.zip",
        ),
        hashes={
            "DareFightingICE-7.1.zip": "510752a69a097b767677d3911b1407d6a08a721dad4faf2cb5b7a19b988f1c62",
            "resource-7.1.zip": "386fd713f901db00583054528ccfbce315953c157dc16231c4367416d86dce53",
        },
    ),
}
"""The versions by name, oldest first."""

MARKERS = {
    "7.1": "styletrackers/RushdownTracker",
    "7.0": "service/SocketPlayer",
    "6.3": "service/SocketClientHandler",
    "6.2": "grpc/ObserverRunnable",
    "6.1": "util/BGMUtil",
    "6.0": "grpc/GrpcServer",
    "5.x": "struct/AudioData",
    "4.5": "python/PyManager",
}
"""For each release, newest first, a class that it added. No jar states its version."""

OFFICIAL_TABLES = {
    "4.5": {"GARNET": "957d03c164ff669e", "LUD": "9a4b6d5c1e4c3267", "ZEN": "f3aaac7f204fac81"},
    "7.1": {
        "GARNET": "68a5d35616010844",
        "LUD": "0a6ce15b6d19f3cb",
        "NEZ": "60414e8fd1a51859",
        "ZEN": "7a71a759801421ce",
    },
}
"""For each rule set, its official characters and the `digest` of their tables."""


def _data_folder() -> Path:
    return Path(
        os.environ.get("SPARRING_DATA") or platformdirs.user_data_dir("sparring")
    ).absolute()


def folder_for(version: str) -> Path:
    """Where an engine is installed: under SPARRING_DATA, or else in the user's data folder."""
    return _data_folder() / "engines" / version


def official_sounds_folder() -> Path:
    """Where the official sounds are installed, beside the engines."""
    return _data_folder() / "sounds"


def is_installed(version: str) -> bool:
    """Whether an engine is there. An installation appears whole or not at all."""
    return (folder_for(version) / ENGINE_JAR).is_file()


def engine_folder(version: str) -> Path:
    """The folder of an engine that must be there."""
    if not is_installed(version):
        raise InputError(
            f"Engine {version} is not installed: run sparring engine install {version}"
        )
    return folder_for(version)
