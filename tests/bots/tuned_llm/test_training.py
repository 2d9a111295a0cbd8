import json
import zipfile
from collections import Counter

import numpy as np
import pytest

from sparring.bots.tuned_llm.card import CHECKPOINT, DIFFERENCE, card_in, is_whole
from sparring.bots.tuned_llm.prompt import ANSWERS, PREFIX, vocabulary
from sparring.core import InputError
from sparring.tools.cli import main
from sparring.tools.export.package import export

QUICK = "--character", "KESTREL", "--against", "random", "--workers", 1, "--rounds", 2, "--cpu"
KICKER = """
from sparring.core import Bot
from sparring.fightingice import Action

class Kicker(Bot):
    def act(self, view):
        return Action.STAND_B if view.present().distance < 200 else Action.FORWARD_WALK
"""


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        assert main(["train", "llm", *map(str, (*QUICK, *arguments))]) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


def test_a_short_run_on_the_real_base_learns(train, tmp_path):
    pytest.importorskip("transformers")
    shape = "--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--layers", 1, "--prune", 64
    report = json.loads(train(*shape, "--steps", 12, "--batch", 64, "--rounds", 1, "--json"))
    assert report["best"]["lead"] == max(score["lead"] for score in report["scores"])
    assert (tmp_path / "tuned-llm" / "progress.png").read_bytes().startswith(b"\x89PNG")

    from sparring.bots.tuned_llm.model import load_tensors, load_tuned

    train("--dataset", 40, "--seed", 1, "--out", "data")
    rows = [json.loads(it) for it in (tmp_path / "data" / "train.jsonl").read_text().splitlines()]
    places = {word.strip(): at for at, word in enumerate(vocabulary(["KESTREL:standard"]))}
    words = [[places[it] for it in row["prompt"].removeprefix(PREFIX).split()] for row in rows]
    # One round picks among the steps by chance, so this takes the last step's weights.
    model = load_tuned(tmp_path / "tuned-llm", "cpu")
    last, _ = load_tensors(tmp_path / "tuned-llm" / CHECKPOINT)
    for name, weight in model.trained().items():
        weight.data = last[f"{name} weight"]
    odds = np.exp(model.answerer()(np.array(words)))
    chances = [
        it[ANSWERS.index(row["completion"])] / it.sum() for it, row in zip(odds, rows, strict=True)
    ]
    assert np.mean(chances) > 2 / len(ANSWERS)


def test_a_run_goes_on_from_its_checkpoint_and_from_no_other(train, base, tmp_path):
    flags = "--model", base, "--layers", 1, "--prune", 8, "--batch", 4, "--rounds", 1, "--json"
    before = json.loads(train(*flags, "--steps", 1))["scores"]
    saved = (tmp_path / "tuned-llm" / CHECKPOINT).read_bytes()
    assert "whose latency is 1, not 4" in train(*flags, "--latency", 4, code=2)
    assert (tmp_path / "tuned-llm" / CHECKPOINT).read_bytes() == saved
    after = json.loads(train(*flags, "--steps", 2))["scores"]
    assert [score["step"] for score in after] == [1, 2]
    assert after[:1] == before


def test_a_model_without_its_checkpoint_is_not_replaced(train, base, tuned):
    saved = (tuned / DIFFERENCE).read_bytes()
    assert "would replace" in train("--model", base, "--out", tuned, code=2)
    assert (tuned / DIFFERENCE).read_bytes() == saved


def test_any_bot_can_teach_a_data_set(train, tmp_path):
    (tmp_path / "kicker.py").write_text(KICKER)
    train("--dataset", 150, "--teacher", "kicker.py:Kicker", "--out", "data")
    rows = [json.loads(it) for it in (tmp_path / "data" / "train.jsonl").read_text().splitlines()]
    tokens = set(json.loads((tmp_path / "data" / "tokens.json").read_text()))
    assert len(rows) == 150
    labels = Counter()
    for row in rows:
        words = row["prompt"].partition(". ")[2].split()
        assert {row["completion"], *(f" {it}" for it in words)} <= tokens
        distance = abs(int(dict(it.split("=") for it in words[:-1])["distance"]))
        if row["completion"] != " WAIT" and abs(distance - 200) > 5:
            labels[distance < 200, row["completion"]] += 1
    assert labels.keys() == {(True, " STAND_B"), (False, " FORWARD_WALK")}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--layers", 9], "only 3 layers"),
        (["--prune", 99], "only 48 units"),
        (["--prune", 8, "--lora", 2], "leave out --lora"),
        (["--latency", -1], "latency must be"),
        (["--character", "KESTREL:sulking"], "style 'sulking'"),
        (["--teacher", "nobody"], "nobody"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(train, base, tmp_path, flags, message):
    assert message in train("--model", base, *flags, code=2)
    assert not (tmp_path / "tuned-llm").exists()


def test_an_export_holds_the_whole_model(tuned, tmp_path, monkeypatch):
    pytest.importorskip("pyftg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for the process that tries to load the entry
    bot, unchecked = f"tuned-llm:model={tuned}", {"allowed": ["requirements.txt"]}
    (tmp_path / "taken-model").mkdir()
    with pytest.raises(InputError, match="in the way"):
        export(bot, "7.1", tmp_path / "taken.zip", **unchecked)
    out, manifest = export(bot, "7.1", tmp_path / "mine.zip", **unchecked)
    assert manifest.eligibility.startswith("Eligible for the competition of 2026")
    assert is_whole(tmp_path / "mine-model")
    with zipfile.ZipFile(out) as entry:
        packed = {name.rpartition("/")[2]: name for name in entry.namelist() if "/bot/" in name}
        assert b"transformers==" in entry.read("TunedLlmAI/requirements.txt")
        assert card_in(tuned).recipe.base.encode() not in entry.read(packed["sparring.json"])
    assert packed.keys() == {it.name for it in (tmp_path / "mine-model").iterdir()}
    assert {"config.json", "model.safetensors", "tokenizer.json"} <= packed.keys()
