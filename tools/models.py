"""Where `sparring train` saves."""

from pathlib import Path
from tempfile import TemporaryFile

from sparring.core import InputError
from sparring.core.array_files import kind_of


def model_path(given: Path | None, usual: str, kind: str) -> Path:
    """Checked before the work begins. Only a model of this kind, named by `--out`, is replaced."""
    path = given or Path(usual)
    if path.exists() and not given:
        raise InputError(f"{path} exists already: name it, or another file, with --out.")
    if path.exists() and kind_of(path) != kind:
        raise InputError(f"{path} exists and is no {kind}: choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()
    return path
