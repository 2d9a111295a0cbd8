import shutil

import pytest

from sparring.core import InputError
from sparring.fightingice import Action, State, find_tables
from sparring.fightingice.characters.roster import OWN_CHARACTERS
from sparring.fightingice.characters.table_files import read_tables


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(OWN_CHARACTERS / "KESTREL", tmp_path / "KESTREL")


def edit(file, change):
    file.write_bytes(change(file.read_text()).encode())


def test_the_unity_versions_names_for_the_throws_load(folder):
    edit(folder / "Motion.csv", lambda text: text.replace("\nTHROW_A,", "\nSTAND_THROW_A,"))
    edit(folder / "Motion.csv", lambda text: text.replace("\nTHROW_B,", "\nstand_throw_b,"))
    assert "STAND_THROW_A" in (folder / "Motion.csv").read_text()
    assert read_tables(folder) == find_tables("KESTREL")


def test_columns_reach_their_fields(folder):
    values = ",".join(
        [*map(str, range(1, 8)), "AIR", *map(str, range(9, 27)), "TRUE,28,29,30,FALSE,TRUE"]
    )
    lines = (folder / "Motion.csv").read_text().splitlines()
    lines[2] = f"STAND,{values}"
    (folder / "Motion.csv").write_text("\n".join(lines))
    (folder / "gSetting.txt").write_text("1,2\n3,4,5,6\nignored")
    character = read_tables(folder).character()
    motion = character.motions[Action.STAND]
    attack = motion.attack
    assert (motion.frames, motion.speed_y, motion.body.right, motion.body.top) == (1, 3, 5, 6)
    assert (motion.state, attack.box.left, attack.speed_x, attack.startup) == (State.AIR, 9, 13, 15)
    assert (attack.damage, attack.start_energy, attack.victim_energy) == (17, 19, 22)
    assert (attack.guard_frames, attack.kind, attack.knocks_down) == (25, 26, True)
    assert (motion.cancel_frame, motion.level, motion.control, motion.lands) == (
        28,
        30,
        False,
        True,
    )
    assert (character.width, character.pivot, list(character.start_offsets)) == (1, 3, [5, 6])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\N{BOM}" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";") + ";;;;\n\n",
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("\n", ",,,\n\n"),
        lambda text: "sep=,\nMy fighter\n\n" + text,
        lambda text: "".join(f'"{line}"\n'.replace(",", '","') for line in text.splitlines()),
        lambda text: text.replace(",0,", ",0.0,"),
        str.lower,
    ],
)
def test_a_spreadsheets_copy_loads_as_the_clean_one(folder, save):
    edit(folder / "Motion.csv", save)
    edit(folder / "gSetting.txt", save)
    assert read_tables(folder) == find_tables("kestrel")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "Motion.csv",
            "\nSTAND,40",
            "\nSTAND,x",
            r"Motion.csv, row 3 \(STAND\), column 2 \(frameN",
        ),
        ("Motion.csv", "\nSTAND,40", "\nSTAND,4.5", "expected a whole number"),
        ("Motion.csv", "\nSTAND,40", "\nSTAND,4000000000", "expected a whole number"),
        ("Motion.csv", "\nSTAND,40", "\nSTAND,", "column 2 .* is missing"),
        ("Motion.csv", "305,STAND", "305,SIT", r"row 2 .* column 9 \(state\)"),
        ("Motion.csv", "TRUE", "yes", r"column 32 \(control\): expected TRUE or FALSE"),
        ("Motion.csv", "\nDASH", "\nRUN", "row 5, column 1 .* expected DASH, found 'RUN'"),
        ("Motion.csv", "speedX,speedY", "speedY,speedX", "speedY must be column 4"),
        ("Motion.csv", "NEUTRAL\n", "NEUTRAL\0\n", "not UTF-8"),
        ("Motion.csv", "Image", "x" * 1_000_001, "too large"),
        ("gSetting.txt", "360,320", "360", r"gSetting.txt, row 1, column 2 \(height\)"),
        ("gSetting.txt", ",-30,70", "", "gSetting.txt, row 2: the two start offsets are missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_table_is_named(folder, name, old, new, message):
    edit(folder / name, lambda text: text.replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        read_tables(folder)


def test_a_missing_row_or_file_is_named(folder):
    edit(folder / "Motion.csv", lambda text: "\n".join(text.splitlines()[:-1]))
    with pytest.raises(InputError, match="STAND_D_DF_FC is missing"):
        read_tables(folder)
    (folder / "gSetting.txt").unlink()
    with pytest.raises(InputError, match=r"gSetting\.txt is missing"):
        read_tables(folder)


def test_data_gives_the_default_character_and_suggestions(folder):
    folder.rename(folder.with_name("Heron"))
    assert find_tables(None, folder.parent).name == "HERON"
    with pytest.raises(InputError, match="Did you mean 'HERON'"):
        find_tables("herron", folder.parent)


@pytest.mark.parametrize("name", ["nine-extra-columns.csv", "one-extra-column.csv"])
def test_extra_columns_are_ignored(shared, folder, name):
    wild = (shared / "fightingice/tables-in-the-wild" / name).read_text()
    (folder / "Motion.csv").write_text(wild)
    loaded = read_tables(folder)
    rows = [line.split(",")[:33] for line in wild.upper().splitlines()[1:57]]
    assert [line.split(",")[:33] for line in loaded.motions.splitlines()[1:]] == rows


def test_settings_of_an_older_engine_are_refused(shared, folder):
    old = shared / "fightingice/tables-in-the-wild/gSetting-4.30.txt"
    (folder / "gSetting.txt").write_bytes(old.read_bytes())
    with pytest.raises(InputError, match=r"gSetting\.txt.*start offsets are missing"):
        read_tables(folder)
