"""The reproduction, against an independent implementation's figures and against real games."""

import json

import pytest

from sparring.tools.cli import main

# Ties, under 3 and under 5: over both colours, then for White. Each is a mean of 20 runs.
INDEPENDENT = {
    "proposed": ((36, 74, 81), (49, 87, 95)),
    "R1": ((48, 63, 74), (62, 76, 84)),
    "R2": ((36, 72, 82), (47, 85, 94)),
    "O1": ((19, 41, 50), (26, 51, 62)),
    "O2": ((23, 46, 55), (36, 61, 70)),
}
SHARES = "ties", "under_3", "under_5"
RATES = "negligence_at_once", "negligence_in_the_end"


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    from sparring.tools.papers.entertainer.figure import draw_figure_1
    from sparring.tools.papers.entertainer.findings import EntertainerFindings
    from sparring.tools.papers.entertainer.paper import run_experiment

    runs, figure = run_experiment(20, seed=0), tmp_path_factory.mktemp("paper") / "figure.png"
    draw_figure_1(runs, figure)
    assert figure.read_bytes().startswith(b"\x89PNG")
    return EntertainerFindings.of(runs)


def means(found, player, colour="both", names=SHARES):
    return [found.figures[colour][player][name].mean for name in names]


@pytest.mark.parametrize("player", INDEPENDENT)
def test_the_learners_are_within_noise_of_an_independent_implementation(found, player):
    for colour, theirs in zip(("both", "white"), INDEPENDENT[player], strict=True):
        for name, expected in zip(SHARES, theirs, strict=True):
            ours = found.figures[colour][player][name]
            # Three standard errors of a difference between two such means, and their rounding.
            assert ours.mean == pytest.approx(expected, abs=3 * 2**0.5 * ours.error + 0.5)


def test_the_exact_figures(found):
    assert means(found, "random") == pytest.approx([7.5, 24.5, 38.1], abs=0.05)
    assert means(found, "optimum") == pytest.approx([60.4, 90.3, 97.5], abs=0.05)
    assert means(found, "optimum", "white") == pytest.approx([79.1, 95.1, 96.5], abs=0.05)
    assert means(found, "pr") == pytest.approx([20, 43, 58], abs=1.5)
    assert all(map(float.__ge__, means(found, "entertainer"), (60.0, 90.0, 97.0)))


def test_the_claims(found, capsys):
    at_once, in_the_end = means(found, "proposed", names=RATES)
    assert (at_once, in_the_end) == (pytest.approx(0.034, abs=0.02), pytest.approx(0.51, abs=0.08))
    assert [*found.claims["About 50 / 88 / 95%"].values()] == ["fails", "fails", "holds"]
    assert found.claims["Better than R1 on all three"]["both"] == "fails"
    assert found.claims["Better than O1 on all three"]["both"] == "holds"
    assert found.claims["Seldom negligent, by discs in the end"]["both"] == "fails"
    found.show()
    assert "White only" in capsys.readouterr().out


def test_real_games_agree_with_the_exact_figures(found, tmp_path, capsys):
    trial = "reproduce entertainer --bot entertainer --games 20 --workers 1 --json --out"
    assert main([*trial.split(), str(tmp_path)]) == 0
    for line in json.loads(capsys.readouterr().out):
        assert line["games"] == (2420 if line["colour"] == "both" else 1210)
        for names, noise in ((SHARES, 4.5), (RATES, 0.06)):
            exact = means(found, "entertainer", line["colour"], names)
            assert [line["closeness"][name] for name in names] == pytest.approx(exact, abs=noise)


def test_the_entertainer_on_the_real_board(tmp_path, capsys):
    trial = "reproduce entertainer --bot entertainer --size 8 --games 2 --workers 1 --out"
    assert main([*trial.split(), str(tmp_path)]) == 0
    assert "Corners" in capsys.readouterr().out
    assert main(["closeness", str(tmp_path), "--players", "entertainer", "--json"]) == 0
    both = json.loads(capsys.readouterr().out)[0]["closeness"]
    assert both["ties"] >= 95
    assert both["under_3"] >= 97
    assert max(both[name] for name in RATES) <= 0.0464
    assert 0 < both["corners_declined"] < 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("reproduce entertainer --runs 0", "2 to 10,000 runs"),
        ("reproduce entertainer --size 8", "go with --bot"),
        ("reproduce entertainer --bot entertainer --size 7", "4, 6 or 8"),
        ("reproduce entertainer --bot entertainer:margin=40", "<= 16"),
        ("closeness nowhere", "no results at nowhere"),
    ],
)
def test_bad_input(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
