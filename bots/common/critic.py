"""How one bot's value network judges the states of another, without leaving compiled code."""

from sparring.core.intrinsics import call_at, uninitialised
from sparring.core.jit import inlined
from sparring.core.records import Int64, Record, record
from sparring.fightingice import Fight, Rules


@record
class Valuation(Record):
    """What a critic writes, since a function that is called by address returns only an integer."""

    gain: float


@record
class CompiledCritic(Record):
    """The addresses of a function, and of the record that it takes after a Valuation."""

    function: Int64
    memory: Int64


@inlined
def expected_gain(critic: CompiledCritic, rules: Rules, fight: Fight, seat: int) -> float:
    """The lead in HP that a seat is expected to gain from here on. A win counts as 100 more."""
    valuation = uninitialised(Valuation)
    call_at(critic.function, (rules, fight, int(seat), valuation, critic.memory))
    return valuation.gain  # type: ignore[no-any-return]
