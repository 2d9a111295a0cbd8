"""How one bot's policy labels the decisions of another, without leaving compiled code."""

from typing import Annotated

from sparring.bots.common.action_space import CHOICES, InputState
from sparring.core.intrinsics import call_at
from sparring.core.jit import inlined
from sparring.core.records import Float32, Int64, Record, record
from sparring.fightingice import Fight, Rules, View


@record
class Label(Record):
    """A teacher's unnormalised probability of each choice."""

    probs: Annotated[list[Float32], CHOICES]


@record
class CompiledTeacher(Record):
    """The addresses of a function, and of the record that it takes after those of `write_label`."""

    function: Int64
    memory: Int64


@inlined
def write_label(
    teacher: CompiledTeacher, rules: Rules, view: View, inputs: InputState, now: Fight, out: Label
) -> None:
    """Label a decision, after `has_choice` has returned True."""
    call_at(teacher.function, (rules, view, inputs, now, out, teacher.memory))
