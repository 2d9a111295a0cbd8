"""The bot, with archives written for the test."""

import shutil
from itertools import groupby
from pathlib import Path
from random import Random

import pytest
from fights import facing_off, play_bots, terms_of

from sparring.bots.action_sequence.archive import (
    Archive,
    EvolvedSequence,
    tables_hash,
    write_archive,
)
from sparring.bots.action_sequence.bot import ActionSequence
from sparring.bots.action_sequence.settings import GENES, Settings
from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.bots.mcts.bot import Mcts
from sparring.core import Bot, GameInfo, InputError
from sparring.core.event import plan_event
from sparring.fightingice import Action, View, find_tables
from sparring.fightingice.characters.roster import OWN_CHARACTERS

MIRROR = terms_of("KESTREL", "KESTREL", rounds=1)
TAIL = "CROUCH_A", "STAND_FB", "CROUCH_B"


class Idle(Bot):
    def act(self, view):
        return None


@pytest.fixture
def archive_of(tmp_path):
    def write(*sequences):
        chosen = tuple(EvolvedSequence(actions, 1.0) for actions in sequences)
        tables = tables_hash(find_tables("KESTREL").character())
        write_archive(tmp_path / "a.json", Archive("KESTREL", tables, "", Settings(), chosen))
        return tmp_path / "a.json"

    return write


def with_options(kind, **options):
    class Configured(kind):
        def __init__(self):
            super().__init__(**options)

    return Configured


def started(simulation, **options):
    bot = ActionSequence.__new__(ActionSequence)
    bot.rng = Random(0)
    bot.__init__(**options)
    bot.on_game_start(GameInfo(0, simulation.rules))
    view = View(me=simulation.me, fight=simulation.fight, round=1, control=True, ready=True)
    view.rules = simulation.rules
    return bot, view


def pick(bot, view):
    """One decision, and its keys."""
    bot.act(view)
    while bot.memory.search.pad.queue:
        bot.act(view)


def under_way(bot):
    return bot.memory.playback.done < bot.memory.playback.genes.length


def test_with_nothing_mounted_it_is_the_baseline_key_for_key(archive_of):
    (ours,), _ = play_bots(with_options(ActionSequence, archive=archive_of()), RuleFighter, MIRROR)
    (baseline,), _ = play_bots(Mcts, RuleFighter, MIRROR)
    assert ours.tobytes() == baseline.tobytes()


def test_it_plays_the_whole_chromosome_after_its_first_gene(archive_of):
    bot = with_options(ActionSequence, archive=archive_of(("STAND_B", *TAIL)))
    logs, _ = play_bots(bot, Idle, terms_of("KESTREL", "KESTREL", rounds=2))
    followers = []
    for log in logs:
        actions = [Action(action) for action, _ in groupby(log["action"][:, 0])]
        attacks = [action.name for action in actions if action.name in GENES]
        starts = (place for place, name in enumerate(attacks[:-3]) if name == "STAND_B")
        followers += [tuple(attacks[place + 1 : place + 4]) for place in starts]
    # The rest cancelled another attack, so the bot could not know that they came out.
    assert followers.count(TAIL) >= max(3, len(followers) / 2)


def test_a_sequence_needs_control_and_energy_to_start_and_damage_cancels_it(archive_of):
    simulation = facing_off()
    cost = -simulation.rules.characters[0].motions[Action.STAND_D_DF_FB].attack.start_energy
    archive = archive_of(*((first, "STAND_D_DF_FB", "STAND_D_DF_FB") for first in GENES))

    def starts(energy, control):
        simulation.me.energy = energy
        bot, view = started(simulation, archive=archive)
        view.control = control
        return any(pick(bot, view) or under_way(bot) for _ in range(30)) and (bot, view)

    assert not starts(2 * cost - 1, control=True)
    assert not starts(2 * cost, control=False)
    bot, view = starts(2 * cost, control=True)
    view.control = False
    pick(bot, view)
    assert under_way(bot)
    view.me.hp -= 1
    pick(bot, view)
    assert not under_way(bot)


def test_only_mounts_the_sequences_named(archive_of):
    archive = archive_of(*((first, *TAIL) for first in GENES))
    bot, _ = started(facing_off(), archive=archive, only="stand_b+THROW_A")
    mounted = {action for action in Action if bot.memory.sequences[action].length}
    assert mounted == {Action.STAND_B, Action.THROW_A}


def test_the_improved_search_has_the_baselines_iterations_and_the_archives_attacks(archive_of):
    bot, view = started(facing_off(), method="improved", archive=archive_of(("STAND_B", *TAIL)))
    assert bot.act(view) is not None
    search = bot.memory.search
    assert search.nodes[0].visits <= search.iterations == Mcts().memory.iterations
    choices = {Action(action).name for action in search.mine.actions[: search.mine.count]}
    assert choices & set(GENES) == {"STAND_B", "THROW_A", "THROW_B"}


@pytest.mark.parametrize("method", ["paper", "improved"])
@pytest.mark.parametrize("genes", [1, 3, 99])
def test_genes_mounts_the_start_of_each_sequence(archive_of, method, genes):
    archive = archive_of(("STAND_B", *TAIL))
    bot, _ = started(facing_off(), method=method, archive=archive, genes=genes)
    plan = bot.memory.sequences[Action.STAND_B]
    mounted = [Action(action).name for action in plan.actions[: plan.length]]
    assert mounted == ["STAND_B", *TAIL][:genes]


def test_whole_sequences_beat_their_first_genes():
    whole, first = (with_options(ActionSequence, method="improved", genes=n) for n in (None, 1))
    logs, _ = play_bots(whole, first, terms_of("KESTREL", "KESTREL", rounds=20))
    assert sum(log[-1]["hp"][0] > log[-1]["hp"][1] for log in logs) >= 15


def test_the_improved_method_plays_an_archive_of_version_1():
    file = Path(__file__).parents[2] / "stored_files" / "99e7868" / "archive.json"
    (log,), _ = play_bots(
        with_options(ActionSequence, method="improved", archive=file), Idle, MIRROR
    )
    assert log[-1]["hp"].tolist() == [400, min(log[-1]["hp"][1], 0)]


def test_the_improved_method_beats_the_baseline():
    bot = with_options(ActionSequence, method="improved")
    logs, _ = play_bots(bot, Mcts, terms_of("KESTREL", "KESTREL", rounds=5))
    assert sum(log[-1]["hp"][0] > log[-1]["hp"][1] for log in logs) >= 4


def test_it_says_when_it_has_no_archive_for_the_character(sparring, tmp_path):
    folder = shutil.copytree(OWN_CHARACTERS / "KESTREL", tmp_path / "data" / "MINE")
    command = "tournament", "--data", "data", "--games", 2, "--rounds", 1, "--workers", 1
    command += "--bots", "random", "action-sequence:iterations=10"
    assert "archive" not in sparring(*command).stderr  # the same tables, under another name

    width, rest = (folder / "gSetting.txt").read_text().split(",", 1)
    (folder / "gSetting.txt").write_text(f"{int(width) + 2},{rest}")
    assert sparring(*command).stderr.count("has no archive for MINE") == 1


def test_it_warns_of_an_archive_for_other_tables(archive_of, caplog):
    started(facing_off(first="BASALT"), archive=archive_of())
    assert "was evolved for KESTREL" in caplog.text


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("archive={0}x", "Unknown file .* Did you mean"),
        ("archive={0},only=STAND_A", "Unknown first gene in the archive 'STAND_A'"),
        ("only=STAND_C", "Unknown action 'STAND_C'"),
        ("only=JUMP", "Unknown first gene in the archive 'JUMP'"),
        ("method=best", "method='best'"),
        ("genes=0", "genes='0'.*>= 1"),
    ],
)
def test_a_bad_option_is_an_error_before_any_game(archive_of, options, named):
    name = "action-sequence:" + options.format(archive_of(("STAND_B", *TAIL)))
    with pytest.raises(InputError, match=named):
        plan_event("fightingice", [name, "random"])


def test_the_improved_method_learns_the_opponents_habits():
    class Kicker(Bot):
        def act(self, view):
            return Action.CROUCH_B

    bot = with_options(ActionSequence, method="improved")
    _, seats = play_bots(bot, Kicker, terms_of("KESTREL", "KESTREL", rounds=3))
    ground = seats[0].bot.memory.habits.bags[0]
    assert ground.actions[: ground.count].count(Action.CROUCH_B) > ground.count / 2
