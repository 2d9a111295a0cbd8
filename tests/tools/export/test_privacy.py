"""What an entry must not hold, and bots that break its trial load."""

import logging
import sys
import zipfile
from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.tools.export import package
from sparring.tools.export.package import export

BOT = """
import os, sys, time
from pathlib import Path
from sparring.core import Bot

class Mine(Bot):
    def __init__(self, table: Path | None = None, text: str = "", api_key: str = ""):
        {made}

    @classmethod
    def files(cls, **options):
        return {files}

    def act(self, view):
        return view.legal_actions[0]
"""
HOOKS = """
from sparring.core import BotEntry, hookimpl

@hookimpl
def sparring_bots():
    return [BotEntry("mine", "mine_plugin.bot:Mine")]
"""


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    (tmp_path / "ada-lovelace" / "thesis-draft").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "ada-lovelace" / "thesis-draft")
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(name, text="1"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name).absolute()


def bot(made="pass", files="[]", name="bot.py"):
    return f"{write(name, BOT.format(made=made, files=files))}:Mine"


def packed(name, *includes, **flags):
    """The user's files in the entry, which names none of the folders above the project."""
    out, _ = export(name, "4.5", Path("entry.zip"), includes=[*map(Path, includes)], **flags)
    with zipfile.ZipFile(out) as entry:
        everything = b"".join(it.encode() + entry.read(it) for it in entry.namelist())
        for folder in "ada-lovelace", "thesis-draft", "far-away", Path.cwd().parts[-3], sys.prefix:
            assert folder.encode() not in everything
        return {it.split("/", 2)[2] for it in entry.namelist() if it.split("/")[1] == "bot"}


def test_credentials_are_refused_until_each_is_allowed(caplog):
    write("config.py", 'REACH = 1\nAPI_KEY = "dummy-not-real"'), write("keys/id_rsa")
    with pytest.raises(InputError, match=r"(?s)config.py: line 2.*id_rsa.*--allow"):
        packed(bot(), ".")
    assert not Path("entry.zip").exists()
    caplog.set_level(logging.INFO)
    names = packed(bot(), ".", allowed=["config.py", "id_rsa"])
    assert names == {"bot.py", "config.py", "keys/id_rsa"}
    assert all(f"  {Path(name)}\n" in caplog.text for name in names)


def test_a_key_in_an_option_is_refused():
    with pytest.raises(InputError, match="--allow api_key"):
        packed(f"{bot()}:api_key=dummy-not-real")


def test_a_folder_loses_what_is_hidden_or_local_and_an_entry_replaces_its_like():
    for name in ".notes", ".git/config", "venv/pyvenv.cfg", "out/results.sqlite", "old.pyc":
        write(name)
    Path("link").symlink_to(".git/config")
    assert packed(bot(), ".") == {"bot.py"}
    Path("earlier.zip").write_bytes(Path("entry.zip").read_bytes())
    assert packed(bot(), ".", ".notes", allowed=["link"]) == {"bot.py", ".notes", "link"}


@pytest.mark.parametrize(
    ("options", "files", "includes"),
    [
        (":table=.private/notes", "[]", []),
        (":table=link", "[]", []),
        (":text={here}/.private/notes", "[]", []),
        ("", "[Path('.private/notes')]", []),
        ("", "[]", ["link"]),
    ],
)
def test_a_hidden_file_that_is_not_asked_for_is_refused(options, files, includes):
    Path("link").symlink_to(write(".private/notes"))
    with pytest.raises(InputError, match=r"hidden files.*--allow"):
        packed(bot(files=files) + options.format(here=Path.cwd()), *includes)


def test_a_plugin_loads_from_the_entry_without_its_hidden_files(install_plugins, monkeypatch):
    write("src/mine_plugin/.notes"), bot(name="src/mine_plugin/bot.py")
    write("src/mine_plugin/__init__.py", HOOKS)
    install_plugins(mine="mine_plugin")
    monkeypatch.syspath_prepend(Path("src").absolute())
    assert not packed("mine")
    with zipfile.ZipFile("entry.zip") as entry:
        names = {Path(it).name for it in entry.namelist() if "/mine_plugin/" in it}
    assert names == {"__init__.py", "bot.py"}


def test_a_built_in_bots_weights_stay_with_sparring():
    source = "from sparring.bots.champion.bot import Champion\nclass Mine(Champion): pass"
    assert packed(f"{write('mine.py', source)}:Mine") == {"mine.py"}


def test_options_lead_to_copies_of_files_from_elsewhere(tmp_path):
    table, text = write(tmp_path / "far-away/a/w.txt", "A"), write(tmp_path / "far-away/b/w.txt")
    name = bot("assert table.read_text() + Path(text).read_text() == 'A1'")
    names = packed(f"{name}:table={table},text={text}")
    assert names == {"bot.py", "folder-1/w.txt", "folder-2/w.txt"}


def test_a_folder_above_the_project_goes_in_without_its_name():
    assert packed(f"{bot()}:table=..") == {"folder-1/bot.py"}


def test_relative_paths_out_of_the_project_and_through_links_still_work(tmp_path):
    write("../common/book.txt")
    Path("net.txt").symlink_to(write(tmp_path / "far-away/net-7.txt"))
    made = "open('../common/book.txt'), open('net.txt')"
    name = bot(made, name=tmp_path / "far-away/bot.py")
    assert len(packed(name, "../common/book.txt", "net.txt")) == 3


def test_a_path_of_this_machine_in_a_users_file_is_refused(tmp_path):
    write("run.json", f'{{"folder": "{Path.cwd().as_posix()}"}}')
    name = bot(f"open({str(write(tmp_path / 'far-away/net.txt'))!r})")
    with pytest.raises(InputError, match=r"this machine: bot.py, run.json.*--allow"):
        packed(name, "run.json")


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        ("sys.exit(0)", "ended the process, with status 0"),
        ("os._exit(0)", "ended the process, with status 0"),
        ("os.abort()", "ended the process"),
        ("time.sleep(1000)", "still being made"),
    ],
)
def test_a_bot_that_cannot_be_made_is_named(made, cause, monkeypatch):
    if "sleep" in made:
        monkeypatch.setattr(package, "LOADING_SECONDS", 2)
    with pytest.raises(InputError, match=f"bot.py:Mine does not load.*{cause}"):
        packed(bot(made))
    assert not Path("entry.zip").exists()
