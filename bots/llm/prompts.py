"""The default prompt, and loading another from a user's file."""

import inspect
from collections.abc import Callable
from pathlib import Path

from sparring.bots.llm.server import Messages
from sparring.core import InputError, unknown
from sparring.core.registry import load_file, split_file
from sparring.fightingice import (
    AIR_ACTIONS,
    GROUND_ACTIONS,
    ROUND_FRAMES,
    STAGE_WIDTH,
    Action,
    AttackKind,
    Character,
    Fighter,
    Motion,
    State,
    View,
    centre,
)

Prompt = Callable[[View], str | Messages]


def default_prompt(view: View) -> Messages:
    """Return the rules and moves, which never change and can be cached, and then the state."""
    return [
        {"role": "system", "content": describe_moves(view)},
        {"role": "user", "content": describe_state(view)},
    ]


def describe_moves(view: View) -> str:
    """The task, this character's moves from its table, and the form of the answer."""
    character = view.rules.characters[view.seat]
    ground, air = (
        [action for action in actions if character.motions[action].attack.damage]
        for actions in (GROUND_ACTIONS, AIR_ACTIONS)
    )
    lines = [
        "You play a 2D fighting game. Bring your opponent's HP to 0.",
        "Move: FORWARD_WALK, DASH, BACK_STEP, JUMP, FOR_JUMP, BACK_JUMP.",
        "Guard: STAND_GUARD, CROUCH_GUARD (against low attacks).",
        "Attacks, which need the distance to be within their range:",
        *(f"{it.name}: {_describe_attack(character, character.motions[it])}" for it in ground),
        f"Only after a jump: {', '.join(action.name for action in air)}.",
        'Answer with your next few actions, as in {"actions": ["DASH", "STAND_B"]}.',
    ]
    return "\n".join(lines)


def describe_state(view: View) -> str:
    """The estimated present, in a few lines."""
    now = view.present()
    here = centre(now.me.body)
    lines = [
        f"Seconds left: {max(ROUND_FRAMES - now.fight.frame, 0) // 60}. Distance: {now.distance}.",
        f"You: {_describe_fighter(now.me)}.",
        f"Opponent: {_describe_fighter(now.opponent)}.",
    ]
    for shot in now.projectiles:
        gap = here - centre(shot.box)
        if shot.owner != view.seat and gap * shot.speed_x > 0:
            lines.append(f"A projectile is coming at you, {abs(gap)} away.")
    return "\n".join(lines)


def load_prompt(name: str) -> Prompt:
    """The function that `file.py:function` names; for `file.py`, the one called `prompt`."""
    path, function = prompt_source(name)
    module = load_file(path)
    found = getattr(module, function, None)
    if not callable(found):
        functions = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise unknown(f"prompt function in {path}", function, functions)
    try:
        inspect.signature(found).bind(None)
    except TypeError:
        raise InputError(f"The prompt {name} must take one argument, the view.") from None
    return found  # type: ignore[no-any-return]


def prompt_source(name: str) -> tuple[Path, str]:
    """Split `file.py:function` into the file and the function's name."""
    file = split_file(name)
    if file is None:
        raise InputError(f"The prompt '{name}' names no function. Write it as file.py:function.")
    return file[0], file[1] or "prompt"


def _describe_attack(character: Character, motion: Motion) -> str:
    attack = motion.attack
    # From centre to centre, against a body as wide as its own.
    body = character.motions[Action.STAND].body
    lunge = sum(max(motion.speed_x - frame, 0) for frame in range(attack.startup + attack.active))
    reach = min(attack.box.right - body.left + lunge + attack.speed_x * attack.active, STAGE_WIDTH)
    facts = [f"damage {attack.damage}", f"range {reach}", f"startup {attack.startup}"]
    if attack.start_energy < 0:
        facts.append(f"energy {-attack.start_energy}")
    if attack.kind in {AttackKind.LOW, AttackKind.THROW}:
        facts.append(AttackKind(attack.kind).name.lower())
    return ", ".join(facts)


def _describe_fighter(fighter: Fighter) -> str:
    place = ", in the air" if fighter.state is State.AIR else ""
    return f"HP {fighter.hp}, energy {fighter.energy}, doing {fighter.action.name}{place}"
