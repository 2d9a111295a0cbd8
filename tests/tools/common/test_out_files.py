"""Commands replace only their own kind of file, and what they write names no local folder."""

import re
import sys
from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.tools.cli import main
from sparring.tools.report.pages import is_report
from sparring.tools.runs import check_results_folder

BROKEN = """
import json
from pathlib import Path
from sparring.core import Bot

class Broken(Bot):
    def __init__(self, net: str = ""):
        self.calls = 0

    def act(self, view):
        self.calls += 1
        if self.calls > 2:
            try:
                json.loads("?")
            except ValueError:
                Path(__file__).with_name("absent.npz").read_bytes()
        return view.legal_actions[0]
"""
SUITE = '[[match]]\nname = "m"\ngame = "reversi"\nbots = ["{bot}", "random"]\nplaythrough = false\n'
REVERSI = "tournament --game reversi --workers 1 --games 2 --out out --bots"


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(sys, "path", list(sys.path))


def refuses(command, file, capsys, content="The only copy."):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(content)
    before = set(Path().rglob("*"))
    assert main(command.split()) == 2
    assert str(Path(file)) in capsys.readouterr().err
    assert Path(file).read_text() == content
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("evolve --generations 1 --rounds 1 --workers 1 --out a.json", "a.json"),
        ("export rules --engine 4.5 --name Mine", "Mine.zip"),
        ("train td-entertainer --games 10 --out a.npz", "a.npz"),
        ("reproduce entertainer --runs 2 --out out", "out/figure-1.png"),
        ("regress suite.toml --workers 1 --junit a.xml", "a.xml"),
    ],
)
def test_another_file_is_replaced_only_by_force_and_ones_own_always(command, file, capsys):
    Path("suite.toml").write_text(SUITE.format(bot="greedy"))
    refuses(command, file, capsys)
    assert main([*command.split(), "--force"]) == 0
    assert b"only copy" not in Path(file).read_bytes()
    assert main(command.split()) == 0


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("evolve --workers 1 --out a.json", "a.json.checkpoint"),
        ("train entertainer", "entertainer.npz"),
        ("train champion --cpu --out a.npz", "a.npz.png"),
        ("train champion --cpu --out a.npz", "a.npz.checkpoint"),
        ("reproduce action-sequence --quick --out out", "out/fitness.png"),
        ("reproduce action-sequence --quick --out out", "out/together/games.csv"),
        ("reproduce entertainer --bot greedy --out out", "out/bots.log"),
        ("vary BASALT --force --out out", "out/BASALT"),
    ],
)
def test_the_files_beside_an_output_are_kept_too(command, file, capsys):
    if "champion" in command:
        pytest.importorskip("torch")
    refuses(command, file, capsys)


def test_vary_replaces_tables_only_by_force(capsys):
    Path("out/basalt").mkdir(parents=True)
    Path("out/basalt/Motion.csv").write_text("Mine.")
    command = ["vary", "BASALT", "--out", "out"]
    assert main(command) == 2
    assert main([*command, "--force"]) == 0
    assert "STAND_A" in Path("out/basalt/Motion.csv").read_text()


def test_another_tools_junit_report_is_kept(capsys):
    Path("suite.toml").write_text(SUITE.format(bot="greedy"))
    report = '<testsuites><testsuite name="pytest" tests="1" skipped="0"/></testsuites>'
    refuses("regress suite.toml --junit junit.xml", "junit.xml", capsys, report)


def test_a_replay_and_a_report_do_not_replace_each_other():
    assert main(f"{REVERSI} random greedy".split()) == 0
    check_results_folder(Path("out"))
    view = ["replay", "view", "out", "--out"]
    assert main([*view, "out/report.html"]) == 2
    assert is_report(Path("out/report.html"))
    assert main([*view, "a.html"]) == main([*view, "a.html", "--number", "1"]) == 0
    assert main([*view, "out/report.html", "--force"]) == 0
    with pytest.raises(InputError, match=r"report\.html"):
        check_results_folder(Path("out"))


def test_shared_pages_hold_no_absolute_path(tmp_path):
    bots = []
    for folder in tmp_path / "old", tmp_path / "new":
        folder.mkdir()
        (folder / "bot.py").write_text(BROKEN)
        bots.append(f"{folder.as_posix()}/bot.py:Broken:net={tmp_path.as_posix()}/n.npz")
    Path("suite.toml").write_text(SUITE.format(bot=bots[0]))
    assert main([*REVERSI.split(), *bots]) == 0
    assert main(["replay", "view", str(Path("out").absolute()), "--out", "a.html"]) == 0
    assert main(["regress", str(Path("suite.toml").absolute()), "--junit", "a.xml"]) == 1
    report, replay, junit = (Path(it).read_text() for it in ("out/report.html", "a.html", "a.xml"))
    for page in report, replay, junit:
        assert tmp_path.name not in page
        assert not re.search(r'File (&#34;|"|&quot;)(/|\w:)', page)
    for label in "old/bot.py:Broken:net=n.npz", "new/bot.py:Broken:net=n.npz":
        assert f'<td class="name">{label}</td>' in report
        assert label in replay
    assert all("json/decoder.py" in it and "absent.npz" in it for it in (report, junit))
