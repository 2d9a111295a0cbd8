"""Files of arrays, as models are stored."""

import numpy as np
import pytest

from sparring.core import InputError
from sparring.core.store import FileFormat, load_arrays, save_arrays
from sparring.core.store.array_files import kind_of

TOY = FileFormat("toy")


@pytest.fixture
def file(tmp_path):
    save_arrays(tmp_path / "any.name", TOY, {"a": 2}, cells=np.arange(1000))
    return tmp_path / "any.name"


def test_arrays_come_back(file):
    header, (cells,) = load_arrays(file, TOY, dict[str, int], "cells")
    assert (header, cells.tolist(), kind_of(file)) == ({"a": 2}, [*range(1000)], "toy")


def test_other_kinds_versions_and_sizes_are_refused(file, monkeypatch):
    with pytest.raises(InputError, match="no doll: its kind is 'toy'"):
        load_arrays(file, FileFormat("doll"), dict)
    save_arrays(file.with_name("later"), FileFormat("toy", 2), {})
    with pytest.raises(InputError, match="format 2: upgrade"):
        load_arrays(file.with_name("later"), TOY, dict)
    with pytest.raises(InputError, match="There is no toy"):
        load_arrays(file.parent, TOY, dict)
    monkeypatch.setattr("sparring.core.store.array_files.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        load_arrays(file, TOY, dict)


def test_nothing_is_unpickled(file):
    save_arrays(file, TOY, {}, cells=np.array([{}]))
    with pytest.raises(InputError, match="allow_pickle"):
        load_arrays(file, TOY, dict, "cells")


def test_a_damaged_file_is_refused_or_read_right(file):
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] for at in range(len(whole))]
    for content in [b"", b"text", whole[:-30], *flipped[:300], *flipped[-200:]]:
        file.write_bytes(content)
        try:
            _, (cells,) = load_arrays(file, TOY, dict, "cells")
        except InputError:
            continue
        assert cells.tolist() == [*range(1000)]


def test_a_migration_changes_the_header_and_the_arrays_but_not_the_file(file):
    def doubled(content):
        content["label"]["b"], content["doubles"] = 3, 2 * content["cells"]
        return content

    before = file.read_bytes()
    header, (doubles,) = load_arrays(file, FileFormat("toy", 2, {2: doubled}), dict, "doubles")
    assert (header, doubles.tolist()) == ({"a": 2, "b": 3}, [*range(0, 2000, 2)])
    assert file.read_bytes() == before
