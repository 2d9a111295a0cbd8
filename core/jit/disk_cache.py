"""Compiled code on disk: one file for each function, signature and hash of what went into it."""

import os
import pickle
import sys
import warnings
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import bytecode, caching, compiler, serialize, sigutils

from sparring.core.files import RUNNERS_NUMPY, replacing
from sparring.core.files.sources import digest, source_files
from sparring.core.jit.code_hash import UncacheableError, code_hash

_VERSIONS = sys.version, numba.__version__, llvmlite.__version__
_SWITCHES = "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "USING_SVML"

# numba numbers its symbols from 1 in each process. Two closures that different processes had cached
# could then share a name, and a process that loaded both would run one in place of the other.
bytecode.FunctionIdentity._unique_ids = iter(lambda: int.from_bytes(os.urandom(6)), None)


class CodeCache(caching.NullCache):  # type: ignore[misc]
    """Stands in for a numba dispatcher's own cache. A failure here costs only a compilation."""

    def __init__(self, folder: Path, function: FunctionType, *settings: object) -> None:
        self._folder, self._function, self._settings = folder, function, settings
        self._missing: dict[Any, Path] = {}

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The stored code, or None if it has to be compiled."""
        context.refresh()
        self._missing.pop(signature, None)
        with suppress(Exception):  # unpickling may raise anything
            file = self._missing[signature] = self._file_for(signature, context)
            stored = file.read_bytes()
            # Damaged machine code would load, and then crash or give wrong answers.
            if stored[:4] == _checksum(file, code := memoryview(stored)[4:]):
                with suppress(OSError):
                    os.utime(file)
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Store what `load_overload` did not find."""
        file = self._missing.pop(signature, None)
        if result.library.has_dynamic_globals or not all(it.can_cache for it in result.lifted):
            problem = "it uses a pointer, a global array of over 1 MB, or Python objects"
            message = f"{self._function.__qualname__} is compiled at every start: {problem}."
            warnings.warn(message, numba.NumbaWarning, stacklevel=1)
        elif file:
            with suppress(OSError, pickle.PicklingError, TypeError):
                code = serialize.dumps(result._reduce())
                self._folder.mkdir(parents=True, exist_ok=True)
                with replacing(file) as draft:
                    draft.write_bytes(_checksum(file, code) + code)

    def _file_for(self, signature: Any, context: Any) -> Path:
        function, config = self._function, numba.config
        switches = repr([config.OPT, *(getattr(config, name, None) for name in _SWITCHES)])
        machine = (
            (*_VERSIONS, _numpy_for(function.__module__)),
            switches,
            context.codegen().magic_tuple(),
        )
        kinds = sigutils.normalize_signature(signature)
        key = code_hash(function, kinds, self._settings, machine, _sources_of(function.__module__))
        name = f"{Path(function.__code__.co_filename).stem}.{function.__name__.strip('<>')}"
        return self._folder / f"{name}-{key}.nbc"


def _checksum(file: Path, code: bytes | memoryview) -> bytes:
    return zlib.crc32(code, zlib.crc32(file.name.encode())).to_bytes(4)


def _numpy_for(module: str) -> str:
    """Our own functions compile alike under any numpy, so an entry's numpy reuses the runner's."""
    is_ours = module.startswith("sparring.")
    return os.environ.get(RUNNERS_NUMPY, np.__version__) if is_ours else np.__version__


@cache
def _sources_of(module: str) -> str:
    """The source files that also count, since a package may extend numba without being named."""
    if module.startswith("sparring."):
        return ""
    if files := source_files(module):
        return digest(files)
    raise UncacheableError
