"""Files of arrays, as models are stored."""

import numpy as np
import pytest

from sparring.core import InputError
from sparring.core.store.array_files import kind_of, load_arrays, save_arrays


@pytest.fixture
def file(tmp_path):
    save_arrays(tmp_path / "any.name", "toy", 1, {"a": 2}, cells=np.arange(1000))
    return tmp_path / "any.name"


def test_arrays_come_back(file):
    header, (cells,) = load_arrays(file, "toy", 1, dict[str, int], "cells")
    assert (header, cells.tolist(), kind_of(file)) == ({"a": 2}, [*range(1000)], "toy")


def test_other_kinds_versions_and_sizes_are_refused(file, monkeypatch):
    with pytest.raises(InputError, match="no doll: its kind is 'toy'"):
        load_arrays(file, "doll", 1, dict)
    with pytest.raises(InputError, match="format 1: upgrade"):
        load_arrays(file, "toy", 0, dict)
    with pytest.raises(InputError, match="There is no toy"):
        load_arrays(file.parent, "toy", 1, dict)
    monkeypatch.setattr("sparring.core.store.array_files.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        load_arrays(file, "toy", 1, dict)


def test_nothing_is_unpickled(file):
    save_arrays(file, "toy", 1, {}, cells=np.array([{}]))
    with pytest.raises(InputError, match="allow_pickle"):
        load_arrays(file, "toy", 1, dict, "cells")


def test_a_damaged_file_is_refused_or_read_right(file):
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] for at in range(len(whole))]
    for content in [b"", b"text", whole[:-30], *flipped[:300], *flipped[-200:]]:
        file.write_bytes(content)
        try:
            _, (cells,) = load_arrays(file, "toy", 1, dict, "cells")
        except InputError:
            continue
        assert cells.tolist() == [*range(1000)]
