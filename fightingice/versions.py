"""Where the Java engines are kept on this machine."""

import os
from pathlib import Path

import platformdirs

from sparring.core.errors import InputError

VERSIONS = ("4.5", "7.0", "7.1")
ENGINE_JAR = "FightingICE.jar"
CHARACTERS = Path("data", "characters")
ENTRIES = Path("data", "ai")


def folder_for(version: str) -> Path:
    """In SPARRING_DATA, or the user's data folder. It is laid out as the official release is."""
    data = os.environ.get("SPARRING_DATA") or platformdirs.user_data_dir("sparring")
    return Path(data).absolute() / "engines" / version


def is_installed(version: str) -> bool:
    """An installation appears whole or not at all."""
    return (folder_for(version) / ENGINE_JAR).is_file()


def engine_folder(version: str) -> Path:
    """The folder of an engine that must be there."""
    if not is_installed(version):
        raise InputError(
            f"Engine {version} is not installed: run sparring engine install {version}"
        )
    return folder_for(version)


def rule_set_of(version: str) -> str:
    """The rules that an engine plays."""
    return "7.1" if version == "7.1" else "4.5"


def library_of(version: str) -> tuple[str, str]:
    """The extra that an engine needs, and the module that it brings."""
    return ("java", "py4j") if version == "4.5" else ("pyftg", "pyftg")
