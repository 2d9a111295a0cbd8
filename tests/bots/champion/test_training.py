"""Training runs, short ones."""

import numpy as np
import pytest

pytest.importorskip("torch")

from sparring.bots.champion.training import collect, league, run
from sparring.bots.champion.training.learner import PpoParams, fresh_weights, subsample
from sparring.bots.champion.training.randomisation import RosterEntry
from sparring.bots.champion.training.settings import TrainingSettings
from sparring.bots.champion.weights import SHIPPED, load_weights
from sparring.core import InputError
from sparring.fightingice import find_tables
from sparring.fightingice.characters.table_files import Tables


def training(out, roster=("KESTREL",), start=None, workers=1, **settings):
    settings = TrainingSettings(**{"updates": 6, "batch": 1024, **settings})
    roster = [RosterEntry(find_tables(name)) for name in roster]
    return run.Training(settings, roster, start, out, workers, "cpu")


def finish(job, on_update=lambda: None):
    job.run(on_update, lambda: None)
    return job.state


@pytest.fixture
def eventful(monkeypatch):
    """A past self, an exploiter and a checkpoint come every few updates."""
    often = {"SNAPSHOT_EVERY": 1, "EXPLOIT_EVERY": 2, "EXPLOITER_UPDATES": 1, "SAVE_SECONDS": 0}
    often["LAST_EXPLOITER_SHARE"] = 0.25
    for name, value in often.items():
        monkeypatch.setattr(run, name, value)
    monkeypatch.setattr(collect, "STOPPED_SHARE", 0.3)  # only whole rounds have results


def test_an_interrupted_run_ends_as_a_whole_one_does_on_any_number_of_workers(tmp_path, eventful):
    whole = finish(training(tmp_path / "whole.npz", updates=4))
    job = training(tmp_path / "broken.npz", updates=4, workers=2)

    def interrupt():
        if job.state.update == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finish(job, interrupt)
    job = training(tmp_path / "broken.npz", updates=4, workers=2)
    assert job.state.update == 2
    resumed = finish(job)
    assert np.array_equal(resumed.weights.policy, whole.weights.policy)
    assert np.array_equal(resumed.weights.value, whole.weights.value)
    assert np.array_equal(resumed.average.policy, whole.average.policy)
    assert resumed.history == whole.history
    assert [run.EXPLOITABILITY in each for each in whole.history] == [False, True, False, True]
    saved, last = load_weights(tmp_path / "whole.npz"), whole.league.snapshots[-1]
    assert np.array_equal(saved.exploiter, last.weights.policy.astype(np.float16))
    assert np.array_equal(saved.policy, whole.average.policy.astype(np.float16))
    assert not np.array_equal(saved.policy, whole.weights.policy.astype(np.float16))
    assert {each.kind for each in resumed.league.snapshots} == {"past selves", "exploiters"}


def test_an_exploiter_learns_to_beat_its_target(tmp_path):
    target = fresh_weights(np.random.default_rng(0))
    job = training(tmp_path / "out.npz", start=target, against=("start",), updates=24, batch=4096)
    wins = [figures[league.TARGET] for figures in finish(job).history]
    assert np.mean(wins[:2]) < 0.75
    assert np.mean(wins[-4:]) > 0.9


def test_a_weighted_subsample_keeps_the_sum_and_the_largest():
    rng = np.random.default_rng(0)
    priorities = rng.lognormal(0, 1.5, 100_000).astype(np.float32)
    rows, weights = subsample(priorities, 0.3, rng)
    assert 0.15 < len(rows) / len(priorities) <= 0.3
    assert weights.sum() == pytest.approx(len(priorities), rel=0.03)
    assert weights @ priorities[rows] == pytest.approx(priorities.sum(), rel=0.01)
    assert set(priorities.argsort()[-1000:]) <= set(rows)


def test_it_trains_one_style_against_a_named_bot(tmp_path):
    settings = {"against": ("mcts:iterations=9",), "style": ("speedrunning",), "batch": 4096}
    job = training(tmp_path / "out.npz", start=load_weights(SHIPPED), updates=1, **settings)
    (figures,) = finish(job).history
    assert figures.keys() == {"entropy", "speedrun"}
    assert 5 < figures["speedrun"] < 40


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "out.npz"
    finish(training(out, updates=2))
    return out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed is 0, not 1"),
        ({"batch": 2048}, "batch is 1024, not 2048"),
        ({"against": ("rules",)}, "against is league, not rules"),
        ({"style": ("zoning",)}, "style is usual, not zoning"),
        ({"roster": ["BASALT"]}, "roster is KESTREL, not BASALT"),
        ({"start": fresh_weights(np.random.default_rng(1))}, "start is fresh"),
        ({"updates": 1}, "2 updates done"),
    ],
)
def test_a_checkpoint_of_other_settings_is_refused(finished, change, message):
    with pytest.raises(InputError, match=message):
        training(finished, **change)


def test_a_damaged_checkpoint_is_refused(finished, tmp_path):
    content = finished.with_name("out.npz.checkpoint").read_bytes()
    (tmp_path / "out.npz.checkpoint").write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match="damaged"):
        training(tmp_path / "out.npz")


def test_a_character_that_never_has_control_is_refused(tmp_path):
    tables = find_tables("KESTREL")
    helpless = Tables("STATUE", tables.motions.replace("TRUE", "FALSE"), tables.settings)
    job = run.Training(
        TrainingSettings(1, 1024), [RosterEntry(helpless)], None, tmp_path / "out.npz", 1, "cpu"
    )
    with pytest.raises(InputError, match="STATUE never had control"):
        finish(job)


def test_a_diverged_update_leaves_the_last_checkpoint(tmp_path, eventful, monkeypatch):
    job = training(tmp_path / "out.npz")
    with pytest.raises(InputError, match="diverged"):
        finish(job, lambda: monkeypatch.setattr(run, "schedule", lambda *_: PpoParams(np.nan, 0)))
    assert training(tmp_path / "out.npz").state.update == 1


def test_the_command_trains_on_a_folder_of_tables_plots_and_goes_on(sparring, tmp_path):
    sparring("vary", "BASALT", "--out", "mine")
    flags = "--data", "mine", "--start", "shipped", "--updates", 2, "--batch", 1024
    assert "champion:weights=champion.npz" in sparring("train", "champion", *flags).stdout
    assert load_weights(tmp_path / "champion.npz").policy.any()
    assert "from update 2" in sparring("train", "champion", *flags, "--updates", 3).stderr
    onto_itself = "--start", "champion.npz", "--out", "champion.npz"
    assert "unchanged" in sparring("train", "champion", *onto_itself, code=2).stderr
    assert (tmp_path / "champion.npz.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--against", "start"], "--start"),
        (["--against", "league", "rulez"], "rules"),
        (["--character", "KESTREL:9"], "7.1"),
        (["--updates", 0], "updates must be"),
        (["--start", "absent.npz"], "There is no"),
        (["--character", "KESTRAL"], "KESTREL"),
    ],
)
def test_bad_flags_are_refused(sparring, flags, message):
    assert message in sparring("train", "champion", *flags, code=2).stderr
