"""Which tables a name means."""

import json
import shutil

import pytest

from sparring.core import InputError
from sparring.fightingice import Terms, find_tables
from sparring.fightingice.characters.roster import OWN_CHARACTERS, folders_in
from sparring.fightingice.characters.table_files import digest, read_tables
from sparring.fightingice.characters.terms import warn_if_mismatched
from sparring.fightingice.versions import CHARACTERS, OFFICIAL_TABLES, folder_for
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.cli import main

KESTREL, BASALT = find_tables("KESTREL").motions, find_tables("BASALT").motions
FOLDERS = {"4.5": "fightingice/characters", "7.1": "fightingice/characters-7.1"}


@pytest.fixture(autouse=True)
def _empty_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARRING_DATA", str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path)


def add(version, name, model):
    shutil.copytree(OWN_CHARACTERS / model, folder_for(version) / CHARACTERS / name)


def test_an_official_character_comes_from_an_engine_with_the_same_rules():
    add("7.0", "ZEN", "KESTREL")
    with pytest.raises(InputError, match=r"install 7\.1, or .* --data.* for --rules 4\.5"):
        find_tables("zen", version="7.1")
    add("7.1", "ZEN", "BASALT")
    played = [find_tables("ZEN", version=version).motions for version in ("4.5", "7.0", "7.1")]
    assert played == [KESTREL, KESTREL, BASALT]
    assert Fighting(character="ZEN", rules="7.1").terms("a", "b").tables[0].motions == BASALT


def test_the_default_rules_take_nothing_official_from_7_1():
    for name in "GARNET", "NEZ", "MINE":
        add("7.1", name, "BASALT")
    with pytest.raises(InputError, match=r"install 4\.5.* for --rules 7\.1"):
        find_tables("GARNET")
    with pytest.raises(InputError, match=r"4\.5 has no NEZ: play it with --rules 7\.1"):
        find_tables("NEZ")
    assert find_tables("MINE").motions == BASALT
    assert "NEZ" in Fighting.choices()["characters"]


@pytest.mark.parametrize(
    "command",
    [
        "tournament --bots rules random --character GARNET",
        "compare rules random --character GARNET",
        "check rules --character GARNET",
        "evolve --character GARNET",
        "vary GARNET --out changed",
    ],
)
def test_no_command_plays_the_tables_of_4_5_under_7_1(command, capsys, tmp_path):
    add("4.5", "GARNET", "KESTREL")
    assert main([*command.split(), "--rules", "7.1"]) == 2
    assert "sparring engine install 7.1" in capsys.readouterr().err
    assert [it.name for it in tmp_path.iterdir()] == ["user"]


def test_stored_tables_yield_only_to_their_namesakes_in_data(tmp_path):
    add("7.1", "ZEN", "KESTREL")
    add("7.1", "NEZ", "KESTREL")
    stored = Fighting(character={"a": "ZEN", "b": "NEZ"}, rules="7.1").settings()
    shutil.rmtree(folder_for("7.1"))
    shutil.copytree(OWN_CHARACTERS / "BASALT", tmp_path / "data" / "NEZ")
    for data, expected in (None, KESTREL), (tmp_path / "data", BASALT):
        tables = Fighting(**stored, data=data).terms("a", "b").tables
        assert [it.motions for it in tables] == [KESTREL, expected]


@pytest.mark.parametrize("version", FOLDERS)
@pytest.mark.parametrize("rule_set", FOLDERS)
def test_official_tables_under_other_rules_get_a_warning(shared, caplog, version, rule_set):
    official = {name: read_tables(it) for name, it in folders_in(shared / FOLDERS[version]).items()}
    assert {name: digest(it) for name, it in official.items()} == OFFICIAL_TABLES[version]
    warn_if_mismatched.cache_clear()
    Terms((official["GARNET"], official["GARNET"]), rule_set).rules()
    warning = f"GARNET has the tables of engine {version}, but the rules are those of {rule_set}"
    assert caplog.text.count(warning) == (version != rule_set)


def test_a_characters_folder_is_enough_for_7_1(shared, sparring):
    flags = "--data", shared / FOLDERS["7.1"], "--games", 1, "--workers", 1, "--json"
    play = "tournament", "--bots", "rules", "random", "--character", "NEZ", *flags
    done = sparring(*play, "--rules", "7.1")
    assert json.loads(done.stdout)
    assert "has the tables of" not in done.stderr
    assert sparring(*play).stderr.count("NEZ has the tables of engine 7.1") == 1
