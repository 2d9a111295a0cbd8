"""Fights analysed against planted weaknesses, scripted exchanges and the engines' traces."""

import csv
import gzip
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from fights import terms_of
from planted import PLANTED, Guarder, RuleFighter, appearances

from sparring.core import Appearance, Bot, Player, Seat
from sparring.fightingice import Action, FighterPosition, FightPosition
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.fightingice.analysis import analyse_fights
from sparring.plugins.fightingice.game import Fighting


def tables_of(analysis):
    return {table.name: table.rows for table in analysis.tables}


@cache
def costs_of(kind):
    game = Fighting()
    return {it.name: it.cost for it in game.analyse(appearances(game, kind, "random", 6)).findings}


@pytest.mark.parametrize(("kind", "finding"), PLANTED.items())
def test_a_planted_weakness_is_among_the_first_three_findings(kind, finding):
    assert finding in list(costs_of(kind))[:3]
    unplanted = costs_of(Guarder if "guard" in finding else RuleFighter)
    assert unplanted.get(finding, 0) < costs_of(kind)[finding] / 3


@pytest.mark.parametrize("options", [{}, {"hp": 0, "rounds": 1}, {"rules": "7.1", "hp": 150}])
def test_every_split_of_the_damage_adds_up_to_the_hp_lost(options):
    game = Fighting(character={"P0": "KESTREL", "P1": "BASALT"}, **options)
    played = list(appearances(game, RuleFighter, "random", 20))
    tables, full = tables_of(game.analyse(played)), options.get("hp", 400)
    lost = [
        [full - (max(hp, 0) if full else hp) for hp in hps[:: -1 if it.seat else 1]]
        for it in played
        for hps in (each.moments[-1]["hp"].tolist() for each in game.recording(it.replay).rounds)
    ]
    assert [[row["taken"], row["dealt"]] for row in tables["rounds"]] == lost
    taken, dealt = np.sum(lost, axis=0)
    for name in "moves", "openers", "activities", "distances", "places":
        assert sum(row["taken"] for row in tables[name]) == taken, name
    for name in "moves", "distances", "places":
        assert sum(row["dealt"] for row in tables[name]) == dealt, name
    for row in tables["moves"]:
        assert row["used"] == row["hit"] + row["guarded"] + row["missed"] + row["interrupted"]
    assert tables["moves"][-1]["dealt"] < dealt / 100  # hardly any comes from no move


@pytest.mark.parametrize("rule_set", ["4.5", "7.1"])
def test_damage_and_uses_agree_with_the_engines_traces(shared, rule_set):
    data = shared / "fightingice/characters"
    for file in sorted((shared / "fightingice/traces" / rule_set).glob("*.csv.gz"))[:3]:
        with gzip.open(file, "rt") as text:
            rounds = [list(it) for _, it in groupby(csv.DictReader(text), lambda it: it["round"])]
        recorded, uses = [], 0
        for rows in rounds:
            keys = np.array([[int(row[f"p{n}_key"]) for n in (1, 2)] for row in rows], np.uint8)
            last = np.array([[(int(rows[-1][f"p{n}_hp"]),) for n in (1, 2)]], [("hp", int)])
            recorded.append(RecordedRound(keys, np.array([len(rows) - 1]), last))
            uses += sum(it == "STAND_B" for it, _ in groupby(row["p1_action"] for row in rows))
        terms = terms_of(*file.name.split("-")[:2], data, rule_set=rule_set)
        tables = tables_of(analyse_fights([(Appearance(0, 0, b""), Recording(terms, recorded))]))
        lost = [400 - max(int(rows[-1]["p1_hp"]), 0) for rows in rounds]
        assert [row["taken"] for row in tables["rounds"]] == lost
        # A move that is hit on its first frame never shows in a trace.
        row = next((it for it in tables["moves"] if it["move"] == "STAND_B"), None)
        assert row["used"] - row["interrupted"] <= uses <= row["used"] if row else not uses


class Scripted(Bot):
    def __init__(self, script, otherwise=None):
        self.script, self.otherwise = script, otherwise

    def act(self, view):
        return self.script.get(view.frame - 3400, self.otherwise)


def exchange(distance, mine, theirs, otherwise=None, energy=0):
    fighters = FighterPosition(centre=100, energy=energy), FighterPosition(centre=100 + distance)
    game = Fighting(rounds=1, start=FightPosition(*fighters, frame=3400))
    scripts = {"script": mine}, {"script": theirs, "otherwise": otherwise}
    seats = tuple(Seat(n, "", Player(Scripted, it), 0) for n, it in enumerate(scripts))
    return tables_of(game.analyse([Appearance(0, 0, game.play(seats, 0).replay)]))


def counts(row):
    return {name: value for name, value in row.items() if value and name not in ("move", "used")}


def test_each_fate_of_a_move_is_told_apart():
    """The damage is that of KESTREL's table."""
    kick, jab, fireball = {0: Action.STAND_FB}, Action.STAND_A, {0: Action.STAND_D_DF_FA}
    for tables, expected in [
        (exchange(90, kick, {}), {"hit": 1, "dealt": 16}),
        (exchange(500, kick, {}), {"missed": 1}),
        (exchange(90, kick, {0: jab}), {"interrupted": 1, "taken": 4}),
        (exchange(90, kick, {}, Action.CROUCH_GUARD), {"hit": 1, "dealt": 16}),
        (exchange(70, {0: Action.CROUCH_FB}, {}, Action.CROUCH_GUARD), {"guarded": 1}),
        (exchange(130, {0: jab}, {0: Action.CROUCH_B}), {"missed": 1, "punished": 1, "taken": 9}),
        (exchange(280, fireball, {}, energy=8), {"hit": 1, "dealt": 8}),
    ]:
        assert counts(tables["moves"][0]) == expected


def test_lost_orders_combos_corners_and_energy_are_counted():
    orders = {0: Action.STAND_D_DF_FC, 30: Action.STAND_FB, 40: Action.STAND_A}
    lost = {row["move"]: counts(row) for row in exchange(500, orders, {})["lost_orders"]}
    assert lost == {
        "STAND_D_DF_FC": {"lost": 1, "no_energy": 1},
        "STAND_A": {"lost": 1, "no_control": 1},
    }
    tables = exchange(70, {}, {0: Action.STAND_A, 11: Action.STAND_FA}, energy=298)
    combo = {"hits": "2", "combos": 1, "taken": 14, "worst": 14, "usual_opener": "STAND_A"}
    assert tables["combos"] == [combo]
    assert [row["taken"] for row in tables["places"]] == [14, 0, 0]
    assert [row["total"] for row in tables["energy"]] == [0, 298 + 4 + 7 - 300, 300]
