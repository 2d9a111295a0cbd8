"""Options of bots and games: the keyword arguments of their constructors."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from sparring.core.errors import InputError, unknown


def parameters_of(kind: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters of a class's constructor."""
    # A name that only a type checker can resolve stands for Any.
    unresolved: dict[str, Any] = {}
    while True:
        try:
            signature = inspect.signature(kind, eval_str=True, locals=unresolved)
            break
        except NameError as error:
            unresolved[str(error.name)] = Any
        except (AttributeError, TypeError):  # as in `np.ndarray`, with `np` such a name
            signature = inspect.signature(kind)
            break
    parameters = signature.parameters.items()
    return {name: each for name, each in parameters if each.kind is not each.VAR_POSITIONAL}


def convert_options(
    kind: Callable[..., Any], given: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """Convert options, often text from a command line, to the types of a class's parameters."""
    parameters = parameters_of(kind)
    named = {name: each for name, each in parameters.items() if each.kind is not each.VAR_KEYWORD}
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in given:
            raise InputError(f"{owner} needs the option '{name}'.")
    options = {}
    for name, value in given.items():
        if name not in named and len(named) == len(parameters):
            raise unknown(f"option of {owner}", name, named)
        try:
            options[name] = _convert(value, _type_of(named.get(name)))
        except (msgspec.ValidationError, TypeError) as error:
            raise InputError(f"Option {name}={value!r} of {owner}: {error}.") from None
    return options


def _type_of(parameter: inspect.Parameter | None) -> Any:
    if parameter is None:
        return Any
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    return str if isinstance(parameter.default, str) else Any


def _convert(value: Any, wanted: Any) -> Any:
    if wanted is Any and isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value.lower() if value in {"True", "False"} else value)
    return msgspec.convert(value, wanted, strict=False, dec_hook=_decode_path)


def _decode_path(wanted: type, value: Any) -> Any:
    return Path(value) if wanted is Path else value
