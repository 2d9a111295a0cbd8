from pathlib import Path
from typing import Annotated

import msgspec
import pytest

from sparring.core import InputError
from sparring.core.files.toml_files import read_toml
from sparring.core.files.versions import FileFormat


class Member(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(min_length=1)]
    table: Path | None = None


class Club(msgspec.Struct):
    games: Annotated[int, msgspec.Meta(ge=1)] = 1
    members: list[str | Member] = []
    rooms: dict[str, Member] = {}
    fee: float = 0
    colours: tuple[str, ...] = ()


CLUB = FileFormat("club")


def read(tmp_path, content, file_format=CLUB):
    file = tmp_path / "club.toml"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_toml(file, file_format, Club)


def test_paths_start_at_the_file(tmp_path):
    club = read(tmp_path, 'members = ["a", {name = "b", table = "t/b.csv"}]')
    assert club.members == ["a", Member("b", tmp_path / "t" / "b.csv")]


def test_a_whole_number_is_a_number(tmp_path):
    assert read(tmp_path, "fee = 3").fee == 3


@pytest.mark.parametrize("text", ["pairs = 3", "version = 1\npairs = 3", "version = 2\ngames = 6"])
def test_an_older_file_is_migrated_before_its_keys_are_checked(tmp_path, text):
    second = FileFormat("club", 2, {2: lambda table: {"games": 2 * table["pairs"]}})
    assert read(tmp_path, text, second) == Club(6)


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_as_editors_save_it(tmp_path, start, line_end):
    assert read(tmp_path, f"{start}version = 1{line_end}games = 3{line_end}") == Club(3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gmaes = 3", "Unknown key 'gmaes'. Did you mean 'games'?"),
        ("Games = 3", "Did you mean 'games'?"),
        ('[[members]]\nnmae = "a"', "in members[0]: 'nmae'. Did you mean 'name'?"),
        ('[rooms.hall]\nnmae = "a"', "in rooms.hall: 'nmae'. Did you mean 'name'?"),
        ('games = "3"', "games must be a whole number, not text in quotes."),
        ("games = 0", "games must be at least 1, not 0."),
        ("games = true", "games must be a whole number, not true or false."),
        ("games = 1.0", "games must be a whole number, not a number."),
        ("games = 2024-01-01", "games must be a whole number, not a date."),
        ('members = [{name = ""}]', "members[0].name must not be empty."),
        ("fee = []", "fee must be a number, not a list in [ ]."),
        ("colours = [1]", "colours"),
        ("members = [1]", "members[0] must be text in quotes or a table, not a whole number."),
        ("members = [{}]", "add the key 'name' to members[0]."),
        ('members = [{name = "a", table = 1}]', "members[0].table must be text in quotes"),
        ("members = [mcts]", "line 1, column 12). Text needs straight quotes"),
        (r'members = ["C:\Users\bot.py"]', "'single quotes'"),
        ("# nothing", "is empty"),
        ("version = 2", "upgrade sparring"),
        ('version = "1"', "a whole number, 1 or more, not '1'"),
        ("games = 3".encode("utf-16"), "save it as UTF-8"),
        pytest.param("#" * 1_000_001, "over the limit", id="large"),
        pytest.param("games = " + "[" * 100_000, "not valid TOML", id="deep"),
    ],
)
def test_errors_name_the_file_the_key_and_the_fix(tmp_path, content, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, content)
    assert "club.toml" in str(error.value)
    assert message in str(error.value)
