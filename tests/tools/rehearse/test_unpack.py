import stat
import zipfile

import pytest

from sparring.core import InputError
from sparring.tools.cli import main
from sparring.tools.rehearse import unpack as module
from sparring.tools.rehearse.unpack import unpack

LINK = zipfile.ZipInfo("Mine/link")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


def zipped(folder, members):
    with zipfile.ZipFile(folder / "entry.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return folder / "entry.zip"


@pytest.mark.parametrize("top", ["", "Mine/"])
def test_the_launcher_may_be_at_the_top_or_in_one_folder(tmp_path, top):
    file = zipped(tmp_path, {f"{top}Main.py": "pass", "__MACOSX/Mine/._Main.py": ""})
    assert (unpack(file, tmp_path / "out") / "Main.py").read_text() == "pass"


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
        ({"Other/Main.py": ""}, "needs one Main.py"),
    ],
)
def test_a_bad_zip_is_refused_before_anything_is_written(tmp_path, monkeypatch, members, message):
    monkeypatch.setattr(module, "MAX_FILES", 10)
    monkeypatch.setattr(module, "_ANY_GROWTH_BYTES", 1000)
    file = zipped(tmp_path, {"Mine/Main.py": "", **members})
    with pytest.raises(InputError, match=message):
        unpack(file, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("members", "flags", "message"),
    [
        (None, [], "cannot be unpacked"),
        ({}, [], "give --engine"),
        ({}, ["--rounds", "0"], "--rounds must be"),
        ({"entry.json": "[]"}, [], "is damaged"),
        ({"entry.json": '{"version": 2}'}, [], "upgrade sparring"),
        (
            {"entry.json": '{"version":1, "engine":"7.1", "character":"NEZ", "eligibility":""}'},
            ["--engine", "4.5"],
            "is for engine 7.1",
        ),
    ],
)
def test_bad_input_has_exit_code_2(tmp_path, capsys, members, flags, message):
    file = zipped(tmp_path, {"Main.py": "", **(members or {})})
    if members is None:
        file.write_text("no zip")
    assert main(["rehearse", str(file), *flags]) == 2
    assert message in capsys.readouterr().err
