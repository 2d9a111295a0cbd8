import pytest
from submissions import zipped

from sparring.tools.cli import main


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"Mine/Main.py": "", "__MACOSX/Mine/._Main.py": ""}, "give --engine"),
        ({"Mine/Main.py": "", "Other/Main.py": ""}, "needs one Main.py"),
    ],
)
def test_the_launcher_may_be_in_one_folder(tmp_path, capsys, members, message):
    assert main(["rehearse", str(zipped(tmp_path / "entry.zip", members))]) == 2
    assert message in capsys.readouterr().err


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
    file = zipped(tmp_path / "entry.zip", {"Main.py": "", **(members or {})})
    if members is None:
        file.write_text("no zip")
    assert main(["rehearse", str(file), *flags]) == 2
    assert message in capsys.readouterr().err
