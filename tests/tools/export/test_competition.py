import pytest

from sparring.bots.llm.bot import Llm
from sparring.core import Bot, InputError
from sparring.fightingice import BlindBot
from sparring.tools.export.competition import eligibility


def model(size):
    return type("Mine", (Llm,), {"model_parameters": size})


@pytest.mark.parametrize(
    ("bot", "imports", "version", "verdict"),
    [
        (Bot, ["numpy"], "4.5", "Eligible for the competition up to 2021"),
        (Bot, ["concurrent.futures"], "4.5", "Perhaps not eligible"),
        (Bot, [], "7.0", "Not eligible for the competition of 2022 to 2025"),
        (BlindBot, [], "7.0", "Eligible for the competition of 2022 to 2025"),
        (model(1e9), [], "7.0", "Not eligible"),
        (Bot, [], "7.1", "Not eligible for the competition of 2026"),
        (Llm, [], "7.1", "Perhaps eligible"),
        (model(7e9), ["threading"], "7.1", "Eligible"),
        (model(7_000_000_001), [], "7.1", "Not eligible"),
    ],
)
def test_eligibility_follows_each_years_rules(bot, imports, version, verdict):
    assert eligibility(bot, imports, version).startswith(verdict)


@pytest.mark.parametrize("size", [70, "70B"])
def test_a_size_in_billions_does_not_pass_for_a_small_model(size):
    with pytest.raises(InputError, match="must be a count"):
        eligibility(model(size), [], "7.1")
