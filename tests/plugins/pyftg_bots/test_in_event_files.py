"""An event file's pyftg bots and prompts are found beside it."""

import shutil

import pytest
from mock_llm import serving

from sparring.tools.cli import main


def test_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "event").mkdir()
    shutil.copy(pytest.importorskip("pyftg_recorder").__file__, tmp_path / "event" / "ai.py")
    (tmp_path / "event" / "words.py").write_text("def ask(view): return 'Well?'")
    monkeypatch.chdir(tmp_path)
    with serving() as server:
        bots = ["pyftg:ai.py:Recorder", f"llm:url={server.url},prompt=words.py:ask,latency=900"]
        (tmp_path / "event" / "e.toml").write_text(f"bots = {bots}\ngames = 1\nrounds = 1\n")
        assert main(["tournament", "event/e.toml", "--workers", "1", "--out", "run"]) == 0
    assert server.requests[-1]["messages"][0]["content"] == "Well?"
    assert ",normal," in (tmp_path / "run" / "games.csv").read_text()
