import stat
import zipfile

import pytest
from submissions import zipped

from sparring.core import InputError
from sparring.plugins.entries import unpack as module
from sparring.plugins.entries.unpack import unpack

LINK = zipfile.ZipInfo("Mine/link")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


@pytest.mark.parametrize("separator", "/\\")
def test_either_slash_separates_folders(tmp_path, separator):
    members = {f"Mine{separator}": "", f"Mine{separator}Main.py": "pass"}
    unpack(zipped(tmp_path / "entry.zip", members), tmp_path / "out")
    assert (tmp_path / "out/Mine/Main.py").read_text() == "pass"


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"../escaped": ""}, "outside its folder"),
        ({"Mine\\..\\..\\escaped": ""}, "outside its folder"),
        ({"/escaped": ""}, "outside its folder"),
        ({"C:escaped": ""}, "outside its folder"),
        ({LINK: ".."}, "has a link"),
        ({"Mine/zeros": bytes(1_000_000)}, "over its limit"),
        ({f"Mine/{number}": "" for number in range(10)}, "too many"),
    ],
)
def test_a_bad_zip_is_refused_before_anything_is_written(tmp_path, monkeypatch, members, message):
    monkeypatch.setattr(module, "MAX_FILES", 10)
    monkeypatch.setattr(module, "_ANY_GROWTH_BYTES", 1000)
    file = zipped(tmp_path / "entry.zip", {"Mine/Main.py": "", **members})
    with pytest.raises(InputError, match=message):
        unpack(file, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [file]
