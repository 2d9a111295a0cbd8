"""Files of named arrays with a versioned header: numpy's .npz, read without pickle."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import InputError
from sparring.core.files import replacing
from sparring.core.files.versions import FileFormat

H = TypeVar("H")
MAX_BYTES = 1 << 30


class _Label(msgspec.Struct):
    kind: str
    version: int
    header: Any


def save_arrays(path: Path, file_format: FileFormat, header: object, **arrays: Any) -> None:
    """Write arrays, and a header of anything that JSON can hold. A failure keeps the old file."""
    label = msgspec.json.encode(_Label(file_format.name, file_format.version, header)).decode()
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, label=np.array(label), **arrays)


def load_arrays(
    path: Path, file_format: FileFormat, header: type[H], *names: str
) -> tuple[H, list[NDArray[Any]]]:
    """Read the header and the named arrays. Raises InputError for a file of any other format.

    A migration gets a mapping of the arrays by name, with the header's plain data under "label".
    """
    kind = file_format.name
    with _opened(path, kind) as (label, file):
        if label.kind != kind:
            raise InputError(f"{path} is no {kind}: its kind is '{label.kind}'.")
        content = file_format.migrate(ChainMap({"label": label.header}, file), label.version, path)
        return msgspec.convert(content["label"], header), [content[name] for name in names]


def kind_of(path: Path) -> str | None:
    """The name of a file's format, or None for anything that `save_arrays` did not write."""
    with suppress(InputError), _opened(path, "") as (label, _):
        return label.kind
    return None


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[tuple[_Label, Any]]:
    if not path.is_file():
        raise InputError(f"There is no {kind} at {path}.")
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over {MAX_BYTES >> 20:,} MB")
        with np.load(path, allow_pickle=False) as file:
            yield msgspec.json.decode(str(file["label"]), type=_Label), file
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and numpy each have several for a damaged file
        raise InputError(f"{path} is damaged, or no {kind}: {error}.") from None
